// Run by test_dotnet.py, in a project that has the packed host and the manual's files. It prints each case that passes.
using System.Text.Json;
using System.Text.Json.Nodes;
using PipeOcr;

var protocol = new JsonSerializerOptions { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };
string parent = Directory.CreateDirectory("spool").FullName;
byte[] png = File.ReadAllBytes("receipt.png");
using var pool = new OcrPool(new() { Workers = 2, TemporaryParent = parent, MaxIntermediateBytes = 100_000 });

await Case("a password is never printed", () =>
{
    var locked = OcrImage.FromFile("scan.pdf") with { Password = "sesame", Page = 1 };
    Check(!$"{locked} {JsonSerializer.Serialize(locked)}".Contains("sesame"));
    return Task.CompletedTask;
});

await Case("the default limits are the worker's", async () =>
{
    var info = await pool.GetInfoAsync();
    var defaults = JsonSerializer.SerializeToNode(OcrLimits.Default, protocol);
    Check(JsonNode.DeepEquals(JsonSerializer.SerializeToNode(info.Limits), defaults));
});

await Case("bad configuration throws in the constructor", async () =>
{
    OcrPoolConfig[] bad =
    [
        new() { Workers = 0 }, new() { Queue = -1 }, new() { Threads = 0 }, new() { IdleTimeout = TimeSpan.Zero },
        new() { Precision = "fp16" }, new() { Bundle = "" }, new() { Limits = new() { Timeout = TimeSpan.Zero } },
        new() { Limits = new() { Formats = ["psd"] } },
    ];
    foreach (var config in bad)
    {
        await Throws<ArgumentException>(() => Task.FromResult(new OcrPool(config)));
    }
});

await Case("a byte budget is an InvalidDataException, whoever enforces it", async () =>
{
    foreach (OcrImage image in new OcrImage[] { "receipt.png", png, new MemoryStream(png) })
    {
        var error = await Throws<InvalidDataException>(() => pool.ReadAsync(image, limits: new() { MaxInputBytes = 10 }));
        Check(error.InnerException is OcrException { Limit: "max_input_bytes", Allowed: 10 });
    }
});

await Case("a normaliser cannot swallow its budget", async () =>
{
    OcrNormaliser careless = async (_, output, token) =>
    {
        try { await output.WriteAsync(new byte[100_001], token); } catch (Exception) { }
    };
    await Throws<InvalidDataException>(() => pool.ReadAsync(OcrImage.FromBytes(png) with { Normaliser = careless }));
});

await Case("a normaliser that blocks is left behind when the call is cancelled", async () =>
{
    using var cancellation = new CancellationTokenSource();
    OcrNormaliser stuck = (_, _, _) =>
    {
        cancellation.CancelAfter(1);
        Thread.Sleep(Timeout.Infinite);
        return Task.CompletedTask;
    };
    var error = await Throws<OperationCanceledException>(
        () => pool.ReadAsync(OcrImage.FromBytes(png) with { Normaliser = stuck }, cancellation.Token));
    Check(error.CancellationToken == cancellation.Token);
});

await Case("chosen pages come in the order given, and leaving early cleans up", async () =>
{
    List<int> seen = [];
    await foreach (var page in pool.ReadPagesAsync(File.ReadAllBytes("scan.pdf"), pages: [1, 0, 1, 0]))
    {
        seen.Add(page.Page);
        if (seen.Count == 2) break;
    }
    Check(seen is [1, 0]);
});

await Case("a stored result can be exported later", async () =>
{
    string stored = JsonSerializer.Serialize(await pool.ReadAsync(OcrImage.FromFile("scan.pdf") with { Page = 1 }), protocol);
    var text = await pool.ExportAsync(OcrExportFormat.Text, [JsonSerializer.Deserialize<OcrResult>(stored, protocol)!]);
    Check(text.Data.AsSpan().StartsWith("Luncheon"u8) && text.MediaType.StartsWith("text/plain"));
});

await Case("a desktop program can block on a call", () =>
{
    SynchronizationContext.SetSynchronizationContext(new BlockedContext());
    Check(pool.InspectAsync(new MemoryStream(png)).Result.Format == "png");
    pool.Dispose();
    SynchronizationContext.SetSynchronizationContext(null);
    return Throws<ObjectDisposedException>(() => pool.ReadAsync(png));
});

async Task Case(string name, Func<Task> body)
{
    await body();
    Check(!Directory.EnumerateFileSystemEntries(parent).Any());
    Console.WriteLine(name);
}

static void Check(bool condition, [System.Runtime.CompilerServices.CallerArgumentExpression(nameof(condition))] string text = "")
{
    if (!condition) throw new Exception($"Not true: {text}");
}

static async Task<T> Throws<T>(Func<Task> call) where T : Exception
{
    try { await call(); } catch (T error) { return error; }
    throw new Exception($"No {typeof(T).Name}");
}

internal sealed class BlockedContext : SynchronizationContext
{
    public override void Post(SendOrPostCallback work, object? state) => Environment.FailFast("It needed the caller's thread.");
}
