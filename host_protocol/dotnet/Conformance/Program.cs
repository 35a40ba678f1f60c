// The .NET host's conformance driver. The contract is in host_protocol/conformance/README.md.
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;
using PipeOcr;

var json = new JsonSerializerOptions
{
    PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
    DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
};
var pools = new Dictionary<string, OcrPool>();
var calls = new ConcurrentDictionary<long, CancellationTokenSource>();
var (input, output) = (new StreamReader(Console.OpenStandardInput()), Console.OpenStandardOutput());

while (input.ReadLine() is { } line)
{
    _ = AnswerAsync(JsonSerializer.Deserialize<Command>(line, json)!);
}

async Task AnswerAsync(Command command)
{
    var stream = command.Source?.OpenStream();
    var image = command.Source?.ToImage(stream);
    var cancellation = calls[command.Id] = new CancellationTokenSource();
    long started = Stopwatch.GetTimestamp();
    object? result = null, error = null;
    try
    {
        result = await PerformAsync(command, image is null ? null : command.Describe(image), cancellation.Token);
    }
    catch (Exception failure)
    {
        error = Describe(failure);
    }
    double ms = Stopwatch.GetElapsedTime(started).TotalMilliseconds;
    calls.TryRemove(command.Id, out _);
    var answer =
        new { command.Id, Ok = error is null, Ms = ms, Result = result, Error = error, StreamOpen = stream?.CanRead };
    byte[] bytes = [.. JsonSerializer.SerializeToUtf8Bytes(answer, json), (byte)'\n'];
    lock (output)
    {
        output.Write(bytes);
    }
}

async Task<object?> PerformAsync(Command command, OcrImage? image, CancellationToken token)
{
    switch (command.Do)
    {
        case "open":
            var idle = command.IdleMs is { } ms ? TimeSpan.FromMilliseconds(ms) : (TimeSpan?)null;
            pools[command.Pool!] = new OcrPool(command.Config! with
            {
                Workers = command.Workers, Queue = command.Queue, IdleTimeout = idle, FreshWorkers = command.Fresh,
            });
            return null;
        case "find":
            var page = command.Results![0];
            return (command.Text is { } text ? page.Find(text) : page.Find(new Regex(command.Pattern!)))
                .Select(match => new { match.Text, match.Quads, Centre = new[] { match.Centre.X, match.Centre.Y } });
        case "cancel":
            calls.GetValueOrDefault(command.Call)?.Cancel();
            return null;
        case "warm":
            await pools[command.Pool!].WarmAsync(token);
            return null;
        case "close":
            await pools[command.Pool!].DisposeAsync();
            return null;
    }
    OcrHost host = command.Config is null ? pools[command.Pool!] : new OcrProcessor(command.Config);
    return command.Do switch
    {
        "read" => await host.ReadAsync(image!, command.Options, command.Limits, token),
        "pages" => await ListAsync(
            host.ReadPagesAsync(image!, command.Options, null, command.Limits, token), command.Take),
        "inspect" => await host.InspectAsync(image!, command.Limits, token),
        "export" => WithData(await host.ExportAsync(command.Format, command.Results!, image, command.Limits, token)),
        "convert" => WithData(
            await host.ConvertAsync(image!, command.Format, command.Options, null, command.Limits, token)),
        _ => await host.GetInfoAsync(command.Limits, token),
    };
}

static object WithData(OcrExported file) => new { file.Format, file.MediaType, file.Data, file.Warnings };

static async Task<List<OcrResult>> ListAsync(IAsyncEnumerable<OcrResult> pages, int? take)
{
    List<OcrResult> list = [];
    await foreach (var page in pages)
    {
        list.Add(page);
        if (list.Count == take)
        {
            break;
        }
    }
    return list;
}

static object Describe(Exception error)
{
    string code = error switch
    {
        // These have types of their own, so as an OcrException they would be a fault of the host's.
        OcrException { Code: "deadline_exceeded" }
            or OcrException { Limit: "max_input_bytes" or "max_intermediate_bytes" } => "unexpected",
        OcrException coded => coded.Code,
        TimeoutException => "deadline_exceeded",
        OperationCanceledException => "cancelled",
        ObjectDisposedException => "engine_closed",
        InvalidDataException => "resource_limit_exceeded",
        ArgumentException => "bad_argument",
        CallerException => "caller_error",
        IOException or UnauthorizedAccessException => "io_error",
        _ => "unexpected",
    };
    var ours = error as OcrException ?? error.InnerException as OcrException;
    return new
    {
        Code = code,
        Message = code == "unexpected" ? error.ToString() : error.Message,
        ours?.Stage,
        ours?.Limit,
        ours?.Allowed,
        ours?.Actual,
        Stderr = ours?.StandardError,
        Errors = (error as AggregateException)?.InnerExceptions.Select(Describe),
    };
}
