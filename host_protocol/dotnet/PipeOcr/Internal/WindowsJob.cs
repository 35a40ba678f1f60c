using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace PipeOcr.Internal;

/// <summary>A Job Object that kills its processes when its last handle closes.</summary>
internal sealed class WindowsJob() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    private const uint KillOnJobClose = 0x2000;
    private const uint DuplicateSameAccess = 2;
    private const int ExtendedLimitInformation = 9;
    private const nint ThisProcess = -1;

    private bool _shared;

    public static WindowsJob Create()
    {
        var job = CreateJobObjectW(0, 0);
        var limits = new ExtendedLimits { Basic = { LimitFlags = KillOnJobClose } };
        int size = Marshal.SizeOf<ExtendedLimits>();
        return !job.IsInvalid && SetInformationJobObject(job, ExtendedLimitInformation, limits, size)
            ? job
            : throw new Win32Exception();
    }

    /// <summary>This fails for a process that has exited already, which then needs no job.</summary>
    public void Add(Process process) => AssignProcessToJobObject(this, process.SafeHandle);

    /// <summary>
    /// Gives the process a handle too. If the host dies, the job then lasts until that process exits.
    /// </summary>
    public void ShareWith(Process process) => _shared = _shared
        || DuplicateHandle(ThisProcess, this, process.SafeHandle, out _, 0, false, DuplicateSameAccess);

    public void Terminate() => TerminateJobObject(this, 1);

    protected override bool ReleaseHandle() => CloseHandle(handle);

    [DllImport("kernel32", SetLastError = true)]
    private static extern WindowsJob CreateJobObjectW(nint attributes, nint name);

    [DllImport("kernel32", SetLastError = true)]
    private static extern bool SetInformationJobObject(WindowsJob job, int kind, in ExtendedLimits limits, int size);

    [DllImport("kernel32")]
    private static extern bool AssignProcessToJobObject(WindowsJob job, SafeProcessHandle process);

    [DllImport("kernel32")]
    private static extern bool TerminateJobObject(WindowsJob job, uint exitCode);

    [DllImport("kernel32")]
    private static extern bool DuplicateHandle(
        nint from, WindowsJob job, SafeProcessHandle to, out nint copy, uint access, bool inherit, uint options);

    [DllImport("kernel32")]
    private static extern bool CloseHandle(nint handle);

    /// <summary>JOBOBJECT_BASIC_LIMIT_INFORMATION.</summary>
    [StructLayout(LayoutKind.Sequential)]
    private struct BasicLimits
    {
        public long PerProcessUserTimeLimit, PerJobUserTimeLimit;
        public uint LimitFlags;
        public nuint MinimumWorkingSetSize, MaximumWorkingSetSize;
        public uint ActiveProcessLimit;
        public nuint Affinity;
        public uint PriorityClass, SchedulingClass;
    }

    /// <summary>JOBOBJECT_EXTENDED_LIMIT_INFORMATION.</summary>
    [StructLayout(LayoutKind.Sequential)]
    private struct ExtendedLimits
    {
        public BasicLimits Basic;
        public ulong ReadOperations, WriteOperations, OtherOperations, ReadBytes, WriteBytes, OtherBytes;
        public nuint ProcessMemoryLimit, JobMemoryLimit, PeakProcessMemoryUsed, PeakJobMemoryUsed;
    }
}
