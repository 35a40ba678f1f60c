using System.Collections.Immutable;
using System.Text.Json.Serialization;
using PipeOcr.Internal;

namespace PipeOcr;

/// <summary>Bounds on a request. A configuration may raise or lower each; a call may only lower it.</summary>
public sealed record OcrLimits
{
    private const long MiB = 1 << 20;

    /// <summary>The value of each limit that is left null.</summary>
    public static OcrLimits Default { get; } = new()
    {
        MaxRequestBytes = 256 * MiB,
        MaxInputBytes = 512 * MiB,
        MaxSide = 65_535,
        MaxPixels = 120_000_000,
        MaxRegions = 20_000,
        MaxLineWidth = 100_000,
        MaxTextUnits = 1_000_000,
        MaxOutputBytes = 32 * MiB,
        MaxExportBytes = 900 * MiB,
        MaxTemporaryBytes = 1536 * MiB,
        Timeout = TimeSpan.FromMinutes(2),
        Formats = ["png", "jpeg", "tiff", "webp", "bmp", "gif", "pdf", "avif", "heic", "jpeg2000"],
    };

    /// <summary>A request's JSON, which for an export holds the results.</summary>
    public long? MaxRequestBytes { get; init; }

    /// <summary>An encoded image or document.</summary>
    public long? MaxInputBytes { get; init; }

    /// <summary>An image's width, and its height.</summary>
    public long? MaxSide { get; init; }

    /// <summary>An image's width times its height.</summary>
    public long? MaxPixels { get; init; }

    /// <summary>Lines on a page.</summary>
    public long? MaxRegions { get; init; }

    /// <summary>One line's width at the recogniser's height.</summary>
    public long? MaxLineWidth { get; init; }

    /// <summary>A page's text, as <see cref="string.Length"/> counts it.</summary>
    public long? MaxTextUnits { get; init; }

    /// <summary>A reply's JSON.</summary>
    public long? MaxOutputBytes { get; init; }

    /// <summary>An exported file.</summary>
    public long? MaxExportBytes { get; init; }

    /// <summary>The worker's working memory for one request.</summary>
    public long? MaxTemporaryBytes { get; init; }

    /// <summary>The whole call: spooling, the queue, starting a worker and reading.</summary>
    [JsonPropertyName("timeout_ms")]
    [JsonConverter(typeof(MillisecondsConverter))]
    public TimeSpan? Timeout { get; init; }

    /// <summary>The kinds of file to accept, out of those in <see cref="Default"/>.</summary>
    public ImmutableArray<string>? Formats { get; init; }

    /// <summary>The numeric limits, by the names of the worker's flags.</summary>
    internal (string Flag, long? Value)[] Numbers() =>
    [
        ("max-request-bytes", MaxRequestBytes),
        ("max-input-bytes", MaxInputBytes),
        ("max-side", MaxSide),
        ("max-pixels", MaxPixels),
        ("max-regions", MaxRegions),
        ("max-line-width", MaxLineWidth),
        ("max-text-units", MaxTextUnits),
        ("max-output-bytes", MaxOutputBytes),
        ("max-export-bytes", MaxExportBytes),
        ("max-temporary-bytes", MaxTemporaryBytes),
        ("timeout-ms", Timeout is { } timeout ? MillisecondsConverter.Of(timeout) : null),
    ];

    internal void Validate()
    {
        foreach (var (flag, value) in Numbers())
        {
            if (value is < 1 or > 1L << 53)
            {
                throw new ArgumentOutOfRangeException("limits", value, $"The limit {flag} must be from 1 to 2^53.");
            }
        }
        if (Formats?.Except(Default.Formats!).FirstOrDefault() is { } unknown)
        {
            throw new ArgumentException($"\"{unknown}\" is not a format.", "limits");
        }
    }
}
