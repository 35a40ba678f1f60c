/// <reference lib="esnext.disposable" />
import type {
  Converted, Exported, ExportFormat, Failure, ImageSettings, Info, Inspection, Limits, Match, Options, Result,
} from "./messages.js";

export type * from "./messages.js";

/** Bytes, or a stream of them. A stream is read from where it is, and is never destroyed. */
export type Bytes = ArrayBufferView | ArrayBuffer | Blob | AsyncIterable<Uint8Array>;
/** A path, a `file:` URL, or the image's bytes. */
export type Source = string | URL | Bytes;
/** The caller's own decoder: takes the encoded image and gives an upright PNG. */
export type Normaliser = (image: Uint8Array, signal: AbortSignal) => Bytes | Promise<Bytes>;

export interface Config {
  /** By default `$PIPEOCR_PYTHON`, else the Python of the `pipeocr` command on the path. */
  python?: string;
  /** `ocr_worker.py`; by default the one installed for that Python. */
  script?: string;
  bundle?: string;
  /** The folder of installed bundles. */
  models?: string;
  /** For each worker. */
  threads?: number;
  precision?: "int8" | "fp32";
  provider?: string;
  limits?: Limits;
  /** Added to this process's environment. */
  environment?: Record<string, string>;
  /** Where to make the private folder for spooled images; by default `os.tmpdir()`. */
  temporaryParent?: string;
  /** The budget for a normaliser's PNG. */
  maxIntermediateBytes?: number;
  /** How much of the end of a worker's stderr to keep. */
  maxStderrCharacters?: number;
}

export interface PoolConfig extends Config {
  /** `workers` and `threads` are lowered until their product fits the cores. */
  workers?: number;
  /** How many calls may wait for a worker: 64 by default. One more fails with `busy`. */
  queue?: number;
  /** Stop a worker after it has been idle for this long. By default it is kept. */
  idleTimeoutMs?: number;
  /** Give each worker one request, and start the next ahead of need. */
  freshWorkers?: boolean;
}

export interface CallSettings {
  limits?: Limits;
  /** Aborting kills the worker, and the call rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface SourceSettings extends CallSettings {
  image?: ImageSettings;
  normaliser?: Normaliser;
}

export interface ReadSettings extends SourceSettings, Options {}

export interface PagesSettings extends ReadSettings {
  /** Which pages, from 0; by default all. */
  pages?: Iterable<number>;
}

export interface ConvertSettings extends PagesSettings {
  /** Let `pdf` change a signed PDF, whose signatures then no longer hold. */
  break_signatures?: boolean;
}

export interface ExportSettings extends SourceSettings {
  /** The file that the results were read from. `pdf` and `overlay` need it. */
  source?: Source;
  /** Let `pdf` change a signed PDF, whose signatures then no longer hold. */
  break_signatures?: boolean;
}

/** Every failure but a bad argument, an abort and an error of the caller's own stream or normaliser. */
export class OcrError extends Error implements Failure {
  constructor(failure: Failure, stderr?: string);
  readonly code: string;
  readonly stage: string;
  readonly limit?: string;
  readonly allowed?: number;
  readonly actual?: number;
  /** The end of what a failed worker wrote to stderr. */
  readonly stderr?: string;
}

/** What a `Processor` and a `Pool` both do. */
export interface Host {
  /** Reads one image, or one page. */
  read(source: Source, settings?: ReadSettings): Promise<Result>;
  /** Reads the pages of a file in order. Each page has a deadline of its own. */
  pages(source: Source, settings?: PagesSettings): AsyncGenerator<Result, void, undefined>;
  /** Reads a whole document, and gives it as a searchable PDF, Markdown or another format. */
  convert(source: Source, format: ExportFormat, settings?: ConvertSettings): Promise<Converted>;
  /** The format and the page count, with no OCR. */
  inspect(source: Source, settings?: SourceSettings): Promise<Inspection>;
  /** Versions, models, languages and limits. */
  info(settings?: CallSettings): Promise<Info>;
  /** Turns results into a file. */
  export(format: ExportFormat, results: Result | Iterable<Result>, settings?: ExportSettings): Promise<Exported>;
}

/** Starts a worker for each call. Calls may overlap, and nothing bounds their number. */
export class Processor {
  constructor(config?: Config);
}
export interface Processor extends Host {}

/** Keeps workers warm, behind a bounded queue. Idle workers do not keep Node running. */
export class Pool {
  constructor(config?: PoolConfig);
  readonly workers: number;
  readonly threads: number;
  /** Starts every worker now, and not when it is first needed. */
  warm(settings?: CallSettings): Promise<void>;
  /** Fails unfinished calls with `engine_closed`, and stops the workers. May be repeated. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}
export interface Pool extends Host {}

/** Reads one image with a worker of its own. */
export function read(source: Source, settings?: ReadSettings, config?: Config): Promise<Result>;

/** Converts one document with a pool of its own. */
export function convert(
  source: Source, format: ExportFormat, settings?: ConvertSettings, config?: Config,
): Promise<Converted>;

/** Each match in reading order, across words and wrapped lines. A string matches in any case. */
export function find(result: Result, query: string | RegExp): Match[];
