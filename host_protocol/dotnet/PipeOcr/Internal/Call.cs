namespace PipeOcr.Internal;

/// <summary>One call by the user: its limits, its cancellation, its spooled file and its requests.</summary>
internal sealed class Call
{
    private readonly bool _byPath;
    private readonly CallLimits _inForce;
    private readonly CancellationToken _cancellation;
    private readonly CancellationTokenSource _stop;
    private readonly Preparer _preparer;
    private readonly Queue<Task<OcrResult>> _ahead = new();

    /// <param name="workerSet">Its workers and its folder.</param>
    /// <param name="byPath">Whether bytes and streams are spooled, and not sent as the payload.</param>
    /// <param name="limits">The caller's own.</param>
    /// <param name="cancellation">The caller's own.</param>
    public Call(WorkerSet workerSet, bool byPath, OcrLimits? limits, CancellationToken cancellation)
    {
        limits?.Validate();
        WorkerSet = workerSet;
        _byPath = byPath;
        _inForce = new CallLimits(workerSet.Setup.Config.Limits, limits ?? new OcrLimits());
        _cancellation = cancellation;
        _stop = CancellationTokenSource.CreateLinkedTokenSource(cancellation, workerSet.Closed);
        _preparer = new Preparer(workerSet.Folder, _inForce.Input, workerSet.Setup.Config.MaxIntermediateBytes);
    }

    public WorkerSet WorkerSet { get; }

    public Task<T> PerformAsync<T>(Operation<T> operation, Request request, OcrImage? image) =>
        WithinDeadlineAsync(async deadline =>
        {
            if (image is not null)
            {
                request = await _preparer.AttachAsync(request, image, _byPath, deadline.Due).ConfigureAwait(false);
            }
            return await WorkerSet.ExchangeAsync(operation, request, _inForce, deadline).ConfigureAwait(false);
        });

    /// <summary>The pages in order, with as many in work as there are workers.</summary>
    public async IAsyncEnumerable<OcrResult> ReadPagesAsync(
        OcrImage image, OcrOptions? options, IEnumerable<int>? pages)
    {
        var copy = await WithinDeadlineAsync(
            deadline => _preparer.AttachAsync(new Request(), image, byPath: true, deadline.Due)).ConfigureAwait(false);
        int count = image.Pixels is null
            ? (await PerformAsync(Operations.Inspect, copy, null).ConfigureAwait(false)).PageCount
            : 1;
        foreach (int page in pages ?? Enumerable.Range(0, count))
        {
            var request = copy with { Image = copy.Image! with { Page = page }, Options = options };
            _ahead.Enqueue(PerformAsync(Operations.Read, request, null));
            if (_ahead.Count >= WorkerSet.Size)
            {
                yield return await _ahead.Dequeue().ConfigureAwait(false);
            }
        }
        while (_ahead.TryDequeue(out var result))
        {
            yield return await result.ConfigureAwait(false);
        }
    }

    /// <summary>
    /// Stops the pages that nobody will ask for, and waits until their workers have let go of the file.
    /// </summary>
    public async Task StopAsync()
    {
        _stop.Cancel();
        await ((Task)Task.WhenAll(_ahead)).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        _stop.Dispose();
    }

    public Task DiscardFileAsync() =>
        _preparer.File is { } file ? WorkerSet.Folder.DiscardAsync(file) : Task.CompletedTask;

    /// <summary>Runs one step under a new deadline, and gives each failure the type that .NET callers expect.</summary>
    private async Task<T> WithinDeadlineAsync<T>(Func<Deadline, Task<T>> step)
    {
        using var deadline = new Deadline(_inForce.Timeout, _stop.Token);
        try
        {
            deadline.Check();
            return await step(deadline).ConfigureAwait(false);
        }
        catch (OperationCanceledException) when (deadline.IsOver)
        {
            _cancellation.ThrowIfCancellationRequested();
            if (WorkerSet.Closed.IsCancellationRequested)
            {
                throw OcrException.Host("engine_closed", "the pool is closed");
            }
            string message = $"the call did not finish within {MillisecondsConverter.Of(_inForce.Timeout)} ms";
            throw new TimeoutException(message, OcrException.Host("deadline_exceeded", message));
        }
        catch (OcrException error) when (error.Code == "deadline_exceeded")
        {
            throw new TimeoutException(error.Message, error);
        }
        catch (OcrException error) when (error.Limit is "max_input_bytes" or "max_intermediate_bytes")
        {
            throw new InvalidDataException(error.Message, error);
        }
    }
}
