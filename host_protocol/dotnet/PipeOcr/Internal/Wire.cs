using System.Text.Json.Serialization;

namespace PipeOcr.Internal;

internal sealed record Request
{
    public long Id { get; init; }
    public string? Op { get; init; }
    public Image? Image { get; init; }
    public OcrOptions? Options { get; init; }
    public OcrLimits? Limits { get; init; }
    public OcrExportFormat? Format { get; init; }
    public OcrResult[]? Results { get; init; }
    public bool? BreakSignatures { get; init; }

    /// <summary>What follows the JSON in the frame.</summary>
    [JsonIgnore]
    public ReadOnlyMemory<byte> Payload { get; init; }

    public Request Exporting(OcrExportFormat format, OcrResult[] results, OcrImage? source) => this with
    {
        Format = format, Results = results, BreakSignatures = source?.BreakSignatures == true ? true : null,
    };
}

internal sealed record Image(
    string? Path, Pixels? Pixels, int? Page, double? Dpi, bool? ApplyExif, string? Format, int? Width, int? Height,
    string? Password);

internal sealed record Pixels(OcrPixelFormat Format, int Width, int Height, int? Stride);

internal sealed record Reply<T>
{
    public long? Id { get; init; }
    public required bool Ok { get; init; }
    public T? Result { get; init; }
    public Failure? Error { get; init; }
}

internal sealed record Failure
{
    public required string Code { get; init; }
    public required string Stage { get; init; }
    public required string Message { get; init; }
    public string? Limit { get; init; }
    public long? Allowed { get; init; }
    public long? Actual { get; init; }

    [JsonIgnore]
    public bool FailedToLoad => Stage == "load" && Code is not ("deadline_exceeded" or "cancelled");

    /// <summary>
    /// A worker exits after it fails to load, and after refusing a frame whose bytes it has not read.
    /// </summary>
    [JsonIgnore]
    public bool IsLastReply => FailedToLoad || (Stage, Code) is ("request", "resource_limit_exceeded");
}

// Generated, so that it starts quickly and survives trimming.
[JsonSourceGenerationOptions(
    PropertyNamingPolicy = JsonKnownNamingPolicy.SnakeCaseLower,
    DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
    GenerationMode = JsonSourceGenerationMode.Metadata)]
[JsonSerializable(typeof(Request))]
[JsonSerializable(typeof(Reply<OcrResult>))]
[JsonSerializable(typeof(Reply<OcrInfo>))]
[JsonSerializable(typeof(Reply<OcrInspection>))]
[JsonSerializable(typeof(Reply<OcrExported>))]
internal sealed partial class Wire : JsonSerializerContext;
