using System.Text;

namespace PipeOcr.Internal;

internal sealed record RawReply(byte[] Json, byte[] Payload);

/// <summary>The wire format: <c>OCR1</c>, two lengths, JSON and a payload.</summary>
internal sealed class Frames
{
    /// <summary>A header, with 0 for any digit.</summary>
    private const string Pattern = "OCR1 000000000 000000000\n";

    private readonly Pipe _pipe;
    private readonly byte[] _header = new byte[Pattern.Length];

    /// <summary>Always under way between frames, so that an idle worker's death or chatter shows.</summary>
    private Task<int> _nextBytes;

    public Frames(Pipe pipe)
    {
        _pipe = pipe;
        _nextBytes = pipe.ReadAsync(_header, least: 1);
    }

    /// <summary>Whether the worker has neither written nor ended since its last frame.</summary>
    public bool IsQuiet => !_nextBytes.IsCompleted;

    /// <summary>A frame, less its payload.</summary>
    public static byte[] Start(byte[] json, int payloadBytes) =>
        [.. Encoding.ASCII.GetBytes($"OCR1 {json.Length:D9} {payloadBytes:D9}\n"), .. json];

    /// <summary>The next frame, or null if the pipe ends first.</summary>
    public async Task<RawReply?> ReadAsync(long maxJsonBytes, long maxPayloadBytes)
    {
        for (int have = 0; have < _header.Length;)
        {
            var reading = have == 0 ? _nextBytes : _pipe.ReadAsync(_header.AsMemory(have), least: 1);
            int read = await reading.ConfigureAwait(false);
            if (read == 0)
            {
                return null;
            }
            for (int end = have + read; have < end; have++)
            {
                var (got, expected) = ((char)_header[have], Pattern[have]);
                bool fits = expected == '0' ? char.IsAsciiDigit(got) : got == expected;
                ViolationException.Unless(fits, "it does not start with a frame header");
            }
        }
        var (jsonBytes, payloadBytes) = (int.Parse(_header.AsSpan(5, 9)), int.Parse(_header.AsSpan(15, 9)));
        ViolationException.Unless(
            jsonBytes <= maxJsonBytes && payloadBytes <= maxPayloadBytes, "it is longer than allowed");
        if (await ReadPartAsync(jsonBytes).ConfigureAwait(false) is not { } json
            || await ReadPartAsync(payloadBytes).ConfigureAwait(false) is not { } payload)
        {
            return null;
        }
        _nextBytes = _pipe.ReadAsync(_header, least: 1);
        return new RawReply(json, payload);
    }

    private async Task<byte[]?> ReadPartAsync(int length)
    {
        // Left unwritten, so that memory in use follows the bytes that arrive and not the length that was claimed.
        byte[] part = GC.AllocateUninitializedArray<byte>(length);
        return await _pipe.ReadAsync(part, length).ConfigureAwait(false) == length ? part : null;
    }
}
