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
        var found = Matches(lines, [.. InReadingOrder(result)], pattern)
            .Concat(Columns(result, lines)
                .SelectMany(column => Matches(lines, column, pattern)).Where(match => match.Stretches.Count > 1))
            .OrderBy(match => (match.Stretches[0].Number, match.Stretches[0].First))
            .ThenByDescending(match => (match.Stretches[^1].Number, match.Stretches[^1].Last));
        var matches = ImmutableArray.CreateBuilder<OcrMatch>();
        int[] reached = new int[lines.Length];
        foreach (var (text, stretches) in found)
        {
            if (stretches.Any(part => part.Last > reached[part.Number]))
            {
                var quads = stretches.Select(part => Boxes.Of(lines[part.Number], part.First, part.Last, result));
                matches.Add(new OcrMatch(text, [.. quads]));
                stretches.ForEach(part => reached[part.Number] = Math.Max(reached[part.Number], part.Last));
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

    private static IEnumerable<Step> InReadingOrder(OcrResult result)
    {
        int number = 0;
        foreach (var block in result.Blocks)
        {
            var sameRow = (block.Rows ?? [])
                .SelectMany(row => row.Where((index, at) => at > 0 && row[at - 1] == index - 1)).ToHashSet();
            for (int index = 0; index < block.Lines.Length; index++, number++)
            {
                yield return sameRow.Contains(index) ? new Step(number, ' ')
                    : index == 0 || block.Role == "table" ? new Step(number, '\n')
                    : new Step(number, ' ', Wraps: true);
            }
        }
    }

    /// <summary>
    /// Text that wraps within a cell is not together in reading order, so tables are also searched downwards.
    /// </summary>
    private static IEnumerable<List<Step>> Columns(OcrResult result, OcrLine[] lines)
    {
        int start = 0;
        foreach (var block in result.Blocks)
        {
            List<List<Step>> columns = [];
            bool isTable = (block.Rows ?? []).Any(row => row.Length > 1);
            foreach (int number in Enumerable.Range(start, isTable ? block.Lines.Length : 0))
            {
                var nearest = columns.Where(column => Overlap(lines[column[^1].Number].Quad, lines[number].Quad))
                    .MaxBy(column => column[^1].Number);
                if (nearest is null)
                {
                    columns.Add(nearest = []);
                }
                nearest.Add(new Step(number, '\n'));
            }
            foreach (var column in columns)
            {
                yield return column;
            }
            start += block.Lines.Length;
        }
    }

    /// <summary>Whether they share any width, along the upper one's top edge.</summary>
    private static bool Overlap(OcrQuad upper, OcrQuad lower)
    {
        var (origin, edge) = (upper.TopLeft, upper.TopRight - (Size)upper.TopLeft);
        return Along(lower.TopRight) > 0 && Along(lower.TopLeft) < Along(upper.TopRight);

        long Along(Point point) => (long)(point.X - origin.X) * edge.X + (long)(point.Y - origin.Y) * edge.Y;
    }

    private static IEnumerable<Found> Matches(OcrLine[] lines, List<Step> steps, Regex pattern)
    {
        var texts = steps.ConvertAll(step => lines[step.Number].Text);
        // Nothing says whether a line ends in the middle of a word, so the text is searched both ways.
        foreach (bool rejoined in new[] { false, true })
        {
            var pieces = texts.Select((text, at) =>
                at + 1 < steps.Count ? Ending(text, texts[at + 1], steps[at + 1], rejoined) : text).ToList();
            var places = pieces.SelectMany((piece, at) => piece.Select((_, offset) => (at, offset))).ToList();
            foreach (var match in pattern.Matches(string.Concat(pieces)).Where(match => match.Length > 0))
            {
                var ((from, start), (to, end)) = (places[match.Index], places[match.Index + match.Length - 1]);
                List<Stretch> stretches = [];
                for (int at = from; at <= to; at++)
                {
                    int first = at == from ? start : 0;
                    int last = Math.Min(at == to ? end + 1 : int.MaxValue, texts[at].Length);
                    if (!string.IsNullOrWhiteSpace(texts[at][first..last]))
                    {
                        stretches.Add(new Stretch(steps[at].Number, first, last));
                    }
                }
                if (stretches.Count > 0)
                {
                    yield return new Found(match.Value, stretches);
                }
            }
        }
    }

    /// <summary>A line's text, with whatever leads on to the next.</summary>
    private static string Ending(string text, string next, Step step, bool rejoined)
    {
        char first = next.FirstOrDefault();
        if ((step.Wraps || step.Gap == '\n') && text is [.., var before, var last]
            && char.IsLetterOrDigit(before) && Hyphens.Contains(last))
        {
            return rejoined && char.IsLetter(before) && char.IsLetter(first) ? text[..^1] : text;
        }
        bool joins = rejoined && step.Wraps && BreaksAnywhere.IsMatch($"{text.LastOrDefault()}{first}");
        return joins ? text : text + step.Gap;
    }

    /// <summary>A line of the page, and what leads to it from the one before.</summary>
    private sealed record Step(int Number, char Gap, bool Wraps = false);

    /// <summary>The part of one line that a match covers.</summary>
    private sealed record Stretch(int Number, int First, int Last);

    private sealed record Found(string Text, List<Stretch> Stretches);
}
