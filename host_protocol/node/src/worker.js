/** @import { Failure, ImageSettings, Limits } from "../types/index.js" */
/** @import { Launch } from "./config.js" */
/** @import { Deadline } from "./deadline.js" */
/** @import { Socket } from "node:net" */
import { execFile, spawn } from "node:child_process";
import { join } from "node:path";

import { within } from "./deadline.js";
import { checkBudget, finish, hostError, OcrError } from "./errors.js";
import { FrameReader, header, LONGEST_PART, Violation } from "./frames.js";
import { parseReply } from "./replies.js";

const WINDOWS = process.platform === "win32";
/** After the deadline: time for the worker to notice it, answer, and so stay warm. */
const ANSWER_GRACE_MS = 500;
/** Time for a worker to leave by itself once its input has ended. */
const EXIT_GRACE_MS = 1000;
/** Time for the system to take down a killed process. */
const KILL_WAIT_MS = 5000;
/** A stray descendant can hold the pipes open for ever. */
const DRAIN_MS = 500;
/** An error must get through, however low max_output_bytes is. */
const ERROR_BYTES = 65_536;

export const NO_PAYLOAD = new Uint8Array();

/** @typedef {{op: string, image?: ImageSettings, limits: Limits}} Request */
/** @typedef {{json: Buffer, payload: Buffer}} RawReply */

/** One child process. It answers one request at a time. */
export class Worker {
  /** False once it has ended, is being stopped, or is out of step with its requests. */
  usable = true;
  /** True once it has answered with its models loaded. */
  verified = false;

  #child;
  #exited;
  #drained;
  #running = true;
  #stderr = "";
  #maxStderrCharacters;
  #lastId = 0;
  /** @type {{reader: FrameReader, resolve(frame?: RawReply): void, reject(error: unknown): void} | undefined} */
  #awaited;
  /** @type {Promise<void> | undefined} */
  #killing;

  /**
   * @param {Launch} launch
   * @param {string[]} flags
   */
  static async start(launch, flags) {
    try {
      const child = spawn(launch.python, [...launch.args, ...flags], {
        env: { ...process.env, ...launch.environment },
        detached: launch.detached,
        windowsHide: true,
      });
      await new Promise((resolve, reject) => child.once("spawn", resolve).on("error", reject));
      return new Worker(child, launch.maxStderrCharacters);
    } catch (error) {
      throw hostError("worker_start_failed", `Python could not be started (${Object(error).code})`);
    }
  }

  /**
   * @param {import("node:child_process").ChildProcessWithoutNullStreams} child
   * @param {number} maxStderrCharacters
   */
  constructor(child, maxStderrCharacters) {
    this.#child = child;
    this.#maxStderrCharacters = maxStderrCharacters;
    // A failed write is not the news: the reply, or the lack of one, is.
    for (const pipe of child.stdio) pipe?.on("error", () => {});
    child.stdout.on("data", (chunk) => this.#onOutput(chunk)).once("close", () => this.#onEnd());
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.#stderr += text;
      if (this.#stderr.length > 2 * maxStderrCharacters) this.#stderr = this.#stderr.slice(-maxStderrCharacters);
    });
    this.#drained = new Promise((resolve) => child.once("close", resolve));
    this.#exited = new Promise((resolve) => child.once("exit", resolve)).then(() => {
      // Now, while the group's number cannot yet belong to anyone else.
      if (!WINDOWS) this.#killGroup();
      this.usable = this.#running = false;
      within(this.#drained, DRAIN_MS).then(() => this.#onEnd());
    });
  }

  /**
   * Sends a request and checks its reply. Any failure but the worker's own error reply kills it.
   * @param {Request} request
   * @param {Uint8Array} payload
   * @param {Required<Limits>} limits
   * @param {Deadline} deadline
   */
  async exchange(request, payload, limits, deadline) {
    const sent = { id: ++this.#lastId, ...request, limits: { ...request.limits, timeout_ms: deadline.check() } };
    const json = Buffer.from(JSON.stringify(sent));
    checkBudget("the request", json.length, {
      limit: "max_request_bytes",
      allowed: Math.min(limits.max_request_bytes, LONGEST_PART),
    });
    const caps = {
      json: Math.max(limits.max_output_bytes, ERROR_BYTES),
      payload: request.op === "export" ? limits.max_export_bytes : 0,
    };
    let frame, reply;
    try {
      frame = await deadline.race(this.#send(json, payload, new FrameReader(caps)), ANSWER_GRACE_MS);
      if (frame === undefined) throw await this.#explainEnd();
      reply = parseReply(frame.json, sent, limits);
    } catch (error) {
      const failure =
        error instanceof Violation
          ? this.#error("protocol_violation", `the worker's reply is invalid: ${error.message}`)
          : error;
      await finish([failure], () => this.kill());
      throw failure;
    }
    this.verified ||= reply.ok || !failedToLoad(reply.error);
    // One that answered without reading all of its request is out of step.
    if ((!reply.ok && isLastReply(reply.error)) || this.#child.stdin.writableLength > 0) this.usable = false;
    if (!reply.ok) throw new OcrError(reply.error);
    return { result: reply.result, payload: frame.payload };
  }

  /**
   * Whether this worker keeps Node running.
   * @param {boolean} held
   */
  hold(held) {
    const pipes = /** @type {Socket[]} */ (/** @type {unknown} */ (this.#child.stdio));
    for (const handle of [this.#child, ...pipes]) held ? handle.ref() : handle.unref();
  }

  /** Ends its input, waits briefly, and kills whatever is left. */
  async stop() {
    this.usable = false;
    this.hold(true);
    this.#child.stdin.end();
    await within(this.#exited, EXIT_GRACE_MS);
    await this.kill();
  }

  kill() {
    this.usable = false;
    return (this.#killing ??= this.#killAndJoin());
  }

  async #killAndJoin() {
    if (this.#running) await (WINDOWS ? this.#killWindowsTree() : this.#killGroup());
    await within(this.#exited, KILL_WAIT_MS);
    await within(this.#drained, DRAIN_MS);
    for (const pipe of this.#child.stdio) pipe?.destroy();
    if (this.#running) throw hostError("internal_error", "the worker did not end when it was killed");
  }

  #killGroup() {
    try {
      process.kill(-Number(this.#child.pid), "SIGKILL");
    } catch {
      // The group is empty already.
    }
  }

  /** The program may only be a launcher for the real Python, so killing it alone may not be enough. */
  async #killWindowsTree() {
    const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    const settings = { windowsHide: true, timeout: KILL_WAIT_MS };
    await new Promise((resolve) =>
      execFile(taskkill, ["/F", "/T", "/PID", String(this.#child.pid)], settings, resolve),
    );
    this.#child.kill("SIGKILL");
  }

  /**
   * @param {Buffer} json
   * @param {Uint8Array} payload
   * @param {FrameReader} reader
   * @returns {Promise<RawReply | undefined>} the reply, or nothing if the output ends first
   */
  #send(json, payload, reader) {
    const { stdin, stdout } = this.#child;
    stdin.cork();
    for (const part of [header(json.length, payload.length), json, payload]) stdin.write(part);
    stdin.uncork();
    return new Promise((resolve, reject) => {
      this.#awaited = { reader, resolve, reject };
      if (stdout.closed) this.#onEnd();
    });
  }

  /** @param {Buffer} chunk */
  #onOutput(chunk) {
    const awaited = this.#awaited;
    if (awaited === undefined) {
      // Output that nobody asked for. Whoever stops this worker next hears if the kill failed.
      this.kill().catch(() => {});
      return;
    }
    try {
      const frame = awaited.reader.push(chunk);
      if (frame === undefined) return;
      awaited.resolve(frame);
    } catch (error) {
      awaited.reject(error);
    }
    this.#awaited = undefined;
  }

  #onEnd() {
    this.usable = false;
    this.#awaited?.resolve();
  }

  async #explainEnd() {
    await within(this.#drained, EXIT_GRACE_MS);
    const { exitCode, signalCode } = this.#child;
    const how = signalCode ?? (exitCode === null ? "closed its output" : `exit code ${exitCode}`);
    const hint = this.verified || signalCode ? "" : "; `pipeocr doctor` checks the installation";
    return this.#error("worker_crashed", `the worker ended without replying (${how})${hint}`);
  }

  /**
   * @param {string} code
   * @param {string} message
   */
  #error(code, message) {
    return hostError(code, message, this.#stderr.slice(-this.#maxStderrCharacters));
  }
}

/** @param {Failure} failure */
export function failedToLoad({ stage, code }) {
  return stage === "load" && code !== "deadline_exceeded" && code !== "cancelled";
}

/**
 * A worker exits after it fails to load, and after refusing a frame whose bytes it has not read.
 * @param {Failure} failure
 */
function isLastReply(failure) {
  return failedToLoad(failure) || (failure.stage === "request" && failure.code === "resource_limit_exceeded");
}
