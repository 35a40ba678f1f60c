using System.Diagnostics;

namespace PipeOcr.Internal;

/// <summary>Up to <paramref name="size"/> workers, lent to requests in turn, and the folder that they share.</summary>
internal sealed class WorkerSet(Setup setup, int size, TimeSpan? idleTimeout = null, bool freshWorkers = false)
{
    /// <summary>
    /// After a failed start, the wait before the next one doubles from the first of these to the second.
    /// </summary>
    private const int FirstBackOffMs = 100, LongestBackOffMs = 5000;

    /// <summary>
    /// Lets the caller have its result before a new process competes for the cores. A caller who comes straight
    /// back starts a worker itself, and need not wait for it to warm up.
    /// </summary>
    private const int ReplaceAfterMs = 20;

    private static readonly TimeSpan StartTimeout = TimeSpan.FromMinutes(2);

    private readonly SemaphoreSlim _turns = new(size);
    private readonly CancellationTokenSource _closed = new();
    private readonly HashSet<Worker> _workers = [];
    private readonly List<Idle> _idle = [];
    private volatile FailedStart? _failedStart;

    /// <summary>
    /// A new worker did not prove itself. The next must show whether the image or the start is at fault.
    /// </summary>
    private volatile bool _verifyFirst;

    public Setup Setup => setup;

    public int Size => size;

    public Folder Folder { get; } = new(setup.TemporaryParent);

    public CancellationToken Closed => _closed.Token;

    /// <summary>Waits for a worker and has it answer.</summary>
    public async Task<T> ExchangeAsync<T>(
        Operation<T> operation, Request request, CallLimits inForce, Deadline deadline)
    {
        var knownFailure = _failedStart;
        await _turns.WaitAsync(deadline.Due).ConfigureAwait(false);
        return await UseTurnAsync(Obtain, operation, request, inForce, deadline).ConfigureAwait(false);

        Task<Worker> Obtain() => TakeIdle() is { } idle ? Task.FromResult(idle) : StartAsync(knownFailure, deadline);
    }

    private async Task<T> UseTurnAsync<T>(
        Func<Task<Worker>> obtain, Operation<T> operation, Request request, CallLimits inForce, Deadline deadline)
    {
        Worker? worker = null;
        bool unproven = false, verifying = false;
        try
        {
            worker = await obtain().ConfigureAwait(false);
            unproven = !worker.Verified;
            verifying = unproven && _verifyFirst;
            if (verifying)
            {
                var configured = inForce with { Given = new OcrLimits() };
                await worker.ExchangeAsync(Operations.Info, new Request(), configured, deadline).ConfigureAwait(false);
            }
            return await worker.ExchangeAsync(operation, request, inForce, deadline).ConfigureAwait(false);
        }
        catch (OcrException error) when (worker is { Verified: false })
        {
            throw StartError(error, verifying);
        }
        finally
        {
            if (unproven && worker!.Verified)
            {
                (_verifyFirst, _failedStart) = (false, null);
            }
            // `info` shows a worker nothing of the caller's.
            if (worker is not null && freshWorkers && operation.Name != Operations.Info.Name)
            {
                worker.MarkUsed();
                _ = StartAheadAsync();
            }
            TakeBack(worker);
            _turns.Release();
        }
    }

    /// <summary>
    /// Starts and verifies a worker for a later request, which will hear of any failure when it tries again.
    /// </summary>
    private async Task StartAheadAsync()
    {
        await Task.Delay(ReplaceAfterMs).ConfigureAwait(false);
        if (CountAlive() < size && _turns.Wait(0))
        {
            using var deadline = new Deadline(StartTimeout, Closed);
            var configured = new CallLimits(setup.Config.Limits, new OcrLimits());
            Task starting = UseTurnAsync(
                () => StartAsync(_failedStart, deadline), Operations.Info, new Request(), configured, deadline);
            await starting.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        }
    }

    /// <summary>Ends the requests under way, stops the workers and then removes the folder.</summary>
    public async Task CloseAsync()
    {
        _closed.Cancel();
        for (int turn = 0; turn < size; turn++)
        {
            await _turns.WaitAsync().ConfigureAwait(false);
        }
        Worker[] workers;
        lock (_workers)
        {
            _idle.ForEach(idle => idle.Timer?.Dispose());
            _idle.Clear();
            workers = [.. _workers];
        }
        var stopping = Task.WhenAll(workers.Select(worker => worker.StopAsync()));
        await stopping.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        await CleanUp.AfterAsync(stopping.Exception?.InnerException, Folder.ClearAsync).ConfigureAwait(false);
        await stopping.ConfigureAwait(false);
    }

    /// <summary>The most recently used, so that those which the load does not need stay idle and can go.</summary>
    private Worker? TakeIdle()
    {
        lock (_workers)
        {
            while (_idle is [.., var idle])
            {
                _idle.Remove(idle);
                idle.Timer?.Dispose();
                if (idle.Worker.Ready)
                {
                    return idle.Worker;
                }
                Retire(idle.Worker);
            }
            return null;
        }
    }

    private void TakeBack(Worker? worker)
    {
        if (worker is { Ready: false })
        {
            Retire(worker);
        }
        else if (worker is not null)
        {
            lock (_workers)
            {
                var idle = new Idle(worker);
                _idle.Add(idle);
                if (idleTimeout is { } timeout)
                {
                    idle.Timer = new Timer(
                        _ => Release(idle), null, Deadline.ForTimer(timeout), Timeout.InfiniteTimeSpan);
                }
            }
        }
    }

    private void Release(Idle idle)
    {
        lock (_workers)
        {
            if (_idle.Remove(idle))
            {
                Retire(idle.Worker);
            }
        }
    }

    /// <summary>One that will not stop stays on the list, so that closing reports it.</summary>
    private void Retire(Worker worker) => Task.Run(async () =>
    {
        await worker.StopAsync().ConfigureAwait(false);
        lock (_workers)
        {
            _workers.Remove(worker);
        }
    });

    private async Task<Worker> StartAsync(FailedStart? knownFailure, Deadline deadline)
    {
        if (_failedStart is { } failed)
        {
            var wait = TimeSpan.FromMilliseconds(failed.BackOffMs) - Stopwatch.GetElapsedTime(failed.When);
            // Requests that were waiting when it failed would each learn the same, one back-off after another.
            if (wait >= deadline.Check() || (failed != knownFailure && CountAlive() == 0))
            {
                throw new OcrException(failed.Error.Failure, failed.Error.StandardError);
            }
            await Task.Delay(wait > TimeSpan.Zero ? wait : TimeSpan.Zero, deadline.Due).ConfigureAwait(false);
        }
        deadline.Check();
        try
        {
            var worker = new Worker(setup, Folder.Path);
            lock (_workers)
            {
                _workers.Add(worker);
            }
            return worker;
        }
        catch (OcrException error)
        {
            throw StartError(error, verifying: false);
        }
    }

    private int CountAlive()
    {
        lock (_workers)
        {
            return _workers.Count(worker => worker.Alive);
        }
    }

    /// <summary>What to make of an error from a worker that has not yet shown that it can load its models.</summary>
    private OcrException StartError(OcrException error, bool verifying)
    {
        if (verifying && error.Code == "worker_crashed")
        {
            error = OcrException.Host("worker_start_failed", error.Message, error.StandardError);
        }
        bool cannotStart = error.Failure.FailedToLoad || error.Code == "worker_start_failed";
        if (cannotStart)
        {
            int backOffMs = Math.Min(2 * _failedStart?.BackOffMs ?? FirstBackOffMs, LongestBackOffMs);
            _failedStart = new FailedStart(error, backOffMs, Stopwatch.GetTimestamp());
        }
        _verifyFirst |= cannotStart || error.Code == "worker_crashed";
        return error;
    }

    private sealed record FailedStart(OcrException Error, int BackOffMs, long When);

    private sealed class Idle(Worker worker)
    {
        public Worker Worker => worker;

        public Timer? Timer { get; set; }
    }
}
