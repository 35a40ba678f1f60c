// The protocol's messages, under the protocol's own names, so that a result can be stored as it is.

/** `[x, y]` in pixels of the image after EXIF orientation. */
export type Point = readonly [x: number, y: number];
/** Convex, and clockwise from the top left of the text as it is read. */
export type Quad = readonly [Point, Point, Point, Point];
export type Polygon = readonly Point[];
export type Rotation = 0 | 90 | 180 | 270;
export type Format = "png" | "jpeg" | "tiff" | "webp" | "bmp" | "gif" | "pdf" | "avif" | "heic" | "jpeg2000";
export type ExportFormat =
  | "text" | "json" | "layout" | "md" | "tsv" | "hocr" | "alto" | "pdf" | "csv" | "overlay";

/** The shape of raw pixels. */
export interface Pixels {
  format: "gray8" | "rgb8" | "bgr8" | "rgba8";
  width: number;
  height: number;
  /** Bytes from one row to the next; by default, rows are packed. */
  stride?: number;
}

/** What the worker should know about an image. */
export interface ImageSettings {
  /** The source is raw pixels of this shape. */
  pixels?: Pixels;
  /** Which page of a PDF or TIFF, from 0. */
  page?: number;
  /** The resolution at which to render a PDF page. */
  dpi?: number;
  /** Default true. */
  apply_exif?: boolean;
  /** If given, `format`, `width` and `height` must match the file's header. */
  format?: Format;
  width?: number;
  height?: number;
  /** For an encrypted PDF. */
  password?: string;
}

/** How to read. A field left out takes the bundle's value. */
export interface Options {
  words?: "measured" | "line" | "none";
  order?: "reading" | "position";
  rotate?: "auto" | "none" | Rotation;
  /** Fails unless the bundle reads this language. */
  language?: string;
  /** Read only inside these. */
  regions?: readonly Polygon[];
  /** Read nothing inside these. */
  exclude?: readonly Polygon[];
  /** The only characters to recognise. */
  allowlist?: string;
  min_confidence?: number;
  characters?: boolean;
  tables?: boolean;
  diagnostics?: boolean;
  /** `ignore` reads a PDF from its pixels alone, and takes none of its own text. */
  pdf_text?: "auto" | "ignore";
}

/** Bounds on a request. A configuration may raise or lower each; a call may only lower it. */
export interface Limits {
  max_request_bytes?: number;
  max_input_bytes?: number;
  max_side?: number;
  max_pixels?: number;
  max_regions?: number;
  max_line_width?: number;
  max_text_units?: number;
  max_output_bytes?: number;
  max_export_bytes?: number;
  max_temporary_bytes?: number;
  /** For the whole call: spooling, the queue, starting a worker and reading. */
  timeout_ms?: number;
  formats?: readonly Format[];
}

export interface Character {
  readonly text: string;
  /** From 0 to 1; not a calibrated probability. */
  readonly confidence: number;
  readonly quad: Quad;
}

/** A run between spaces, in any script. */
export interface Word extends Character {
  readonly characters?: readonly Character[];
  readonly bold?: boolean;
  readonly italic?: boolean;
  readonly monospaced?: boolean;
}

/** One run of text, within one column or table cell. */
export interface Line extends Character {
  readonly words: readonly Word[];
  readonly vertical?: boolean;
  readonly right_to_left?: boolean;
  /** `pdf` for the file's own text. Left out, it is `pixels`: the line was recognised. */
  readonly source?: string;
}

/** A paragraph, or rows that belong together. */
export interface Block {
  readonly quad: Quad;
  readonly lines: readonly Line[];
  /** Each printed row, as indexes into `lines`. */
  readonly rows?: readonly (readonly number[])[];
  /** Such as `heading`, `paragraph`, `list_item`, `code` or `page_header`. A newer worker may add roles. */
  readonly role?: string;
  /** How deep a heading or a list item lies. */
  readonly level?: number;
}

export interface Cell {
  readonly text: string;
  readonly quad: Quad;
  /** How many rows and columns it spans. Left out, each is 1. */
  readonly rows?: number;
  readonly columns?: number;
  readonly confidence?: number;
}

export interface Table {
  readonly quad: Quad;
  readonly rows: readonly (readonly Cell[])[];
  /** How many of the first rows are its header. Left out, it is 0. */
  readonly header_rows?: number;
}

/** Something that the result leaves out, and where it is. */
export interface PageWarning {
  readonly code: string;
  readonly message: string;
  readonly quads: readonly Quad[];
  readonly count?: number;
}

/** One run of the detector. */
export interface Tile {
  readonly quad: Quad;
  readonly scale: number;
}

export interface Diagnostics {
  readonly timings_ms: Readonly<Record<string, number>>;
  readonly rejected: readonly Line[];
  readonly tiles: readonly Tile[];
}

/** The text of one page, frozen. */
export interface Result {
  readonly page: number;
  readonly page_count: number;
  readonly width: number;
  readonly height: number;
  readonly dpi: readonly [x: number, y: number] | null;
  /** The clockwise turn that would set the page upright. */
  readonly rotation: Rotation;
  readonly text: string;
  readonly blocks: readonly Block[];
  readonly warnings: readonly PageWarning[];
  readonly tables?: readonly Table[];
  readonly diagnostics?: Diagnostics;
}

/** One place where `find` found its text. */
export interface Match {
  readonly text: string;
  /** One for each line that it touches. */
  readonly quads: readonly Quad[];
  /** The middle of the first quad: a point to click. */
  readonly centre: Point;
}

export interface ModelInfo {
  readonly sha256: string;
  readonly precision: string;
  readonly requested_provider: string;
  readonly provider: string;
}

export interface Info {
  readonly version: string;
  readonly protocol: number;
  readonly libraries: Readonly<Record<string, string>>;
  readonly bundle: string;
  readonly detector: ModelInfo;
  readonly recogniser: ModelInfo;
  readonly threads: number;
  readonly languages: readonly string[];
  readonly limits: Readonly<Limits>;
}

export interface Inspection {
  readonly format: string;
  readonly page_count: number;
}

export interface Exported {
  readonly format: string;
  readonly media_type: string;
  /** The file. */
  readonly data: Uint8Array;
}

export interface Converted extends Exported {
  /** The warnings of each page that has any, by its number from 0. */
  readonly warnings: Readonly<Record<number, readonly PageWarning[]>>;
}

export interface Failure {
  /** Such as `invalid_image` or `deadline_exceeded`. A newer worker may add codes. */
  readonly code: string;
  readonly stage: string;
  readonly message: string;
  readonly limit?: string;
  readonly allowed?: number;
  readonly actual?: number;
}
