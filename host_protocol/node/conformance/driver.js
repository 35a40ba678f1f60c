// The Node host's conformance driver. The contract is in host_protocol/conformance/README.md.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";

import { find, OcrError, Pool, Processor } from "pipeocr";

const CHUNK_BYTES = 65_536;
const pools = new Map();
const controllers = new Map();

class CallerError extends Error {}

const NORMALISERS = {
  reverse: (image) => Uint8Array.from(image).reverse(),
  fail() {
    throw new CallerError();
  },
  async *endless() {
    while (true) yield new Uint8Array(CHUNK_BYTES);
  },
};

function sourceOf({ kind, path, skip = 0 }) {
  if (kind === "path") return path;
  if (kind === "stalled") return new Readable({ read() {} });
  const bytes = readFileSync(path);
  if (kind !== "stream") return bytes;
  let position = skip;
  // By default a stream destroys itself at its end, which would hide whether the host had.
  return new Readable({
    autoDestroy: false,
    read() {
      this.push(position < bytes.length ? bytes.subarray(position, (position += CHUNK_BYTES)) : null);
    },
  });
}

function configOf({ temporary_parent, max_intermediate_bytes, max_stderr_characters, ...config }) {
  return {
    ...config,
    temporaryParent: temporary_parent,
    maxIntermediateBytes: max_intermediate_bytes,
    maxStderrCharacters: max_stderr_characters,
  };
}

async function perform(command, source, signal) {
  const { config, workers, queue, options, limits } = command;
  if (command.do === "cancel") return controllers.get(command.call)?.abort();
  if (command.do === "find") return find(command.results[0], command.text ?? new RegExp(command.pattern));
  if (command.do === "open") {
    return void pools.set(
      command.pool,
      new Pool({ ...configOf(config), workers, queue, idleTimeoutMs: command.idle_ms, freshWorkers: command.fresh }),
    );
  }
  const host = config ? new Processor(configOf(config)) : pools.get(command.pool);
  const image = { ...command.image, pixels: command.source?.pixels };
  const settings = { limits, signal, image, normaliser: NORMALISERS[command.normaliser] };
  switch (command.do) {
    case "warm":
    case "info":
    case "close":
      return host[command.do]({ limits, signal });
    case "read":
    case "inspect":
      return host[command.do](source, { ...settings, ...options });
    case "export": {
      const { format, results, break_signatures } = command;
      const file = await host.export(format, results, { ...settings, source, break_signatures });
      return { ...file, data: file.data.toString("base64") };
    }
    case "convert": {
      const { format, break_signatures } = command;
      const file = await host.convert(source, format, { ...settings, ...options, break_signatures });
      return { ...file, data: file.data.toString("base64") };
    }
    case "pages": {
      const pages = [];
      for await (const page of host.pages(source, { ...settings, ...options })) {
        if (pages.push(page) === command.take) break;
      }
      return pages;
    }
  }
}

function codeOf(error) {
  if (error instanceof OcrError) return error.code;
  if (error instanceof CallerError) return "caller_error";
  if (error instanceof TypeError || error instanceof RangeError) return "bad_argument";
  if (error.name === "AbortError") return "cancelled";
  return error.syscall ? "io_error" : "unexpected";
}

function described(error) {
  const errors = error.errors?.map(described);
  return { ...error, code: codeOf(error), message: error.message, errors };
}

async function answer(command) {
  const source = command.source && sourceOf(command.source);
  const controller = new AbortController();
  controllers.set(command.id, controller);
  const started = performance.now();
  const outcome = await perform(command, source, controller.signal).then(
    (result) => ({ ok: true, result }),
    (error) => ({ ok: false, error: described(error) }),
  );
  const ms = performance.now() - started;
  controllers.delete(command.id);
  const open = source instanceof Readable ? !source.destroyed : undefined;
  console.log(JSON.stringify({ id: command.id, ms, stream_open: open, ...outcome }));
}

createInterface({ input: process.stdin })
  .on("line", (line) => answer(JSON.parse(line)))
  .on("close", () => process.exit());
