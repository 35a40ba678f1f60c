using System.Diagnostics;

namespace PipeOcr.Internal;

/// <summary>The time that a request has left.</summary>
internal sealed class Deadline : IDisposable
{
    /// <summary>After the deadline: time for the worker to notice it, answer, and so stay warm.</summary>
    private static readonly TimeSpan AnswerGrace = TimeSpan.FromMilliseconds(500);

    private readonly long _start = Stopwatch.GetTimestamp();
    private readonly TimeSpan _timeout;
    private readonly CancellationTokenSource _due;
    private readonly CancellationTokenSource _overdue;

    public Deadline(TimeSpan timeout, CancellationToken stop)
    {
        _timeout = ForTimer(timeout);
        (_due = CancellationTokenSource.CreateLinkedTokenSource(stop)).CancelAfter(_timeout);
        (_overdue = CancellationTokenSource.CreateLinkedTokenSource(stop)).CancelAfter(_timeout + AnswerGrace);
        (Due, Overdue) = (_due.Token, _overdue.Token);
    }

    /// <summary>Cancelled at the deadline, or when the call is stopped.</summary>
    public CancellationToken Due { get; }

    /// <summary>Cancelled when it is time to kill the worker.</summary>
    public CancellationToken Overdue { get; }

    public bool IsOver => Due.IsCancellationRequested || Overdue.IsCancellationRequested;

    /// <summary>A timer takes no more than about 49 days.</summary>
    public static TimeSpan ForTimer(TimeSpan time) => time.TotalDays < 45 ? time : TimeSpan.FromDays(45);

    /// <summary>The time left. It throws if there is none, or if the call was stopped.</summary>
    public TimeSpan Check()
    {
        var left = _timeout - Stopwatch.GetElapsedTime(_start);
        if (left <= TimeSpan.Zero)
        {
            _due.Cancel();
        }
        Due.ThrowIfCancellationRequested();
        return left;
    }

    public void Dispose()
    {
        _due.Dispose();
        _overdue.Dispose();
    }
}
