// Starts a worker on Windows so that it opens no console and outlives Node long enough to clean up.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * Only a detached worker stays out of Node's job, which would kill it before it had removed the spooled image.
 * But a detached process has no console to hand down, so the Python that a launcher starts would open its own.
 * A virtual environment's python.exe is such a launcher. It is bypassed here as `multiprocessing` does it.
 * @param {string} python
 * @returns {{program: string, environment: Record<string, string>, detached: boolean}}
 */
export function withoutLauncher(python) {
  const settings = join(dirname(python), "..", "pyvenv.cfg");
  const home = existsSync(settings) ? /^home\s*=\s*(.*\S)/m.exec(readFileSync(settings, "utf8"))?.[1] : undefined;
  const real = home ? join(home, "python.exe") : python;
  // Any other launcher, such as py.exe, must share Node's hidden console.
  if (!existsSync(real) || !existsSync(join(dirname(real), "python3.dll"))) {
    return { program: python, environment: {}, detached: false };
  }
  return { program: real, environment: home ? { __PYVENV_LAUNCHER__: python } : {}, detached: true };
}
