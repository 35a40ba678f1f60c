// Checks a configuration and turns it into a worker's command line.
/** @import { Config, Limits } from "../types/index.js" */
import { readFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { resolve } from "node:path";

import { locateWorker } from "./locate.js";
import { withoutLauncher } from "./windows.js";

const MIB = 2 ** 20;

/** @type {Required<Limits>} */
export const DEFAULT_LIMITS = {
  max_request_bytes: 256 * MIB,
  max_input_bytes: 512 * MIB,
  max_side: 65_535,
  max_pixels: 120_000_000,
  max_regions: 20_000,
  max_line_width: 100_000,
  max_text_units: 1_000_000,
  max_output_bytes: 32 * MIB,
  max_export_bytes: 900 * MIB,
  max_temporary_bytes: 1536 * MIB,
  timeout_ms: 120_000,
  formats: ["png", "jpeg", "tiff", "webp", "bmp", "gif", "pdf", "avif", "heic", "jpeg2000"],
};

/** @typedef {ReturnType<typeof launchSettings>} Launch */

/** @param {Config} config */
export function launchSettings({
  python,
  script,
  bundle,
  models,
  threads,
  precision,
  provider,
  limits = {},
  environment = {},
  temporaryParent = tmpdir(),
  maxIntermediateBytes = 512 * MIB,
  maxStderrCharacters = 262_144,
  ...unknown
}) {
  refuse(Object.keys(unknown), "setting");
  checkCounts({ threads, maxIntermediateBytes, maxStderrCharacters }, 1);
  if (precision !== undefined && !["int8", "fp32"].includes(precision)) {
    throw new RangeError("precision must be int8 or fp32");
  }
  const given = checkedLimits(limits);
  const flags = Object.entries({ bundle, models: models && resolve(models), threads, precision, provider, ...given })
    .filter(([, value]) => value !== undefined)
    .flatMap(([name, value]) => [`--${name.replaceAll("_", "-")}`, String(value)]);
  const found = locateWorker(python, script);
  // Elsewhere, a detached worker leads a process group, which can be killed whole.
  const start =
    process.platform === "win32"
      ? withoutLauncher(found.python)
      : { program: found.python, environment: {}, detached: true };
  return {
    python: start.program,
    detached: start.detached,
    args: ["-B", found.script, ...flags, "--host-pid", String(process.pid)],
    limits: { ...DEFAULT_LIMITS, ...given },
    environment: { ...environment, ...start.environment },
    temporaryParent: resolve(temporaryParent),
    maxIntermediateBytes,
    maxStderrCharacters,
  };
}

/**
 * The limits that are set, once each is known and in range.
 * @param {Limits} limits
 * @returns {Limits}
 */
export function checkedLimits(limits) {
  const { formats, ...counts } = limits;
  refuse(
    Object.keys(counts).filter((name) => !(name in DEFAULT_LIMITS)),
    "limit",
  );
  refuse(
    [...(formats ?? [])].filter((format) => !DEFAULT_LIMITS.formats.includes(format)),
    "format",
  );
  checkCounts(counts, 1);
  return Object.fromEntries(Object.entries(limits).filter(([, value]) => value !== undefined));
}

/**
 * The stricter of each pair of numbers. Only the worker tells formats apart.
 * @param {Required<Limits>} limits
 * @param {Limits} others
 * @returns {Required<Limits>}
 */
export function lowered(limits, { formats, ...others }) {
  const lower = Object.entries(others).filter(([name, value]) => value < Reflect.get(limits, name));
  return { ...limits, ...Object.fromEntries(lower) };
}

/**
 * @param {Record<string, number | undefined>} counts
 * @param {number} least
 */
export function checkCounts(counts, least) {
  for (const [name, value] of Object.entries(counts)) {
    if (value !== undefined && !(Number.isSafeInteger(value) && value >= least)) {
      throw new RangeError(`${name} must be a whole number, ${least} or more`);
    }
  }
}

/**
 * @param {string[]} names
 * @param {string} kind
 */
export function refuse(names, kind) {
  if (names.length) throw new TypeError(`unknown ${kind}: ${names.join(", ")}`);
}

/** Node 20 counts the cores that this process may run on, but not a container's quota. */
export function usableCores() {
  try {
    const [quota, period] = readFileSync("/sys/fs/cgroup/cpu.max", "utf8").split(" ").map(Number);
    return Math.min(availableParallelism(), Math.ceil(quota / period) || Infinity);
  } catch {
    return availableParallelism();
  }
}
