namespace PipeOcr.Internal;

/// <summary>Checks a result again on this side of the pipe: its worker has seen untrusted input.</summary>
internal sealed class PageCheck(int width, int height)
{
    public static OcrResult Accept(OcrResult page, Request request, CallLimits inForce)
    {
        var (width, height) = (page.Width, page.Height);
        ViolationException.Unless(
            width > 0 && height > 0
            && Math.Max(width, height) <= inForce.Of(l => l.MaxSide)
            && (long)width * height <= inForce.Of(l => l.MaxPixels)
            && (request.Image?.Pixels is not { } pixels || (pixels.Width, pixels.Height) == (width, height)),
            "the image cannot be of that size");
        ViolationException.Unless(
            page.Page == (request.Image?.Page ?? 0) && page.Page < page.PageCount, "it is of another page");
        ViolationException.Unless(
            new PageCheck(width, height).IsSound(page), "a corner, a confidence or a field is out of range");
        ViolationException.Unless(page.Lines.Count() <= inForce.Of(l => l.MaxRegions), "it is past max_regions");
        long units = Math.Max(page.Text.Length, page.Lines.Sum(line => (long)line.Text.Length));
        ViolationException.Unless(units <= inForce.Of(l => l.MaxTextUnits), "it is past max_text_units");
        return page;
    }

    private bool IsSound(OcrResult page) =>
        page is { Text: not null, Rotation: 0 or 90 or 180 or 270 }
        && page.Blocks.All(IsSound)
        && page.Warnings.All(warning => warning is { Code: not null, Message: not null } && warning.Quads.All(IsInside))
        && (page.Tables ?? []).All(IsSound)
        && (page.Diagnostics is null || IsSound(page.Diagnostics));

    private bool IsSound(OcrBlock block) =>
        block is { Level: null or >= 0 } && IsInside(block.Quad) && block.Lines.All(IsSound)
        && (block.Rows ?? []).All(row => row.All(index => index >= 0 && index < block.Lines.Length));

    private bool IsSound(OcrLine line) => IsSoundSpan(line) && line.Words.All(IsSound);

    private bool IsSound(OcrWord word) => IsSoundSpan(word) && (word.Characters is not { } all || all.All(IsSoundSpan));

    private bool IsSound(OcrTable table) =>
        table is { HeaderRows: >= 0 } && IsInside(table.Quad) && table.Rows.All(row => row.All(IsSound));

    private bool IsSound(OcrCell cell) =>
        cell is { Text: not null, Rows: null or > 0, Columns: null or > 0, Confidence: null or (>= 0 and <= 1) }
        && IsInside(cell.Quad);

    private bool IsSound(OcrDiagnostics diagnostics) =>
        diagnostics.TimingsMs?.Values.All(double.IsFinite) == true
        && diagnostics.Rejected.All(IsSound)
        && diagnostics.Tiles.All(tile => tile is not null && double.IsFinite(tile.Scale) && IsInside(tile.Quad));

    private bool IsSoundSpan(OcrSpan span) =>
        span is { Text: not null, Confidence: >= 0 and <= 1 } && IsInside(span.Quad);

    private bool IsInside(OcrQuad quad) =>
        quad.Bounds is { Left: >= 0, Top: >= 0 } box && box.Right <= width && box.Bottom <= height;
}
