namespace PipeOcr.Internal;

/// <summary>One of a worker's pipes. It never throws: a pipe that is broken, or hung up on, has simply ended.</summary>
internal sealed class Pipe(Stream stream, CancellationToken hangUp)
{
    private const TaskCreationOptions OwnThread =
        TaskCreationOptions.LongRunning | TaskCreationOptions.RunContinuationsAsynchronously;

    /// <summary>Reads at least <paramref name="least"/> bytes, or fewer if the pipe ends.</summary>
    public Task<int> ReadAsync(Memory<byte> buffer, int least) => least == 0 ? Task.FromResult(0) : RunAsync(
        () => stream.ReadAtLeast(buffer.Span, least, throwOnEndOfStream: false),
        () => stream.ReadAtLeastAsync(buffer, least, throwOnEndOfStream: false, hangUp));

    public Task WriteAsync(ReadOnlyMemory<byte> first, ReadOnlyMemory<byte> second) => RunAsync(
        () =>
        {
            stream.Write(first.Span);
            stream.Write(second.Span);
            stream.Flush();
            return 0;
        },
        async () =>
        {
            await stream.WriteAsync(first, hangUp).ConfigureAwait(false);
            await stream.WriteAsync(second, hangUp).ConfigureAwait(false);
            return 0;
        });

    public void Close()
    {
        try
        {
            stream.Dispose();
        }
        catch (IOException)
        {
            // It held bytes for a worker that has gone.
        }
    }

    /// <summary>
    /// Windows' anonymous pipes only block. On threads of their own they cannot starve the thread pool.
    /// </summary>
    private async Task<int> RunAsync(Func<int> blocking, Func<ValueTask<int>> asynchronous)
    {
        try
        {
            return OperatingSystem.IsWindows()
                ? await Task.Factory.StartNew(blocking, hangUp, OwnThread, TaskScheduler.Default)
                    .WaitAsync(hangUp).ConfigureAwait(false)
                : await asynchronous().ConfigureAwait(false);
        }
        catch (Exception error) when (error is IOException or OperationCanceledException or ObjectDisposedException)
        {
            return 0;
        }
    }
}
