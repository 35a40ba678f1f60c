using System.Text.Json;

namespace PipeOcr.Internal;

/// <summary>What goes into an export request, and what comes out of one.</summary>
internal static class Exports
{
    /// <summary>The caller's options, over those that this format needs.</summary>
    public static OcrOptions OptionsFor(OcrExportFormat format, OcrOptions given) => format switch
    {
        OcrExportFormat.Md or OcrExportFormat.Csv => given with { Tables = given.Tables ?? true },
        OcrExportFormat.Tsv or OcrExportFormat.Hocr or OcrExportFormat.Alto or OcrExportFormat.Pdf =>
            given with { Words = given.Words ?? OcrWords.Measured },
        _ => given,
    };

    /// <summary>Only JSON uses characters and diagnostics, which make a result several times as long.</summary>
    public static OcrResult TrimmedFor(OcrExportFormat format, OcrResult result) =>
        format == OcrExportFormat.Json
            ? result
            : result with
            {
                Blocks = [.. result.Blocks.Select(block => block with { Lines = [.. block.Lines.Select(Trimmed)] })],
                Diagnostics = null,
            };

    public static async Task<OcrExported> InPartsAsync(
        Request request, CallLimits inForce, Func<Request, Task<OcrExported>> send)
    {
        var budget = new Budget("max_export_bytes", inForce.Of(l => l.MaxExportBytes));
        List<OcrExported> parts = [];
        foreach (var results in Divided(request, inForce.Of(l => l.MaxRequestBytes)))
        {
            parts.Add(await send(request with { Results = results }).ConfigureAwait(false));
            budget.Check("the file", parts.Sum(part => part.Data.LongLength));
        }
        if (parts is [var whole])
        {
            return whole;
        }
        var joined = new MemoryStream();
        parts.ForEach(part => joined.Write(part.Data));
        return parts[0] with { Data = joined.ToArray() };
    }

    private static OcrLine Trimmed(OcrLine line) =>
        line with { Words = [.. line.Words.Select(word => word with { Characters = null })] };

    /// <summary>
    /// The results of requests whose files, joined, are the whole. Only JSON, a line a page, can be divided.
    /// </summary>
    private static IEnumerable<OcrResult[]> Divided(Request request, long maxRequestBytes)
    {
        long room = maxRequestBytes / 2; // The rest is ample for the request's other fields.
        var results = request.Results!;
        var (first, size) = (0, 0L);
        for (int index = 0; request.Format == OcrExportFormat.Json && index < results.Length; index++)
        {
            int bytes = JsonSerializer.SerializeToUtf8Bytes(results[index], Wire.Default.OcrResult).Length;
            if (index > first && size + bytes > room)
            {
                yield return results[first..index];
                (first, size) = (index, 0);
            }
            size += bytes;
        }
        yield return results[first..];
    }
}
