using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.InteropServices;

namespace PipeOcr.Internal;

/// <summary>A child process that can be killed with all its descendants, even those that it has orphaned.</summary>
internal sealed class ProcessTree : IDisposable
{
    private const int SigKill = 9;

    /// <summary>
    /// .NET cannot start a child in a process group of its own. This program does, and then becomes it.
    /// </summary>
    private static readonly string? Setsid =
        OperatingSystem.IsLinux() ? Array.Find(["/usr/bin/setsid", "/bin/setsid"], File.Exists) : null;

    private readonly WindowsJob? _job;
    private readonly object _gate = new();
    private bool _over;

    /// <exception cref="Win32Exception">It could not be started.</exception>
    public ProcessTree(ProcessStartInfo command)
    {
        if (Setsid is not null)
        {
            command.ArgumentList.Insert(0, command.FileName);
            command.FileName = Setsid;
        }
        _job = OperatingSystem.IsWindows() ? WindowsJob.Create() : null;
        Root = Process.Start(command)!;
        // A virtual environment's launcher may have started the real Python by now. If so, its own job holds that one.
        _job?.Add(Root);
        Exited = WatchAsync();
    }

    public Process Root { get; }

    /// <summary>The root's exit code, once it has ended and its descendants have been killed.</summary>
    public Task<int> Exited { get; }

    /// <summary>Whether an exit code is setsid's way of saying that it could not run the program.</summary>
    public static bool NeverRan(int exitCode) => Setsid is not null && exitCode is 126 or 127;

    /// <summary>
    /// Lets the worker see its host die, so that it can remove the host's folder. Off Windows it always can.
    /// </summary>
    public void OutliveHost()
    {
        lock (_gate)
        {
            if (!_over)
            {
                _job?.ShareWith(Root);
            }
        }
    }

    public void Kill()
    {
        lock (_gate)
        {
            // Once it is over, its id may belong to another process.
            if (_over)
            {
                return;
            }
            try
            {
                // First, while the root still leads to any descendant that is outside the job or the group.
                Root.Kill(entireProcessTree: true);
            }
            catch (Exception error) when (error is SystemException or AggregateException)
            {
                // The walk looks at every process on the machine, and any that ends meanwhile can trip it up.
            }
            KillMembers();
        }
    }

    public void Dispose()
    {
        _job?.Dispose();
        Root.Dispose();
    }

    private async Task<int> WatchAsync()
    {
        await Root.WaitForExitAsync().ConfigureAwait(false);
        lock (_gate)
        {
            KillMembers();
            _over = true;
            return Root.ExitCode;
        }
    }

    private void KillMembers()
    {
        _job?.Terminate();
        if (!OperatingSystem.IsWindows())
        {
            _ = kill(-Root.Id, SigKill);
        }
    }

    [DllImport("libc")]
    private static extern int kill(int pid, int signal);
}
