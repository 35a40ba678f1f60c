namespace PipeOcr.Internal;

/// <summary>
/// The limits in force for one call: the configuration's, or the defaults, lowered by the call's own.
/// </summary>
internal sealed record CallLimits(OcrLimits Configured, OcrLimits Given)
{
    public TimeSpan Timeout => new(Of(limits => limits.Timeout?.Ticks));

    public Budget Input => new("max_input_bytes", Of(limits => limits.MaxInputBytes));

    public long Of(Func<OcrLimits, long?> limit) =>
        Math.Min(limit(Given) ?? long.MaxValue, limit(Configured) ?? limit(OcrLimits.Default)!.Value);
}

/// <summary>A limit on bytes that the host enforces itself.</summary>
internal readonly record struct Budget(string Limit, long Allowed)
{
    /// <summary>A frame gives each of its lengths nine digits.</summary>
    public static readonly Budget Frame = new("frame_bytes", 999_999_999);

    public Budget WithinAFrame => Allowed < Frame.Allowed ? this : Frame;

    public void Check(string subject, long actual)
    {
        if (actual > Allowed)
        {
            throw new OcrException(new Failure
            {
                Code = "resource_limit_exceeded",
                Stage = "host",
                Message = $"{subject} has at least {actual} bytes; {Limit} is {Allowed}",
                Limit = Limit,
                Allowed = Allowed,
                Actual = actual,
            });
        }
    }
}
