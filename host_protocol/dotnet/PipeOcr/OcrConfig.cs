namespace PipeOcr;

/// <summary>Everything that the host chooses and a request cannot. Null leaves the choice to the worker.</summary>
public record OcrConfig
{
    /// <summary>By default <c>PIPEOCR_PYTHON</c>, else the Python of the <c>pipeocr</c> command on the path.</summary>
    public string? Python { get; init; }

    /// <summary><c>ocr_worker.py</c>; by default the one installed for that Python.</summary>
    public string? Script { get; init; }

    /// <summary>The name of the model bundle.</summary>
    public string? Bundle { get; init; }

    /// <summary>The folder of installed bundles.</summary>
    public string? Models { get; init; }

    /// <summary>Threads for each worker.</summary>
    public int? Threads { get; init; }

    /// <summary><c>int8</c> or <c>fp32</c>.</summary>
    public string? Precision { get; init; }

    /// <summary>The ONNX Runtime execution provider.</summary>
    public string? Provider { get; init; }

    /// <summary>Limits to raise or lower, the timeout among them.</summary>
    public OcrLimits Limits { get; init; } = new();

    /// <summary>Added to this process's environment.</summary>
    public IReadOnlyDictionary<string, string>? Environment { get; init; }

    /// <summary>
    /// A trusted folder in which to make the private one for spooled images; by default the system's.
    /// </summary>
    public string? TemporaryParent { get; init; }

    /// <summary>The budget for a normaliser's PNG, which is normally larger than the file that it came from.</summary>
    public long MaxIntermediateBytes { get; init; } = 512 << 20;

    /// <summary>How much of the end of a worker's stderr to keep.</summary>
    public int MaxStderrCharacters { get; init; } = 262_144;
}

/// <summary>The configuration of an <see cref="OcrPool"/>.</summary>
public sealed record OcrPoolConfig : OcrConfig
{
    /// <summary>This and <see cref="OcrConfig.Threads"/> are lowered until their product fits the cores.</summary>
    public int? Workers { get; init; }

    /// <summary>How many calls may wait for a worker. One more fails with <c>busy</c>.</summary>
    public int Queue { get; init; } = 64;

    /// <summary>Stop a worker after it has been idle for this long. By default it is kept.</summary>
    public TimeSpan? IdleTimeout { get; init; }

    /// <summary>Give each worker one request, and start the next ahead of need.</summary>
    public bool FreshWorkers { get; init; }
}
