using System.Text.Json.Serialization;
using PipeOcr.Internal;

namespace PipeOcr;

/// <summary>How to read. A property left null takes the bundle's value.</summary>
public sealed record OcrOptions
{
    /// <summary>How lines are divided into words.</summary>
    public OcrWords? Words { get; init; }

    /// <summary>The order of the lines.</summary>
    public OcrOrder? Order { get; init; }

    /// <summary>How the page is set upright.</summary>
    public OcrRotate? Rotate { get; init; }

    /// <summary>A language tag. The call fails unless the bundle reads that language.</summary>
    public string? Language { get; init; }

    /// <summary>Read only inside these.</summary>
    public IReadOnlyList<OcrPolygon>? Regions { get; init; }

    /// <summary>Read nothing inside these.</summary>
    public IReadOnlyList<OcrPolygon>? Exclude { get; init; }

    /// <summary>The only characters to recognise.</summary>
    public string? Allowlist { get; init; }

    /// <summary>Lines below this confidence are left out, with a warning.</summary>
    public double? MinConfidence { get; init; }

    /// <summary>Give each word its characters.</summary>
    public bool? Characters { get; init; }

    /// <summary>Rebuild tables.</summary>
    public bool? Tables { get; init; }

    /// <summary>Add timings, tiles and rejected lines.</summary>
    public bool? Diagnostics { get; init; }

    /// <summary>Whether a PDF's own text is used.</summary>
    public OcrPdfText? PdfText { get; init; }
}

/// <summary>Whether a PDF's own text is used.</summary>
[JsonConverter(typeof(NameConverter<OcrPdfText>))]
public enum OcrPdfText
{
    /// <summary>Where it agrees with the page as shown. The rest is read from the pixels.</summary>
    Auto,

    /// <summary>Never: everything is read from the pixels.</summary>
    Ignore,
}

/// <summary>How lines are divided into words.</summary>
[JsonConverter(typeof(NameConverter<OcrWords>))]
public enum OcrWords
{
    /// <summary>Each word with its own place.</summary>
    Measured,

    /// <summary>One word, equal to the line.</summary>
    Line,

    /// <summary>No words.</summary>
    None,
}

/// <summary>The order of the lines.</summary>
[JsonConverter(typeof(NameConverter<OcrOrder>))]
public enum OcrOrder
{
    /// <summary>As a person would read them, column by column.</summary>
    Reading,

    /// <summary>Top to bottom, then left to right, with one block a line.</summary>
    Position,
}

/// <summary>How the page is set upright.</summary>
[JsonConverter(typeof(RotateConverter))]
public enum OcrRotate
{
    /// <summary>Find the turn.</summary>
    Auto = -1,

    /// <summary>Do not look for a turn.</summary>
    None = -2,

    /// <summary>It is upright.</summary>
    Clockwise0 = 0,

    /// <summary>Turn it a quarter clockwise.</summary>
    Clockwise90 = 90,

    /// <summary>Turn it upside down.</summary>
    Clockwise180 = 180,

    /// <summary>Turn it a quarter anticlockwise.</summary>
    Clockwise270 = 270,
}

/// <summary>The kinds of file that results can become.</summary>
[JsonConverter(typeof(NameConverter<OcrExportFormat>))]
public enum OcrExportFormat
{
    /// <summary>Plain text.</summary>
    Text,

    /// <summary>The results as JSON.</summary>
    Json,

    /// <summary>Text with its columns kept aligned.</summary>
    Layout,

    /// <summary>Markdown paragraphs and tables.</summary>
    Md,

    /// <summary>Tesseract's columns.</summary>
    Tsv,

    /// <summary>hOCR.</summary>
    Hocr,

    /// <summary>ALTO XML.</summary>
    Alto,

    /// <summary>A searchable PDF. It needs the source.</summary>
    Pdf,

    /// <summary>The tables of results that were read with <see cref="OcrOptions.Tables"/>.</summary>
    Csv,

    /// <summary>A PNG with boxes and reading order drawn on the page. It needs the source.</summary>
    Overlay,
}
