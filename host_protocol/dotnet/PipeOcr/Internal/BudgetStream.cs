namespace PipeOcr.Internal;

/// <summary>Refuses the write that would pass its budget. It can seek, as some encoders require.</summary>
internal sealed class BudgetStream(Stream sink, Budget budget, CancellationToken token) : Stream
{
    /// <summary>Kept, because the caller's encoder may swallow it or wrap it in an error of its own.</summary>
    private OcrException? _refusal;

    public override bool CanRead => false;
    public override bool CanSeek => true;
    public override bool CanWrite => true;
    public override long Length => sink.Length;

    public override long Position
    {
        get => sink.Position;
        set => sink.Position = value;
    }

    /// <summary>Has <paramref name="write"/> fill the sink, and waits for it no longer than the token allows.</summary>
    public static async Task FillAsync(Stream sink, Func<Stream, Task> write, Budget budget, CancellationToken token)
    {
        var stream = new BudgetStream(sink, budget, token);
        try
        {
            await write(stream).WaitAsync(token).ConfigureAwait(false);
        }
        catch when (stream._refusal is not null)
        {
        }
        if (stream._refusal is not null)
        {
            throw stream._refusal;
        }
    }

    public override void Write(ReadOnlySpan<byte> buffer)
    {
        Admit(sink.Position + buffer.Length);
        try
        {
            sink.Write(buffer);
        }
        catch (IOException error)
        {
            throw _refusal = Folder.Unwritable(error);
        }
    }

    public override void Write(byte[] buffer, int offset, int count) => Write(buffer.AsSpan(offset, count));

    // The sink is memory, or a file that the system caches: handing the write to another thread would only slow it.
    public override ValueTask WriteAsync(ReadOnlyMemory<byte> buffer, CancellationToken cancellationToken = default)
    {
        Write(buffer.Span);
        return ValueTask.CompletedTask;
    }

    public override Task WriteAsync(byte[] buffer, int offset, int count, CancellationToken cancellationToken) =>
        WriteAsync(buffer.AsMemory(offset, count), cancellationToken).AsTask();

    public override void SetLength(long value)
    {
        Admit(value);
        sink.SetLength(value);
    }

    public override long Seek(long offset, SeekOrigin origin) => sink.Seek(offset, origin);

    public override int Read(byte[] buffer, int offset, int count) => throw new NotSupportedException();

    public override void Flush()
    {
    }

    private void Admit(long length)
    {
        token.ThrowIfCancellationRequested();
        try
        {
            budget.Check("the image", length);
        }
        catch (OcrException error)
        {
            _refusal = error;
            throw;
        }
    }
}
