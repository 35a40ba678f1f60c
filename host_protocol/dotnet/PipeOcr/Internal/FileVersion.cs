namespace PipeOcr.Internal;

/// <summary>Tells whether a path still names the file that it did. Each page of a document opens it anew.</summary>
internal sealed record FileVersion(string Target, long Length, DateTime Modified)
{
    /// <summary>Null if there is no file. On another thread, since a dead network drive can block for ever.</summary>
    public static Task<FileVersion?> OfAsync(string? path, CancellationToken token) =>
        Task.Run(() => path is null ? null : Of(path), token).WaitAsync(token);

    private static FileVersion? Of(string path)
    {
        try
        {
            var file = File.ResolveLinkTarget(path, returnFinalTarget: true) as FileInfo ?? new FileInfo(path);
            return new FileVersion(file.FullName, file.Length, file.LastWriteTimeUtc);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }
}
