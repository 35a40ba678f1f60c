using System.Diagnostics;
using System.Text;

namespace PipeOcr.Internal;

/// <summary>A configuration that has been checked, and the command line that it makes.</summary>
internal sealed class Setup
{
    private readonly string _python;
    private readonly List<string> _arguments;
    private readonly KeyValuePair<string, string>[] _environment;

    public Setup(OcrConfig config)
    {
        Validate(config);
        Config = config;
        TemporaryParent = Path.GetFullPath(config.TemporaryParent ?? Path.GetTempPath());
        (_python, string script) = Locator.Find(config.Python, config.Script);
        _environment = config.Environment?.ToArray() ?? [];
        _arguments = ["-B", script];
        Add("bundle", config.Bundle);
        Add("models", config.Models is null ? null : Path.GetFullPath(config.Models));
        Add("threads", config.Threads);
        Add("precision", config.Precision);
        Add("provider", config.Provider);
        foreach (var (flag, value) in config.Limits.Numbers())
        {
            Add(flag, value);
        }
        Add("formats", config.Limits.Formats is { } formats ? string.Join(',', formats) : null);
        Add("warm-up", config is OcrPoolConfig { FreshWorkers: true } ? "page" : null);
        Add("host-pid", Environment.ProcessId);
    }

    public OcrConfig Config { get; }

    public string TemporaryParent { get; }

    /// <param name="folder">For the worker to remove if this process dies.</param>
    public ProcessStartInfo Command(string folder)
    {
        var command = new ProcessStartInfo(_python, [.. _arguments, "--host-folder", folder])
        {
            CreateNoWindow = true,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
            StandardInputEncoding = new UTF8Encoding(encoderShouldEmitUTF8Identifier: false),
        };
        foreach (var (name, value) in _environment)
        {
            command.Environment[name] = value;
        }
        return command;
    }

    private static void Validate(OcrConfig config)
    {
        ArgumentNullException.ThrowIfNull(config.Limits);
        config.Limits.Validate();
        ArgumentOutOfRangeException.ThrowIfLessThan(config.Threads ?? 1, 1, nameof(config.Threads));
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(config.MaxIntermediateBytes);
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(config.MaxStderrCharacters);
        ArgumentException.ThrowIfNullOrWhiteSpace(config.Bundle ?? "default", nameof(config.Bundle));
        ArgumentException.ThrowIfNullOrWhiteSpace(config.Provider ?? "default", nameof(config.Provider));
        if (config.Precision is not (null or "int8" or "fp32"))
        {
            throw new ArgumentException("Precision must be int8 or fp32.", nameof(config));
        }
    }

    private void Add(string flag, object? value)
    {
        if (value is not null)
        {
            _arguments.AddRange([$"--{flag}", $"{value}"]);
        }
    }
}
