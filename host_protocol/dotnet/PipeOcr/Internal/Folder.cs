using System.Runtime.InteropServices;

namespace PipeOcr.Internal;

/// <summary>A private folder of spooled images. It exists only while it holds one, but workers know its name.</summary>
internal sealed class Folder(string parent)
{
    private const UnixFileMode OwnerOnly = UnixFileMode.UserRead | UnixFileMode.UserWrite;

    /// <summary>
    /// On Windows a virus scanner, or a worker that has just been killed, can hold a file for a moment.
    /// </summary>
    private static readonly int[] PausesMs = OperatingSystem.IsWindows() ? [10, 20, 50, 100, 200, 400, 800] : [];

    private readonly HashSet<string> _files = [];
    private long _created;

    public string Path { get; } = System.IO.Path.Join(parent, $"pipeocr-{Guid.NewGuid():N}");

    public static OcrException Unwritable(Exception cause) =>
        OcrException.Host("unavailable", "the temporary folder cannot be written to", cause: cause);

    /// <summary>
    /// A new file. Once <paramref name="reserved"/> has been told its path, the caller must discard it.
    /// </summary>
    public FileStream Create(Action<string> reserved)
    {
        var settings = new FileStreamOptions { Mode = FileMode.CreateNew, Access = FileAccess.Write, BufferSize = 0 };
        if (!OperatingSystem.IsWindows())
        {
            settings.UnixCreateMode = OwnerOnly;
        }
        try
        {
            lock (_files)
            {
                if (_files.Count == 0)
                {
                    MakeFolder();
                }
                string file = System.IO.Path.Join(Path, $"image-{++_created}");
                _files.Add(file);
                reserved(file);
                return new FileStream(file, settings);
            }
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw Unwritable(error);
        }
    }

    public async Task DiscardAsync(string file)
    {
        foreach (int pause in PausesMs)
        {
            try
            {
                Discard(file);
                return;
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException)
            {
                await Task.Delay(pause).ConfigureAwait(false);
            }
        }
        Discard(file);
    }

    public Task ClearAsync()
    {
        lock (_files)
        {
            return Task.WhenAll(_files.ToArray().Select(DiscardAsync));
        }
    }

    /// <summary>A file is forgotten only once it is gone, so that closing tries again after a failure.</summary>
    private void Discard(string file)
    {
        lock (_files)
        {
            if (_files.Contains(file) && System.IO.Path.Exists(Path))
            {
                File.Delete(file);
                if (_files.Count == 1)
                {
                    Directory.Delete(Path, recursive: true);
                }
            }
            _files.Remove(file);
        }
    }

    private void MakeFolder()
    {
        if (OperatingSystem.IsWindows())
        {
            // It inherits its parent's permissions.
            Directory.CreateDirectory(Directory.Exists(parent) ? Path : throw new DirectoryNotFoundException());
        }
        // Directory.CreateDirectory would accept a folder of this name that another user had made.
        else if (mkdir(Path, OwnerOnly | UnixFileMode.UserExecute) != 0)
        {
            throw new IOException(Marshal.GetLastPInvokeErrorMessage());
        }
    }

    [DllImport("libc", SetLastError = true)]
    private static extern int mkdir([MarshalAs(UnmanagedType.LPUTF8Str)] string path, UnixFileMode mode);
}
