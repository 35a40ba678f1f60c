using PipeOcr.Internal;

namespace PipeOcr;

/// <summary>
/// Gives each call a process and a folder of its own, and keeps nothing between calls. Nothing bounds the number of
/// calls at once: for that, and for speed, use an <see cref="OcrPool"/>.
/// </summary>
public sealed class OcrProcessor : OcrHost
{
    private readonly Setup _setup;

    /// <summary>Checks the configuration and finds the worker.</summary>
    /// <exception cref="ArgumentException">A setting is out of range.</exception>
    /// <exception cref="OcrException">Python or the worker's script was not found.</exception>
    public OcrProcessor(OcrConfig? config = null) => _setup = new Setup(config ?? new OcrConfig());

    private protected override Call Open(OcrLimits? limits, CancellationToken cancellationToken) =>
        new(new WorkerSet(_setup, size: 1), byPath: true, limits, cancellationToken);

    private protected override async Task CloseAsync(Call call)
    {
        await call.StopAsync().ConfigureAwait(false);
        await call.WorkerSet.CloseAsync().ConfigureAwait(false);
    }
}
