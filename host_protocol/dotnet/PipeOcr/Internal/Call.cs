using System.Collections.Immutable;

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

    // The file whose pages are being read, and which version of it that is.
    private Request _document = new();
    private FileVersion? _version;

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
            request = await AttachAsync(request, image, deadline).ConfigureAwait(false);
            return await WorkerSet.ExchangeAsync(operation, request, _inForce, deadline).ConfigureAwait(false);
        });

    public Task<OcrExported> ExportAsync(OcrExportFormat format, OcrResult[] results, OcrImage? source) =>
        WithinDeadlineAsync(async deadline =>
        {
            var request = await AttachAsync(new Request(), source, deadline).ConfigureAwait(false);
            return await Exports.InPartsAsync(
                request.Exporting(format, results, source),
                _inForce,
                part => WorkerSet.ExchangeAsync(Operations.Export, part, _inForce, deadline)).ConfigureAwait(false);
        });

    public async Task<OcrExported> ConvertAsync(
        OcrImage image, OcrExportFormat format, OcrOptions options, IEnumerable<int>? pages)
    {
        List<OcrResult> results = [];
        options = Exports.OptionsFor(format, options);
        await foreach (var page in ReadPagesAsync(image, options, pages).ConfigureAwait(false))
        {
            results.Add(Exports.TrimmedFor(format, page));
        }
        var request = _document.Exporting(format, [.. results], image);
        var file = await Exports.InPartsAsync(request, _inForce, part => AboutDocumentAsync(Operations.Export, part))
            .ConfigureAwait(false);
        var warned = results.Where(page => !page.Warnings.IsEmpty).DistinctBy(page => page.Page);
        return file with { Warnings = warned.ToImmutableDictionary(page => page.Page, page => page.Warnings) };
    }

    /// <summary>The pages in order, with as many in work as there are workers.</summary>
    public async IAsyncEnumerable<OcrResult> ReadPagesAsync(
        OcrImage image, OcrOptions? options, IEnumerable<int>? pages)
    {
        _version = await WithinDeadlineAsync(async deadline =>
        {
            _document = await _preparer.AttachAsync(_document, image with { Page = null }, byPath: true, deadline.Due)
                .ConfigureAwait(false);
            return await FileVersion.OfAsync(_document.Image!.Path, deadline.Due).ConfigureAwait(false);
        }).ConfigureAwait(false);
        int count = pages is null && image.Pixels is null
            ? (await AboutDocumentAsync(Operations.Inspect, _document).ConfigureAwait(false)).PageCount
            : 1;
        foreach (int page in pages ?? Enumerable.Range(0, count))
        {
            var request = _document with { Image = _document.Image! with { Page = page }, Options = options };
            _ahead.Enqueue(AboutDocumentAsync(Operations.Read, request));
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

    private Task<Request> AttachAsync(Request request, OcrImage? image, Deadline deadline) =>
        image is null ? Task.FromResult(request) : _preparer.AttachAsync(request, image, _byPath, deadline.Due);

    /// <summary>One request with a deadline of its own, which fails if the document has changed.</summary>
    private Task<T> AboutDocumentAsync<T>(Operation<T> operation, Request request) =>
        WithinDeadlineAsync(async deadline =>
        {
            var reply = WorkerSet.ExchangeAsync(operation, request, _inForce, deadline);
            await ((Task)reply).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            // A changed file is the likelier cause of a worker's complaint.
            if ((reply.IsCompletedSuccessfully || reply.Exception?.InnerException is OcrException { Stage: not "host" })
                && await FileVersion.OfAsync(request.Image!.Path, deadline.Overdue).ConfigureAwait(false) != _version)
            {
                throw OcrException.Host("input_changed", "the file was changed or removed while it was being read");
            }
            return await reply.ConfigureAwait(false);
        });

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
