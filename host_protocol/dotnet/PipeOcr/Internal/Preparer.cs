using System.Runtime.InteropServices;

namespace PipeOcr.Internal;

/// <summary>Turns what the caller has (a path, bytes, a stream, pixels) into a path or a payload.</summary>
internal sealed class Preparer(Folder folder, Budget input, long maxIntermediateBytes)
{
    /// <summary>The file that it spooled, if any.</summary>
    public string? File { get; private set; }

    public async Task<Request> AttachAsync(Request request, OcrImage source, bool byPath, CancellationToken token)
    {
        var image = new Image(
            source.Path, source.Pixels, source.Page, source.Dpi, source.ApplyExif ? null : false,
            source.Format, source.Width, source.Height, source.Password);
        ReadOnlyMemory<byte> payload = default;
        if (source.Pixels is not null)
        {
            payload = source.Normaliser is null
                ? source.Bytes
                : throw new ArgumentException("Raw pixels need no normaliser.");
            Budget.Frame.Check("the image", payload.Length);
        }
        else if (source.Normaliser is { } normaliser)
        {
            var encoded = AsStream(await InMemoryAsync(source, token).ConfigureAwait(false));
            // On another thread, so that a decoder which never returns can be left behind.
            await SpoolAsync(
                png => Task.Run(() => normaliser(encoded, png, token), token),
                new Budget("max_intermediate_bytes", maxIntermediateBytes),
                token).ConfigureAwait(false);
            image = image with { Path = File, ApplyExif = false, Format = "png" };
        }
        else if (source.Path is null && byPath)
        {
            await SpoolAsync(file => CopyAsync(source, file, token), input, token).ConfigureAwait(false);
            image = image with { Path = File };
        }
        else if (source.Path is null)
        {
            payload = await InMemoryAsync(source, token).ConfigureAwait(false);
        }
        return request with { Image = image, Payload = payload };
    }

    private async Task SpoolAsync(Func<Stream, Task> write, Budget budget, CancellationToken token)
    {
        using var file = folder.Create(path => File = path);
        await BudgetStream.FillAsync(file, write, budget, token).ConfigureAwait(false);
    }

    private async Task<ReadOnlyMemory<byte>> InMemoryAsync(OcrImage source, CancellationToken token)
    {
        if (source is { Path: null, Stream: null })
        {
            input.WithinAFrame.Check("the image", source.Bytes.Length);
            return source.Bytes;
        }
        var memory = new MemoryStream();
        await BudgetStream.FillAsync(memory, sink => CopyAsync(source, sink, token), input.WithinAFrame, token)
            .ConfigureAwait(false);
        return memory.GetBuffer().AsMemory(0, (int)memory.Length);
    }

    private static Task CopyAsync(OcrImage source, Stream sink, CancellationToken token) => source switch
    {
        // On another thread, because opening a pipe blocks, and so may a stream that calls itself asynchronous.
        { Path: { } path } => Task.Run(() => CopyFileAsync(path, sink, token), token),
        { Stream: { } stream } => Task.Run(() => stream.CopyToAsync(sink, token), token),
        _ => sink.WriteAsync(source.Bytes, token).AsTask(),
    };

    private static async Task CopyFileAsync(string path, Stream sink, CancellationToken token)
    {
        try
        {
            using var file = System.IO.File.OpenRead(path);
            await file.CopyToAsync(sink, token).ConfigureAwait(false);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw OcrException.Host("input_not_found", "the image's path does not name a readable file");
        }
    }

    private static MemoryStream AsStream(ReadOnlyMemory<byte> bytes) =>
        MemoryMarshal.TryGetArray(bytes, out var array)
            ? new MemoryStream(array.Array!, array.Offset, array.Count, writable: false)
            : new MemoryStream(bytes.ToArray(), writable: false);
}
