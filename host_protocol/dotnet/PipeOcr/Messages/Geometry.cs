using System.Collections.Immutable;
using System.Drawing;
using System.Text.Json.Serialization;
using PipeOcr.Internal;

namespace PipeOcr;

/// <summary>Four corners: convex, and clockwise from the top left of the text as it is read.</summary>
[JsonConverter(typeof(QuadConverter))]
public readonly record struct OcrQuad(Point TopLeft, Point TopRight, Point BottomRight, Point BottomLeft)
{
    /// <summary>The smallest upright rectangle around it.</summary>
    public Rectangle Bounds => Rectangle.FromLTRB(
        Math.Min(Math.Min(TopLeft.X, TopRight.X), Math.Min(BottomRight.X, BottomLeft.X)),
        Math.Min(Math.Min(TopLeft.Y, TopRight.Y), Math.Min(BottomRight.Y, BottomLeft.Y)),
        Math.Max(Math.Max(TopLeft.X, TopRight.X), Math.Max(BottomRight.X, BottomLeft.X)),
        Math.Max(Math.Max(TopLeft.Y, TopRight.Y), Math.Max(BottomRight.Y, BottomLeft.Y)));

    /// <summary>The four corners in order, as for drawing a polygon.</summary>
    public Point[] Corners => [TopLeft, TopRight, BottomRight, BottomLeft];
}

/// <summary>One place where <see cref="OcrResult.Find(string)"/> found its text.</summary>
/// <param name="Text">What it matched.</param>
/// <param name="Quads">One for each line that it touches.</param>
public sealed record OcrMatch(string Text, ImmutableArray<OcrQuad> Quads)
{
    /// <summary>The middle of the first quad: a point to click.</summary>
    public Point Centre => new(Quads[0].Corners.Sum(at => at.X) / 4, Quads[0].Corners.Sum(at => at.Y) / 4);
}

/// <summary>A part of an image, with three corners or more. A rectangle converts to one.</summary>
[JsonConverter(typeof(PolygonConverter))]
public readonly record struct OcrPolygon(ImmutableArray<PointF> Corners)
{
    /// <summary>The rectangle's four corners.</summary>
    public static implicit operator OcrPolygon(RectangleF box) =>
        new([new(box.Left, box.Top), new(box.Right, box.Top), new(box.Right, box.Bottom), new(box.Left, box.Bottom)]);

    /// <summary>The rectangle's four corners.</summary>
    public static implicit operator OcrPolygon(Rectangle box) => (RectangleF)box;
}

/// <summary>Dots per inch, across and down.</summary>
[JsonConverter(typeof(ResolutionConverter))]
public readonly record struct OcrResolution(double X, double Y);
