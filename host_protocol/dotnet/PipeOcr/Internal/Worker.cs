using System.ComponentModel;
using System.Text;
using System.Text.Json;

namespace PipeOcr.Internal;

/// <summary>One child process. It answers one request at a time.</summary>
internal sealed class Worker
{
    /// <summary>An error must get through, however low max_output_bytes is.</summary>
    private const long ErrorBytes = 65_536;

    /// <summary>Time for a worker to leave by itself once its input has ended.</summary>
    private static readonly TimeSpan ExitGrace = TimeSpan.FromSeconds(1);

    /// <summary>Time for the system to take down a killed process.</summary>
    private static readonly TimeSpan KillWait = TimeSpan.FromSeconds(5);

    /// <summary>A stray descendant can hold the pipes open for ever.</summary>
    private static readonly TimeSpan DrainTime = TimeSpan.FromMilliseconds(500);

    private readonly ProcessTree _tree;
    private readonly string _folder;
    private readonly CancellationTokenSource _hangUp = new();
    private readonly Pipe _stdin, _stdout, _stderr;
    private readonly Frames _frames;
    private readonly StringBuilder _stderrTail = new();
    private readonly Task _ended;
    private readonly TaskCompletionSource _askedOrKilled = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private Task _transfer = Task.CompletedTask;
    private volatile bool _retired;
    private long _lastId;

    public Worker(Setup setup, string folder)
    {
        try
        {
            _tree = new ProcessTree(setup.Command(folder));
        }
        catch (Win32Exception error)
        {
            throw OcrException.Host(
                "worker_start_failed", $"Python could not be started (error {error.NativeErrorCode})");
        }
        _folder = folder;
        _stdin = new Pipe(_tree.Root.StandardInput.BaseStream, _hangUp.Token);
        _stdout = new Pipe(_tree.Root.StandardOutput.BaseStream, _hangUp.Token);
        _stderr = new Pipe(_tree.Root.StandardError.BaseStream, _hangUp.Token);
        _frames = new Frames(_stdout);
        _ended = WatchAsync(DrainAsync(setup.Config.MaxStderrCharacters));
    }

    /// <summary>Whether it has answered with its models loaded.</summary>
    public bool Verified { get; private set; }

    public bool Alive => !_retired && !_tree.Exited.IsCompleted;

    /// <summary>Whether it can take a request, being alive and in step.</summary>
    public bool Ready => Alive && _frames.IsQuiet;

    /// <summary>Sends a request and checks its reply. Any failure but the worker's own error reply kills it.</summary>
    public async Task<T> ExchangeAsync<T>(
        Operation<T> operation, Request request, CallLimits inForce, Deadline deadline)
    {
        var limits = inForce.Given with { Timeout = deadline.Check() };
        request = request with { Id = ++_lastId, Op = operation.Name, Limits = limits };
        byte[] json = JsonSerializer.SerializeToUtf8Bytes(request, Wire.Default.Request);
        new Budget("max_request_bytes", inForce.Of(l => l.MaxRequestBytes)).WithinAFrame
            .Check("the request", json.Length);
        if (request.Image?.Path?.StartsWith(_folder, StringComparison.Ordinal) == true)
        {
            _tree.OutliveHost();
        }
        Reply<T> reply;
        try
        {
            reply = await TransferAsync(operation, request, json, inForce, deadline).ConfigureAwait(false);
        }
        catch (Exception error)
        {
            await CleanUp.AfterAsync(error, KillAsync).ConfigureAwait(false);
            throw;
        }
        Verified |= reply.Error?.FailedToLoad != true;
        _retired |= reply.Error?.IsLastReply == true;
        return reply.Error is null ? reply.Result! : throw new OcrException(reply.Error);
    }

    /// <summary>It takes no further request.</summary>
    public void MarkUsed() => _retired = true;

    /// <summary>Ends its input, waits briefly, and kills whatever is left.</summary>
    public async Task StopAsync()
    {
        _retired = true;
        _stdin.Close();
        await _tree.Exited.SettleAsync(ExitGrace).ConfigureAwait(false);
        await KillAsync().ConfigureAwait(false);
    }

    private async Task KillAsync()
    {
        _retired = true;
        _askedOrKilled.TrySetResult();
        _tree.Kill();
        await _ended.SettleAsync(KillWait).ConfigureAwait(false);
        if (!_tree.Exited.IsCompleted)
        {
            throw OcrException.Host("internal_error", "the worker did not end when it was killed");
        }
    }

    private async Task<Reply<T>> TransferAsync<T>(
        Operation<T> operation, Request request, byte[] json, CallLimits inForce, Deadline deadline)
    {
        long maxPayloadBytes = request.Op == Operations.Export.Name ? inForce.Of(l => l.MaxExportBytes) : 0;
        // A failed write is not the news: the reply, or the lack of one, is.
        var writing = _stdin.WriteAsync(Frames.Start(json, request.Payload.Length), request.Payload);
        var reading = _frames.ReadAsync(Math.Max(inForce.Of(l => l.MaxOutputBytes), ErrorBytes), maxPayloadBytes);
        _transfer = Task.WhenAll(writing, reading);
        _askedOrKilled.TrySetResult();
        operation.Shape(); // The first time this is slow, and the worker is still starting.
        try
        {
            var frame = await reading.WaitAsync(deadline.Overdue).ConfigureAwait(false)
                ?? throw await ExplainEndAsync().ConfigureAwait(false);
            var reply = operation.Parse(frame, request, inForce);
            await writing.SettleAsync(DrainTime).ConfigureAwait(false);
            if (!writing.IsCompleted)
            {
                // It answered without reading all of its request, and the write still holds the caller's bytes.
                await KillAsync().ConfigureAwait(false);
            }
            return reply;
        }
        catch (ViolationException violation)
        {
            throw Error("protocol_violation", $"the worker's reply is invalid: {violation.Message}");
        }
    }

    private async Task<OcrException> ExplainEndAsync()
    {
        await _ended.SettleAsync(ExitGrace).ConfigureAwait(false);
        int? code = _tree.Exited.IsCompleted ? _tree.Exited.Result : null;
        if (!Verified && ProcessTree.NeverRan(code ?? 0))
        {
            return Error("worker_start_failed", "Python could not be started");
        }
        string how = code is null ? "closed its output" : $"exit code {code}";
        string hint = Verified ? "" : "; `pipeocr doctor` checks the installation";
        return Error("worker_crashed", $"the worker ended without replying ({how}){hint}");
    }

    private OcrException Error(string code, string message)
    {
        lock (_stderrTail)
        {
            return OcrException.Host(code, message, _stderrTail.ToString());
        }
    }

    private async Task DrainAsync(int maxCharacters)
    {
        // Off the caller's thread, which a flood would otherwise never give back.
        await Task.CompletedTask.ConfigureAwait(ConfigureAwaitOptions.ForceYielding);
        var (decoder, bytes) = (Encoding.UTF8.GetDecoder(), new byte[1 << 14]);
        char[] text = new char[Encoding.UTF8.GetMaxCharCount(bytes.Length)];
        while (await _stderr.ReadAsync(bytes, least: 1).ConfigureAwait(false) is > 0 and int read)
        {
            lock (_stderrTail)
            {
                _stderrTail.Append(text, 0, decoder.GetChars(bytes, 0, read, text, 0));
                _stderrTail.Remove(0, Math.Max(0, _stderrTail.Length - maxCharacters));
            }
        }
    }

    /// <summary>However the worker ends, its readers are joined and its handles closed.</summary>
    private async Task WatchAsync(Task draining)
    {
        // A worker that cannot load may say why and exit before it has been asked, and that reply must be read.
        await Task.WhenAll(_tree.Exited, _askedOrKilled.Task).ConfigureAwait(false);
        await Task.WhenAll(draining, _transfer).SettleAsync(DrainTime).ConfigureAwait(false);
        _hangUp.Cancel();
        await Task.WhenAll(draining, _transfer).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        Array.ForEach([_stdin, _stdout, _stderr], pipe => pipe.Close());
        _tree.Dispose();
    }
}
