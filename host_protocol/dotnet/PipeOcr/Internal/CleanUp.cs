namespace PipeOcr.Internal;

internal static class CleanUp
{
    /// <summary>Runs a clean-up after work that may have failed. If both fail, both are reported.</summary>
    public static async Task AfterAsync(Exception? failure, Func<Task> cleanUp)
    {
        try
        {
            await cleanUp().ConfigureAwait(false);
        }
        catch (Exception second) when (failure is not null)
        {
            throw new AggregateException("The call failed, and so did its clean-up.", failure, second);
        }
    }

    /// <summary>Waits for a task to end, for no longer than <paramref name="patience"/>, and never throws.</summary>
    public static async Task SettleAsync(this Task task, TimeSpan patience) =>
        await task.WaitAsync(patience).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
}
