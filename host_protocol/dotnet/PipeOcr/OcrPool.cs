using PipeOcr.Internal;

namespace PipeOcr;

/// <summary>Warm workers behind a bounded queue. Make one and share it.</summary>
public sealed class OcrPool : OcrHost, IAsyncDisposable, IDisposable
{
    private readonly WorkerSet _workerSet;
    private readonly Lazy<Task> _closing;
    private readonly int _queue;
    private int _calls;

    /// <summary>Checks the configuration and finds the worker. Workers start when they are first needed.</summary>
    /// <exception cref="ArgumentException">A setting is out of range.</exception>
    /// <exception cref="OcrException">Python or the worker's script was not found.</exception>
    public OcrPool(OcrPoolConfig? config = null)
    {
        config ??= new OcrPoolConfig();
        ArgumentOutOfRangeException.ThrowIfLessThan(config.Workers ?? 1, 1, nameof(config.Workers));
        ArgumentOutOfRangeException.ThrowIfLessThan(config.Threads ?? 1, 1, nameof(config.Threads));
        ArgumentOutOfRangeException.ThrowIfNegative(config.Queue);
        ArgumentOutOfRangeException.ThrowIfLessThanOrEqual(
            config.IdleTimeout ?? TimeSpan.MaxValue, TimeSpan.Zero, nameof(config.IdleTimeout));

        // Two threads a worker, unless told otherwise: half the memory of one each, at nearly the throughput.
        int cores = Environment.ProcessorCount;
        Workers = Math.Clamp(config.Workers ?? cores / (config.Threads ?? 2), 1, cores);
        Threads = Math.Min(config.Threads ?? cores, cores / Workers);
        _queue = config.Queue;
        var setup = new Setup(config with { Threads = Threads });
        _workerSet = new WorkerSet(setup, Workers, config.IdleTimeout, config.FreshWorkers);
        _closing = new Lazy<Task>(_workerSet.CloseAsync);
    }

    /// <summary>The most workers that it runs at once.</summary>
    public int Workers { get; }

    /// <summary>The threads of each.</summary>
    public int Threads { get; }

    /// <summary>Starts every worker now, and throws if one cannot start.</summary>
    public Task WarmAsync(CancellationToken cancellationToken = default) =>
        Task.WhenAll(Enumerable.Range(0, Workers).Select(_ => GetInfoAsync(null, cancellationToken)));

    /// <summary>Fails unfinished calls with <c>engine_closed</c> and stops the workers. It may be repeated.</summary>
    public ValueTask DisposeAsync() => new(_closing.Value);

    /// <inheritdoc cref="DisposeAsync"/>
    public void Dispose() => _closing.Value.GetAwaiter().GetResult();

    private protected override Call Open(OcrLimits? limits, CancellationToken cancellationToken)
    {
        ObjectDisposedException.ThrowIf(_workerSet.Closed.IsCancellationRequested, this);
        try
        {
            return Interlocked.Increment(ref _calls) - Workers <= _queue
                ? new Call(_workerSet, byPath: false, limits, cancellationToken)
                : throw OcrException.Host("busy", $"every worker is busy and the queue of {_queue} is full");
        }
        catch
        {
            Interlocked.Decrement(ref _calls);
            throw;
        }
    }

    private protected override async Task CloseAsync(Call call)
    {
        await call.StopAsync().ConfigureAwait(false);
        Interlocked.Decrement(ref _calls);
        await call.DiscardFileAsync().ConfigureAwait(false);
    }
}
