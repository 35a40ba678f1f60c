using System.Collections.Immutable;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;
using PipeOcr.Internal;

namespace PipeOcr;

/// <summary>The text of one page. Coordinates are pixels of the image after EXIF orientation.</summary>
public sealed record OcrResult
{
    /// <summary>Which page this is, from 0.</summary>
    public required int Page { get; init; }

    /// <summary>How many pages the file has.</summary>
    public required int PageCount { get; init; }

    /// <summary>The page's width in pixels.</summary>
    public required int Width { get; init; }

    /// <summary>The page's height in pixels.</summary>
    public required int Height { get; init; }

    /// <summary>The resolution, where the file gives one.</summary>
    [JsonIgnore(Condition = JsonIgnoreCondition.Never)]
    public OcrResolution? Dpi { get; init; }

    /// <summary>The clockwise turn that would set the page upright: 0, 90, 180 or 270.</summary>
    public required int Rotation { get; init; }

    /// <summary>All the text, in order. Its being empty does not prove that the page has none.</summary>
    public required string Text { get; init; }

    /// <summary>The paragraphs, in order.</summary>
    public required ImmutableArray<OcrBlock> Blocks { get; init; }

    /// <summary>What the result leaves out, and where.</summary>
    public required ImmutableArray<OcrWarning> Warnings { get; init; }

    /// <summary>Present with <see cref="OcrOptions.Tables"/>.</summary>
    public ImmutableArray<OcrTable>? Tables { get; init; }

    /// <summary>Present with <see cref="OcrOptions.Diagnostics"/>.</summary>
    public OcrDiagnostics? Diagnostics { get; init; }

    /// <summary>The lines of all the blocks, in order.</summary>
    [JsonIgnore]
    public IEnumerable<OcrLine> Lines => Blocks.SelectMany(block => block.Lines);

    /// <summary>Each place where this text stands, in any case, across words and wrapped lines.</summary>
    public ImmutableArray<OcrMatch> Find(string text) => Search.Find(this, Search.Literal(text));

    /// <summary>Each match in reading order, across words and wrapped lines.</summary>
    public ImmutableArray<OcrMatch> Find(Regex pattern) =>
        Search.Find(this, pattern ?? throw new ArgumentNullException(nameof(pattern)));
}

/// <summary>A paragraph, or rows that belong together.</summary>
public sealed record OcrBlock
{
    /// <summary>Where it is.</summary>
    public required OcrQuad Quad { get; init; }

    /// <summary>Its lines, in order.</summary>
    public required ImmutableArray<OcrLine> Lines { get; init; }

    /// <summary>Each printed row, as indexes into <see cref="Lines"/>.</summary>
    public ImmutableArray<ImmutableArray<int>>? Rows { get; init; }

    /// <summary>Such as <c>heading</c>, <c>paragraph</c> or <c>code</c>. A newer worker may add roles.</summary>
    public string? Role { get; init; }

    /// <summary>How deep a heading or a list item lies.</summary>
    public int? Level { get; init; }
}

/// <summary>Recognised text and its place: a line, a word or a character.</summary>
public abstract record OcrSpan
{
    /// <summary>What it says.</summary>
    public required string Text { get; init; }

    /// <summary>From 0 to 1. It is not a calibrated probability.</summary>
    public required double Confidence { get; init; }

    /// <summary>Where it is.</summary>
    public required OcrQuad Quad { get; init; }
}

/// <summary>One run of text, within one column or table cell.</summary>
public sealed record OcrLine : OcrSpan
{
    /// <summary>Its words, as <see cref="OcrOptions.Words"/> asks.</summary>
    public required ImmutableArray<OcrWord> Words { get; init; }

    /// <summary>Upright characters that are read from top to bottom, as in vertical Chinese and Japanese.</summary>
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public bool Vertical { get; init; }

    /// <summary>It is read from right to left, as Arabic and Hebrew are.</summary>
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public bool RightToLeft { get; init; }

    /// <summary><c>pdf</c> for the file's own text. Null means that it was recognised from the pixels.</summary>
    public string? Source { get; init; }
}

/// <summary>A run between spaces, in any script.</summary>
public sealed record OcrWord : OcrSpan
{
    /// <summary>Present with <see cref="OcrOptions.Characters"/>.</summary>
    public ImmutableArray<OcrCharacter>? Characters { get; init; }

    /// <summary>It is set in bold.</summary>
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public bool Bold { get; init; }

    /// <summary>It is set in italics.</summary>
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public bool Italic { get; init; }

    /// <summary>All its characters are equally wide.</summary>
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public bool Monospaced { get; init; }
}

/// <summary>One character of a word.</summary>
public sealed record OcrCharacter : OcrSpan;

/// <summary>A grid in which every row has the same number of cells.</summary>
public sealed record OcrTable
{
    /// <summary>Where it is.</summary>
    public required OcrQuad Quad { get; init; }

    /// <summary>Its cells, row by row.</summary>
    public required ImmutableArray<ImmutableArray<OcrCell>> Rows { get; init; }

    /// <summary>How many of the first rows are its header.</summary>
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public int HeaderRows { get; init; }
}

/// <summary>One cell of a table. An empty one keeps its place.</summary>
public sealed record OcrCell
{
    /// <summary>What it says.</summary>
    public required string Text { get; init; }

    /// <summary>Where it is.</summary>
    public required OcrQuad Quad { get; init; }

    /// <summary>How many rows it spans. Null means 1.</summary>
    public int? Rows { get; init; }

    /// <summary>How many columns it spans. Null means 1.</summary>
    public int? Columns { get; init; }

    /// <summary>From 0 to 1, where it is known.</summary>
    public double? Confidence { get; init; }
}

/// <summary>Something that the result leaves out.</summary>
public sealed record OcrWarning
{
    /// <summary>Its kind, for programs.</summary>
    public required string Code { get; init; }

    /// <summary>Its kind, for people.</summary>
    public required string Message { get; init; }

    /// <summary>Where on the page.</summary>
    public required ImmutableArray<OcrQuad> Quads { get; init; }

    /// <summary>How many things were left out.</summary>
    public int Count { get; init; }
}

/// <summary>How a result came about.</summary>
public sealed record OcrDiagnostics
{
    /// <summary>Milliseconds by stage: the only part of a result that varies between runs.</summary>
    public required ImmutableDictionary<string, double> TimingsMs { get; init; }

    /// <summary>Lines that were read and not kept.</summary>
    public required ImmutableArray<OcrLine> Rejected { get; init; }

    /// <summary>The runs of the detector.</summary>
    public required ImmutableArray<OcrTile> Tiles { get; init; }
}

/// <summary>One run of the detector.</summary>
public sealed record OcrTile
{
    /// <summary>The part of the image that it saw.</summary>
    public required OcrQuad Quad { get; init; }

    /// <summary>The scale at which it saw it.</summary>
    public required double Scale { get; init; }
}
