using System.Text.Json.Serialization;
using PipeOcr.Internal;

namespace PipeOcr;

/// <summary>The caller's own decoder. It writes an upright PNG, which the worker reads in place of the image.</summary>
/// <param name="image">A seekable copy of the encoded image.</param>
/// <param name="png">Where to write. It throws once <see cref="OcrConfig.MaxIntermediateBytes"/> is exceeded.</param>
/// <param name="cancellationToken">Cancelled when the call is, or when its time is up.</param>
public delegate Task OcrNormaliser(Stream image, Stream png, CancellationToken cancellationToken);

/// <summary>An image or a document to read. A path, bytes and a stream each convert to one.</summary>
public sealed record OcrImage
{
    private OcrImage()
    {
    }

    /// <summary>Which page of a PDF or TIFF, from 0. A file of several pages needs it.</summary>
    public int? Page { get; init; }

    /// <summary>The resolution at which to render a PDF page.</summary>
    public double? Dpi { get; init; }

    /// <summary>Whether to turn the image as its EXIF orientation says.</summary>
    public bool ApplyExif { get; init; } = true;

    /// <summary>If given, such as <c>png</c>, it must match the file's header.</summary>
    public string? Format { get; init; }

    /// <summary>If given, it must match the file's header.</summary>
    public int? Width { get; init; }

    /// <summary>If given, it must match the file's header.</summary>
    public int? Height { get; init; }

    /// <summary>Decodes the image in this process, so that a bad one fails before any worker starts.</summary>
    public OcrNormaliser? Normaliser { get; init; }

    /// <summary>For an encrypted PDF. It cannot be read back, so that no log or serialiser shows it.</summary>
    public string? Password { internal get; init; }

    /// <summary>Lets the PDF export change this file though it is signed. Its signatures then no longer hold.</summary>
    public bool BreakSignatures { get; init; }

    internal string? Path { get; private init; }

    internal Stream? Stream { get; private init; }

    internal ReadOnlyMemory<byte> Bytes { get; private init; }

    internal Pixels? Pixels { get; private init; }

    // A record would print every property, the password among them.
    private bool PrintMembers(System.Text.StringBuilder builder)
    {
        builder.Append($"Page = {Page}, Dpi = {Dpi}, ApplyExif = {ApplyExif}, Format = {Format}");
        return true;
    }

    /// <summary>A file, which the worker opens itself.</summary>
    public static OcrImage FromFile(string path) => new() { Path = System.IO.Path.GetFullPath(path) };

    /// <summary>An encoded image. The bytes are not copied, so leave them alone until the call ends.</summary>
    public static OcrImage FromBytes(ReadOnlyMemory<byte> bytes) => new() { Bytes = bytes };

    /// <summary>An encoded image, from the stream's position to its end. It need not seek, and stays open.</summary>
    public static OcrImage FromStream(Stream stream) =>
        new() { Stream = stream ?? throw new ArgumentNullException(nameof(stream)) };

    /// <summary>
    /// Decoded pixels, top row first. <paramref name="stride"/> is the bytes from one row to the next.
    /// </summary>
    public static OcrImage FromPixels(
        ReadOnlyMemory<byte> pixels, OcrPixelFormat format, int width, int height, int? stride = null) =>
        new() { Bytes = pixels, Pixels = new Pixels(format, width, height, stride) };

    /// <inheritdoc cref="FromFile"/>
    public static implicit operator OcrImage(string path) => FromFile(path);

    /// <inheritdoc cref="FromBytes"/>
    public static implicit operator OcrImage(byte[] bytes) =>
        FromBytes(bytes ?? throw new ArgumentNullException(nameof(bytes)));

    /// <inheritdoc cref="FromBytes"/>
    public static implicit operator OcrImage(ReadOnlyMemory<byte> bytes) => FromBytes(bytes);

    /// <inheritdoc cref="FromStream"/>
    public static implicit operator OcrImage(Stream stream) => FromStream(stream);
}

/// <summary>The layout of one raw pixel, at eight bits a channel.</summary>
[JsonConverter(typeof(NameConverter<OcrPixelFormat>))]
public enum OcrPixelFormat
{
    /// <summary>Grey.</summary>
    Gray8,

    /// <summary>Red, green, blue.</summary>
    Rgb8,

    /// <summary>Blue, green, red, as in GDI+'s <c>Format24bppRgb</c> and OpenCV.</summary>
    Bgr8,

    /// <summary>Red, green, blue, and alpha that is not premultiplied.</summary>
    Rgba8,
}
