using PipeOcr.Internal;

namespace PipeOcr;

/// <summary>
/// A failure with one of the protocol's codes. It is also the <see cref="Exception.InnerException"/> of each
/// <see cref="TimeoutException"/> and <see cref="InvalidDataException"/> that a call throws.
/// </summary>
public sealed class OcrException : Exception
{
    internal OcrException(Failure failure, string? stderr = null, Exception? cause = null)
        : base(failure.Message, cause)
    {
        Failure = failure;
        StandardError = stderr;
    }

    /// <summary>Such as <c>invalid_image</c> or <c>busy</c>. A newer worker may add codes.</summary>
    public string Code => Failure.Code;

    /// <summary>Where it failed, such as <c>decode</c> or <c>host</c>.</summary>
    public string Stage => Failure.Stage;

    /// <summary>The name of the limit that was exceeded, such as <c>max_pixels</c>.</summary>
    public string? Limit => Failure.Limit;

    /// <summary>The value of that limit.</summary>
    public long? Allowed => Failure.Allowed;

    /// <summary>The amount that exceeded it.</summary>
    public long? Actual => Failure.Actual;

    /// <summary>
    /// The end of what a failed worker wrote to stderr. It may name paths, so no message includes it.
    /// </summary>
    public string? StandardError { get; }

    internal Failure Failure { get; }

    internal static OcrException Host(string code, string message, string? stderr = null, Exception? cause = null) =>
        new(new Failure { Code = code, Stage = "host", Message = message }, stderr, cause);
}
