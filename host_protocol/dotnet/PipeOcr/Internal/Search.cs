using System.Collections.Immutable;
using System.Drawing;
using System.Text.RegularExpressions;

namespace PipeOcr.Internal;

/// <summary>Finds text in a result, across words and wrapped lines, and says where it is.</summary>
internal static class Search
{
    private const string Hyphens = "-\u2010\u00ad";

    /// <summary>
    /// Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, whose lines may break between any two characters.
    /// </summary>
    private static readonly Regex BreaksAnywhere =
        new("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]");

    public static ImmutableArray<OcrMatch> Find(OcrResult result, Regex pattern)
    {
        OcrLine[] lines = [.. result.Lines];
        // Nothing says whether a line ends in the middle of a word, so the page is searched both ways.
        var found = Matches(result, pattern, rejoined: false).Concat(Matches(result, pattern, rejoined: true));
        var matches = ImmutableArray.CreateBuilder<OcrMatch>();
        (int, int) reached = (0, 0);
        foreach (var match in found.OrderBy(match => match.Start).ThenByDescending(match => match.End))
        {
            if (match.End.CompareTo(reached) > 0 && Quads(result, lines, match).ToImmutableArray() is [_, ..] quads)
            {
                matches.Add(new OcrMatch(match.Text, quads));
                reached = match.End;
            }
        }
        return matches.ToImmutable();
    }

    /// <summary>Matches in any case, with any spacing between its words, and with straight or curly quotes.</summary>
    public static Regex Literal(string text)
    {
        ArgumentException.ThrowIfNullOrWhiteSpace(text);
        string source = string.Join(@"\s+", Regex.Split(text.Trim(), @"\s+").Select(Regex.Escape));
        foreach (string quotes in new[] { "['‘’]", "[\"“”]" })
        {
            source = Regex.Replace(source, quotes, quotes);
        }
        return new Regex(source, RegexOptions.IgnoreCase | RegexOptions.CultureInvariant);
    }

    private static IEnumerable<Found> Matches(OcrResult result, Regex pattern, bool rejoined)
    {
        List<string> pieces = [];
        foreach (var (line, gap, wraps) in LinesAndGaps(result))
        {
            if (pieces.Count > 0)
            {
                pieces[^1] = Ending(pieces[^1], line.Text, gap, wraps, rejoined);
            }
            pieces.Add(line.Text);
        }
        var places = pieces.SelectMany((piece, line) => piece.Select((_, offset) => (line, offset))).ToList();
        foreach (var match in pattern.Matches(string.Concat(pieces)).Where(match => match.Length > 0))
        {
            var (line, offset) = places[match.Index + match.Length - 1];
            yield return new Found(places[match.Index], (line, offset + 1), match.Value);
        }
    }

    /// <summary>A line's text, with whatever leads on to the next.</summary>
    private static string Ending(string text, string next, char gap, bool wraps, bool rejoined)
    {
        char first = next.FirstOrDefault();
        if ((wraps || gap == '\n') && text is [.., var before, var last]
            && char.IsLetterOrDigit(before) && Hyphens.Contains(last))
        {
            return rejoined && char.IsLetter(before) && char.IsLetter(first) ? text[..^1] : text;
        }
        return rejoined && wraps && BreaksAnywhere.IsMatch($"{text.LastOrDefault()}{first}") ? text : text + gap;
    }

    /// <summary>Each line, what parts it from the one before, and whether it is that line's text wrapping.</summary>
    private static IEnumerable<(OcrLine Line, char Gap, bool Wraps)> LinesAndGaps(OcrResult result) =>
        result.Blocks.SelectMany(block =>
        {
            var sameRow = (block.Rows ?? [])
                .SelectMany(row => row.Where((index, at) => at > 0 && row[at - 1] == index - 1)).ToHashSet();
            return block.Lines.Select((line, index) =>
                sameRow.Contains(index) ? (line, ' ', false)
                : index == 0 || block.Role == "table" ? (line, '\n', false)
                : (line, ' ', true));
        });

    private static IEnumerable<OcrQuad> Quads(OcrResult result, OcrLine[] lines, Found match)
    {
        for (int index = match.Start.Line; index <= match.End.Line; index++)
        {
            string text = lines[index].Text;
            int first = index == match.Start.Line ? match.Start.Offset : 0;
            int last = index == match.End.Line ? Math.Min(match.End.Offset, text.Length) : text.Length;
            if (!string.IsNullOrWhiteSpace(text[first..last]))
            {
                yield return Around(SmallestParts(lines[index], first, last), result);
            }
        }
    }

    /// <summary>The quads that cover this stretch of the text. A part with no finer boxes counts whole.</summary>
    private static List<OcrQuad> SmallestParts(OcrSpan whole, int first, int last)
    {
        IEnumerable<OcrSpan> parts = whole switch
        {
            OcrLine line => line.Words,
            OcrWord { Characters: { } characters } => characters,
            _ => [],
        };
        List<OcrQuad> quads = [];
        int end = 0;
        foreach (var part in parts)
        {
            int start = whole.Text.IndexOf(part.Text, end, StringComparison.Ordinal);
            if (start < 0)
            {
                return [whole.Quad];
            }
            end = start + part.Text.Length;
            if (first <= start && end <= last)
            {
                quads.Add(part.Quad);
            }
            else if (start < last && first < end)
            {
                quads.AddRange(SmallestParts(part, first - start, last - start));
            }
        }
        return quads.Count > 0 ? quads : [whole.Quad];
    }

    /// <summary>One rectangle around them all, at the slant of the widest.</summary>
    private static OcrQuad Around(List<OcrQuad> quads, OcrResult page)
    {
        if (quads is [var only])
        {
            return only;
        }
        var top = quads.Select(quad => quad.TopRight - (Size)quad.TopLeft).MaxBy(Length);
        var (cos, sin) = top.IsEmpty ? (1, 0) : (top.X / Length(top), top.Y / Length(top));
        var corners = quads.SelectMany(quad => quad.Corners).ToList();
        var along = corners.ConvertAll(point => point.X * cos + point.Y * sin);
        var across = corners.ConvertAll(point => point.Y * cos - point.X * sin);
        var (left, upper, right, lower) = (along.Min(), across.Min(), along.Max(), across.Max());
        return new OcrQuad(Corner(left, upper), Corner(right, upper), Corner(right, lower), Corner(left, lower));

        Point Corner(double u, double v) => new(
            Math.Clamp((int)Math.Floor(u * cos - v * sin + 0.5), 0, page.Width),
            Math.Clamp((int)Math.Floor(u * sin + v * cos + 0.5), 0, page.Height));

        static double Length(Point edge) => double.Hypot(edge.X, edge.Y);
    }

    private sealed record Found((int Line, int Offset) Start, (int Line, int Offset) End, string Text);
}
