using System.Collections.Immutable;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace PipeOcr;

/// <summary>What a worker runs, and within which limits.</summary>
public sealed record OcrInfo
{
    /// <summary>The version of pipeocr.</summary>
    public required string Version { get; init; }

    /// <summary>The version of the protocol.</summary>
    public required int Protocol { get; init; }

    /// <summary>The versions of Python and of the libraries that affect results.</summary>
    public required ImmutableDictionary<string, string> Libraries { get; init; }

    /// <summary>The name of the model bundle.</summary>
    public required string Bundle { get; init; }

    /// <summary>The model that finds text.</summary>
    public required OcrModelInfo Detector { get; init; }

    /// <summary>The model that reads it.</summary>
    public required OcrModelInfo Recogniser { get; init; }

    /// <summary>The worker's threads.</summary>
    public required int Threads { get; init; }

    /// <summary>The tags of the languages that the bundle reads.</summary>
    public required ImmutableArray<string> Languages { get; init; }

    /// <summary>The worker's limits by their names in the protocol: numbers, and a list for <c>formats</c>.</summary>
    public required ImmutableDictionary<string, JsonElement> Limits { get; init; }
}

/// <summary>One loaded model.</summary>
public sealed record OcrModelInfo
{
    /// <summary>The digest of its file.</summary>
    public required string Sha256 { get; init; }

    /// <summary><c>int8</c> or <c>fp32</c>.</summary>
    public required string Precision { get; init; }

    /// <summary>The ONNX Runtime provider that was asked for.</summary>
    public required string RequestedProvider { get; init; }

    /// <summary>The provider that runs it.</summary>
    public required string Provider { get; init; }
}

/// <summary>What kind of file an image is.</summary>
public sealed record OcrInspection
{
    /// <summary>Such as <c>png</c> or <c>pdf</c>.</summary>
    public required string Format { get; init; }

    /// <summary>How many pages it has.</summary>
    public required int PageCount { get; init; }
}

/// <summary>A file made from results.</summary>
public sealed record OcrExported
{
    /// <summary>The format's name.</summary>
    public required string Format { get; init; }

    /// <summary>For a <c>Content-Type</c> header.</summary>
    public required string MediaType { get; init; }

    /// <summary>The file. The array is the caller's own.</summary>
    [JsonIgnore]
    public byte[] Data { get; internal init; } = [];

    /// <summary>From a conversion: the warnings of each page that has any, by its number from 0.</summary>
    [JsonIgnore]
    public ImmutableDictionary<int, ImmutableArray<OcrWarning>> Warnings { get; internal init; } =
        ImmutableDictionary<int, ImmutableArray<OcrWarning>>.Empty;
}
