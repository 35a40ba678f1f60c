using System.ComponentModel;
using System.Diagnostics;
using System.Text;
using System.Text.RegularExpressions;

namespace PipeOcr.Internal;

/// <summary>Finds the Python and the script that make a worker.</summary>
internal static partial class Locator
{
    private const string Script = "ocr_worker.py";
    private const string PrintScript =
        $"import importlib.metadata as m; print(*(f.locate() for f in m.files('pipeocr') if f.name == '{Script}'))";

    private static readonly string Exe = OperatingSystem.IsWindows() ? ".exe" : "";
    private static readonly TimeSpan AskingTime = TimeSpan.FromSeconds(30);

    public static (string Python, string Script) Find(string? python, string? script)
    {
        python ??= Environment.GetEnvironmentVariable("PIPEOCR_PYTHON") is { Length: > 0 } named ? named : null;
        python = (python is null ? PythonOfCommand() : Program(python)) ?? throw NotFound(
            "the worker's Python was not found: put `pipeocr` on the path, or set PIPEOCR_PYTHON or OcrConfig.Python");
        script = (script is null ? ScriptOf(python) : FirstFile(script)) ?? throw NotFound(
            $"{Script} was not found: install pipeocr for the worker's Python, or set OcrConfig.Script");
        return (python, script);
    }

    private static string? PythonOfCommand()
    {
        if (Program("pipeocr") is not { } link)
        {
            return null;
        }
        string command = File.ResolveLinkTarget(link, returnFinalTarget: true)?.FullName ?? link;
        string? folder = Path.GetDirectoryName(command);
        // pipx and uv put the command outside its environment. Its #! line, which an .exe embeds too, says where.
        string named = File.Exists(command) ? Shebang().Match(File.ReadAllText(command)).Groups[1].Value : "";
        string[] beside = ["python", "python3", Path.Join("..", "python")];
        return FirstFile([named, .. beside.Select(name => Path.Join(folder, name + Exe))]);
    }

    private static string? ScriptOf(string python)
    {
        string? folder = Path.GetDirectoryName(python);
        // What pyenv and asdf keep in `shims` under the script's name is a shell script.
        string? beside = Path.GetFileName(folder) == "shims"
            ? null
            : FirstFile(Path.Join(folder, Script), Path.Join(folder, "Scripts", Script));
        return beside ?? AskForScript(python);
    }

    private static string? AskForScript(string python)
    {
        try
        {
            string[] arguments = ["-B", "-P", "-X", "utf8", "-c", PrintScript];
            using var process = Process.Start(new ProcessStartInfo(python, arguments)
            {
                CreateNoWindow = true,
                RedirectStandardOutput = true,
                RedirectStandardError = true,
                StandardOutputEncoding = Encoding.UTF8,
            })!;
            var answer = process.StandardOutput.ReadLineAsync();
            bool answered = answer.Wait(AskingTime);
            process.Kill(entireProcessTree: !answered);
            return answered ? FirstFile(answer.Result ?? "") : null;
        }
        catch (Win32Exception)
        {
            return null;
        }
    }

    /// <summary>A path, or a name on the path. Links stay as they are: a virtual environment's Python is one.</summary>
    private static string? Program(string name)
    {
        string[] folders = (Environment.GetEnvironmentVariable("PATH") ?? "")
            .Split(Path.PathSeparator, StringSplitOptions.RemoveEmptyEntries);
        var paths = Path.GetFileName(name) == name ? folders.Select(f => Path.Join(f.Trim('"'), name)) : [name];
        return FirstFile([.. paths.SelectMany(path => new[] { path + Exe, path })]);
    }

    private static string? FirstFile(params string[] paths) =>
        paths.Where(File.Exists).Select(Path.GetFullPath).FirstOrDefault();

    private static OcrException NotFound(string message) => OcrException.Host("worker_start_failed", message);

    [GeneratedRegex("""#!"?((?:/|[A-Za-z]:\\|\\\\)[^"\0\r\n]*[/\\]python[\w.]*)"?\r?\n""")]
    private static partial Regex Shebang();
}
