using PipeOcr;

internal sealed record Command(
    long Id,
    string Do,
    string? Pool,
    OcrPoolConfig? Config,
    int? Workers,
    int Queue,
    double? IdleMs,
    long Call,
    int? Take,
    Source? Source,
    ImageSettings? Image,
    string? Normaliser,
    OcrOptions? Options,
    OcrLimits? Limits,
    OcrExportFormat Format,
    OcrResult[]? Results,
    bool BreakSignatures,
    bool Fresh,
    string? Text,
    string? Pattern)
{
    public OcrImage Describe(OcrImage image) => image with
    {
        Page = Image?.Page,
        Dpi = Image?.Dpi,
        ApplyExif = Image?.ApplyExif ?? true,
        Format = Image?.Format,
        Width = Image?.Width,
        Height = Image?.Height,
        Password = Image?.Password,
        BreakSignatures = BreakSignatures,
        Normaliser = Normaliser switch
        {
            "reverse" => ReverseAsync,
            "fail" => (_, _, _) => throw new CallerException(),
            "endless" => WriteForEverAsync,
            _ => null,
        },
    };

    private static async Task ReverseAsync(Stream image, Stream png, CancellationToken token)
    {
        byte[] bytes = new byte[image.Length];
        await image.ReadExactlyAsync(bytes, token);
        Array.Reverse(bytes);
        await png.WriteAsync(bytes, token);
    }

    private static async Task WriteForEverAsync(Stream image, Stream png, CancellationToken token)
    {
        while (true)
        {
            await png.WriteAsync(new byte[65_536], CancellationToken.None);
        }
    }
}

internal sealed record ImageSettings(
    int? Page, double? Dpi, bool? ApplyExif, string? Format, int? Width, int? Height, string? Password);

internal sealed record PixelShape(OcrPixelFormat Format, int Width, int Height, int? Stride);

internal sealed record Source(string Kind, string Path, PixelShape? Pixels, int Skip)
{
    public Stream? OpenStream() => Kind switch
    {
        "stream" => new Unseekable(new MemoryStream(File.ReadAllBytes(Path)) { Position = Skip }),
        "stalled" => new Unseekable(null),
        _ => null,
    };

    public OcrImage ToImage(Stream? stream) => Kind switch
    {
        "path" => OcrImage.FromFile(Path),
        "bytes" => OcrImage.FromBytes(File.ReadAllBytes(Path)),
        "pixels" =>
            OcrImage.FromPixels(File.ReadAllBytes(Path), Pixels!.Format, Pixels.Width, Pixels.Height, Pixels.Stride),
        _ => OcrImage.FromStream(stream!),
    };
}

internal sealed class CallerException : Exception;

/// <summary>Without bytes it stalls, and takes no notice of cancellation.</summary>
internal sealed class Unseekable(MemoryStream? bytes) : Stream
{
    private bool _open = true;

    public override bool CanRead => _open;
    public override bool CanSeek => false;
    public override bool CanWrite => false;
    public override long Length => throw new NotSupportedException();
    public override long Position { get => Length; set => throw new NotSupportedException(); }

    public override ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken cancellationToken = default) =>
        bytes is null ? new(new TaskCompletionSource<int>().Task) : base.ReadAsync(buffer, cancellationToken);

    public override int Read(byte[] buffer, int offset, int count) =>
        bytes!.Read(buffer, offset, Math.Min(count, 65_536));
    public override void Write(byte[] buffer, int offset, int count) => throw new NotSupportedException();
    public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();
    public override void SetLength(long value) => throw new NotSupportedException();
    public override void Flush() => throw new NotSupportedException();
    protected override void Dispose(bool disposing) => _open = false;
}
