using System.Drawing;

namespace PipeOcr.Internal;

/// <summary>Where a stretch of a line's text is on the page.</summary>
internal static class Boxes
{
    public static OcrQuad Of(OcrLine line, int first, int last, OcrResult page) =>
        Around(SmallestParts(line, first, last), page);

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
}
