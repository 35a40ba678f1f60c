using System.Runtime.CompilerServices;
using PipeOcr.Internal;

namespace PipeOcr;

/// <summary>What an <see cref="OcrProcessor"/> and an <see cref="OcrPool"/> both do. Calls may overlap.</summary>
/// <remarks>
/// A call throws <see cref="TimeoutException"/> when its time is up, <see cref="OperationCanceledException"/> when
/// it is cancelled, <see cref="InvalidDataException"/> when the image or a normaliser's PNG is past its byte budget,
/// and <see cref="OcrException"/> for any other failure. If its clean-up fails too, an
/// <see cref="AggregateException"/> holds both. Limits given to a call can only lower those of the configuration.
/// </remarks>
public abstract class OcrHost
{
    private protected OcrHost()
    {
    }

    /// <summary>Reads one image, or one page: a path, bytes, a stream or an <see cref="OcrImage"/>.</summary>
    /// <inheritdoc cref="OcrHost" path="/remarks"/>
    public Task<OcrResult> ReadAsync(
        OcrImage image,
        OcrOptions? options = null,
        OcrLimits? limits = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(image);
        return PerformAsync(Operations.Read, new Request { Options = options }, image, limits, cancellationToken);
    }

    /// <inheritdoc cref="ReadAsync(OcrImage, OcrOptions?, OcrLimits?, CancellationToken)"/>
    public Task<OcrResult> ReadAsync(OcrImage image, OcrOptions? options, CancellationToken cancellationToken) =>
        ReadAsync(image, options, null, cancellationToken);

    /// <inheritdoc cref="ReadAsync(OcrImage, OcrOptions?, OcrLimits?, CancellationToken)"/>
    public Task<OcrResult> ReadAsync(OcrImage image, CancellationToken cancellationToken) =>
        ReadAsync(image, null, null, cancellationToken);

    /// <summary>
    /// Reads every page of a file, or the given <paramref name="pages"/> (from 0), in order and from one copy.
    /// Each page has a deadline of its own.
    /// </summary>
    /// <inheritdoc cref="OcrHost" path="/remarks"/>
    public async IAsyncEnumerable<OcrResult> ReadPagesAsync(
        OcrImage image,
        OcrOptions? options = null,
        IEnumerable<int>? pages = null,
        OcrLimits? limits = null,
        [EnumeratorCancellation] CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(image);
        var call = Open(limits, cancellationToken);
        var results = call.ReadPagesAsync(image, options, pages).GetAsyncEnumerator(CancellationToken.None);
        Exception? failure = null;
        try
        {
            while (await MoveNextAsync().ConfigureAwait(false))
            {
                yield return results.Current;
            }
        }
        finally
        {
            await CleanUp.AfterAsync(failure, EndAsync).ConfigureAwait(false);
        }

        async Task<bool> MoveNextAsync()
        {
            try
            {
                return await results.MoveNextAsync().ConfigureAwait(false);
            }
            catch (Exception error)
            {
                failure = error;
                throw;
            }
        }

        async Task EndAsync()
        {
            await results.DisposeAsync().ConfigureAwait(false);
            await CloseAsync(call).ConfigureAwait(false);
        }
    }

    /// <summary>A file's format and its number of pages, with no OCR.</summary>
    /// <inheritdoc cref="OcrHost" path="/remarks"/>
    public Task<OcrInspection> InspectAsync(
        OcrImage image, OcrLimits? limits = null, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(image);
        return PerformAsync(Operations.Inspect, new Request(), image, limits, cancellationToken);
    }

    /// <summary>A worker's versions, models, languages and limits.</summary>
    /// <inheritdoc cref="OcrHost" path="/remarks"/>
    public Task<OcrInfo> GetInfoAsync(OcrLimits? limits = null, CancellationToken cancellationToken = default) =>
        PerformAsync(Operations.Info, new Request(), null, limits, cancellationToken);

    /// <summary>
    /// Turns results into a file. A PDF and an overlay need the <paramref name="source"/> that was read.
    /// </summary>
    /// <inheritdoc cref="OcrHost" path="/remarks"/>
    public Task<OcrExported> ExportAsync(
        OcrExportFormat format,
        IEnumerable<OcrResult> results,
        OcrImage? source = null,
        OcrLimits? limits = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(results);
        OcrResult[] trimmed = [.. results.Select(result => Exports.TrimmedFor(format, result))];
        return WithCallAsync(call => call.ExportAsync(format, trimmed, source), limits, cancellationToken);
    }

    /// <summary>
    /// Reads a whole document, or the given <paramref name="pages"/> (from 0), and gives it as a searchable PDF,
    /// Markdown or another format. Each page, and the export, has a deadline of its own.
    /// </summary>
    /// <inheritdoc cref="OcrHost" path="/remarks"/>
    public Task<OcrExported> ConvertAsync(
        OcrImage image,
        OcrExportFormat format,
        OcrOptions? options = null,
        IEnumerable<int>? pages = null,
        OcrLimits? limits = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(image);
        return WithCallAsync(
            call => call.ConvertAsync(image, format, options ?? new OcrOptions(), pages), limits, cancellationToken);
    }

    private protected abstract Call Open(OcrLimits? limits, CancellationToken cancellationToken);

    private protected abstract Task CloseAsync(Call call);

    private Task<T> PerformAsync<T>(
        Operation<T> operation, Request request, OcrImage? image, OcrLimits? limits, CancellationToken token) =>
        WithCallAsync(call => call.PerformAsync(operation, request, image), limits, token);

    private async Task<T> WithCallAsync<T>(Func<Call, Task<T>> work, OcrLimits? limits, CancellationToken token)
    {
        var call = Open(limits, token);
        Exception? failure = null;
        try
        {
            return await work(call).ConfigureAwait(false);
        }
        catch (Exception error)
        {
            failure = error;
            throw;
        }
        finally
        {
            await CleanUp.AfterAsync(failure, () => CloseAsync(call)).ConfigureAwait(false);
        }
    }
}
