// Prints each line of an image or a document, with its page and its place:
//     dotnet run --project examples/dotnet -- examples/receipt.png
using PipeOcr;

Console.OutputEncoding = System.Text.Encoding.UTF8;
try
{
    await using var pool = new OcrPool();
    foreach (string path in args)
    {
        await foreach (var page in pool.ReadPagesAsync(path))
        {
            foreach (var line in page.Lines)
            {
                var box = line.Quad.Bounds;
                Console.WriteLine($"page {page.Page + 1} at {box.X},{box.Y}: {line.Text}");
            }
        }
    }
    return 0;
}
catch (OcrException error)
{
    Console.Error.WriteLine($"{error.Code}: {error.Message}");
    return 1;
}
