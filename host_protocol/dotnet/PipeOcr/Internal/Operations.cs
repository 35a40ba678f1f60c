using System.Text.Json;
using System.Text.Json.Serialization.Metadata;

namespace PipeOcr.Internal;

/// <summary>A reply that breaks the protocol. The message says how, and quotes none of it.</summary>
internal sealed class ViolationException(string message) : Exception(message)
{
    public static void Unless(bool condition, string message)
    {
        if (!condition)
        {
            throw new ViolationException(message);
        }
    }
}

/// <summary>One of the protocol's operations: its name, and how to read and check its reply.</summary>
/// <param name="Name">The request's <c>op</c>.</param>
/// <param name="Shape">A function, so that this work is done while the worker starts.</param>
/// <param name="Accept">Checks a result, and returns what the caller gets.</param>
internal sealed record Operation<T>(
    string Name, Func<JsonTypeInfo<Reply<T>>> Shape, Func<T, RawReply, Request, CallLimits, T> Accept)
{
    public Reply<T> Parse(RawReply frame, Request request, CallLimits inForce)
    {
        Reply<T>? reply;
        try
        {
            reply = JsonSerializer.Deserialize(frame.Json, Shape());
        }
        catch (JsonException)
        {
            reply = null; // The parser's own message may quote the reply, and so the text.
        }
        ViolationException.Unless(
            reply is { Ok: true, Result: not null, Error: null }
                or { Ok: false, Result: null, Error: { Code: not null, Stage: not null, Message: not null } },
            "it is not a result or an error in JSON");
        // A worker that could not parse the request cannot echo its id.
        ViolationException.Unless(
            reply!.Id == request.Id || reply is { Ok: false, Id: null }, "it answers another request");
        if (!reply.Ok)
        {
            return reply;
        }
        ViolationException.Unless(
            frame.Json.Length <= inForce.Of(l => l.MaxOutputBytes), "it is past max_output_bytes");
        return reply with { Result = Accept(reply.Result!, frame, request, inForce) };
    }
}

// System.Text.Json lets a null into any property, so each check looks for those too.
internal static class Operations
{
    public static readonly Operation<OcrResult> Read = new(
        "read",
        () => Wire.Default.ReplyOcrResult,
        (page, _, request, inForce) => PageCheck.Accept(page, request, inForce));

    public static readonly Operation<OcrInspection> Inspect = new(
        "inspect",
        () => Wire.Default.ReplyOcrInspection,
        (file, _, _, _) => Whole(file, file is { Format: not null, PageCount: > 0 }));

    public static readonly Operation<OcrExported> Export = new(
        "export",
        () => Wire.Default.ReplyOcrExported,
        (file, frame, _, _) =>
            Whole(file with { Data = frame.Payload }, file is { Format: not null, MediaType: not null }));

    public static readonly Operation<OcrInfo> Info = new(
        "info", () => Wire.Default.ReplyOcrInfo, (info, _, _, _) => Whole(info, IsWhole(info)));

    private static T Whole<T>(T result, bool whole) =>
        whole ? result : throw new ViolationException("a field is missing or out of range");

    private static bool IsWhole(OcrInfo info) =>
        info is { Version: not null, Libraries: not null, Bundle: not null, Limits: not null }
        && IsWhole(info.Detector) && IsWhole(info.Recogniser)
        && info.Languages.Concat(info.Libraries.Values).All(text => text is not null);

    private static bool IsWhole(OcrModelInfo model) =>
        model is { Sha256: not null, Precision: not null, RequestedProvider: not null, Provider: not null };
}
