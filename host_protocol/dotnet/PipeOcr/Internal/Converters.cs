using System.Collections.Immutable;
using System.Drawing;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace PipeOcr.Internal;

internal sealed class NameConverter<T>() : JsonStringEnumConverter<T>(JsonNamingPolicy.SnakeCaseLower)
    where T : struct, Enum;

internal sealed class RotateConverter : JsonConverter<OcrRotate>
{
    public override OcrRotate Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
        reader.TokenType == JsonTokenType.Number
            ? (OcrRotate)reader.GetInt32()
            : Enum.Parse<OcrRotate>(reader.GetString()!, ignoreCase: true);

    public override void Write(Utf8JsonWriter writer, OcrRotate value, JsonSerializerOptions options)
    {
        if (value is OcrRotate.Auto or OcrRotate.None)
        {
            writer.WriteStringValue(value.ToString().ToLowerInvariant());
        }
        else
        {
            writer.WriteNumberValue((int)value);
        }
    }
}

internal sealed class MillisecondsConverter : JsonConverter<TimeSpan>
{
    public static long Of(TimeSpan time) => (long)Math.Ceiling(time.TotalMilliseconds);

    public override TimeSpan Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
        TimeSpan.FromMilliseconds(reader.GetInt64());

    public override void Write(Utf8JsonWriter writer, TimeSpan value, JsonSerializerOptions options) =>
        writer.WriteNumberValue(Of(value));
}

internal sealed class QuadConverter : JsonConverter<OcrQuad>
{
    public override OcrQuad Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options)
    {
        var quad = new OcrQuad(Corner(ref reader), Corner(ref reader), Corner(ref reader), Corner(ref reader));
        Pair.Next(ref reader, JsonTokenType.EndArray);
        return quad;
    }

    public override void Write(Utf8JsonWriter writer, OcrQuad value, JsonSerializerOptions options)
    {
        writer.WriteStartArray();
        foreach (var corner in value.Corners)
        {
            Pair.Write(writer, corner.X, corner.Y);
        }
        writer.WriteEndArray();
    }

    private static Point Corner(ref Utf8JsonReader reader)
    {
        Pair.Next(ref reader, JsonTokenType.StartArray);
        var (x, y) = Pair.Read(ref reader);
        return (int)x == x && (int)y == y ? new Point((int)x, (int)y) : throw new JsonException();
    }
}

internal sealed class PolygonConverter : JsonConverter<OcrPolygon>
{
    public override OcrPolygon Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options)
    {
        var corners = ImmutableArray.CreateBuilder<PointF>();
        while (reader.Read() && reader.TokenType != JsonTokenType.EndArray)
        {
            var (x, y) = Pair.Read(ref reader);
            corners.Add(new PointF((float)x, (float)y));
        }
        return new OcrPolygon(corners.ToImmutable());
    }

    public override void Write(Utf8JsonWriter writer, OcrPolygon value, JsonSerializerOptions options)
    {
        writer.WriteStartArray();
        foreach (var corner in value.Corners.AsSpan())
        {
            Pair.Write(writer, corner.X, corner.Y);
        }
        writer.WriteEndArray();
    }
}

internal sealed class ResolutionConverter : JsonConverter<OcrResolution>
{
    public override OcrResolution Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options)
    {
        var (x, y) = Pair.Read(ref reader);
        return new OcrResolution(x, y);
    }

    public override void Write(Utf8JsonWriter writer, OcrResolution value, JsonSerializerOptions options) =>
        Pair.Write(writer, value.X, value.Y);
}

/// <summary><c>[x, y]</c>, of which the protocol's geometry is made.</summary>
file static class Pair
{
    public static (double X, double Y) Read(ref Utf8JsonReader reader)
    {
        if (reader.TokenType != JsonTokenType.StartArray)
        {
            throw new JsonException();
        }
        var pair = (Number(ref reader), Number(ref reader));
        Next(ref reader, JsonTokenType.EndArray);
        return pair;
    }

    public static void Write(Utf8JsonWriter writer, double x, double y)
    {
        writer.WriteStartArray();
        writer.WriteNumberValue(x);
        writer.WriteNumberValue(y);
        writer.WriteEndArray();
    }

    public static void Next(ref Utf8JsonReader reader, JsonTokenType expected)
    {
        if (!reader.Read() || reader.TokenType != expected)
        {
            throw new JsonException();
        }
    }

    private static double Number(ref Utf8JsonReader reader)
    {
        Next(ref reader, JsonTokenType.Number);
        return reader.TryGetDouble(out double number) && double.IsFinite(number) ? number : throw new JsonException();
    }
}
