// Finds the Python and the script that make a worker.
import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";

import { hostError } from "./errors.js";

const SCRIPT = "ocr_worker.py";
const EXE = process.platform === "win32" ? ".exe" : "";
const PRINT_SCRIPT = `import importlib.metadata as m
print(*(f.locate() for f in m.files("pipeocr") if f.name == "${SCRIPT}"))`;
const ASK_MS = 30_000;

/**
 * @param {string | undefined} python
 * @param {string | undefined} script
 */
export function locateWorker(python, script) {
  python ??= process.env.PIPEOCR_PYTHON || undefined;
  python = python === undefined ? pythonOfCommand() : program(python);
  if (python === undefined) {
    throw notFound("the worker's Python was not found: put `pipeocr` on the path, or set PIPEOCR_PYTHON or `python`");
  }
  script = script === undefined ? scriptOf(python) : firstFile([resolve(script)]);
  if (script === undefined) {
    throw notFound(`${SCRIPT} was not found: install pipeocr for the worker's Python, or set \`script\``);
  }
  return { python, script };
}

function pythonOfCommand() {
  const link = program("pipeocr");
  if (link === undefined) return undefined;
  const command = realpathSync(link);
  const folder = dirname(command);
  // pipx and uv put the command outside its environment. Its `#!` line, which an .exe embeds too, says where.
  const named = /#!"?((?:\/|[A-Za-z]:\\|\\\\)[^"\0\r\n]*[/\\]python[\w.]*)"?\r?\n/.exec(readFileSync(command, "utf8"));
  const beside = [`python${EXE}`, `python3${EXE}`, `../python${EXE}`].map((name) => join(folder, name));
  return firstFile([...(named ? [named[1]] : []), ...beside]);
}

/** @param {string} python */
function scriptOf(python) {
  const folder = dirname(python);
  // What pyenv and asdf keep in `shims` under the script's name is a shell script.
  const beside = basename(folder) === "shims" ? [] : [join(folder, SCRIPT), join(folder, "Scripts", SCRIPT)];
  return firstFile(beside) ?? askForScript(python);
}

/** @param {string} python */
function askForScript(python) {
  const { stdout } = spawnSync(python, ["-B", "-P", "-X", "utf8", "-c", PRINT_SCRIPT], {
    encoding: "utf8",
    timeout: ASK_MS,
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  return firstFile([stdout?.trim() ?? ""]);
}

/**
 * A path, or a name on the path. Links stay as they are: a virtual environment's Python is one.
 * @param {string} name
 */
function program(name) {
  const folders = basename(name) === name ? (process.env.PATH ?? "").split(delimiter).filter(Boolean) : ["."];
  const paths = folders.map((folder) => resolve(folder.replaceAll('"', ""), name));
  return firstFile(paths.flatMap((path) => [path + EXE, path]));
}

/** @param {string[]} paths */
function firstFile(paths) {
  return paths.find((path) => {
    try {
      return statSync(path).isFile();
    } catch {
      return false;
    }
  });
}

/** @param {string} message */
function notFound(message) {
  return hostError("worker_start_failed", message);
}
