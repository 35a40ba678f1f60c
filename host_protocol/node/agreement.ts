// Compiles only while the declarations and the JavaScript export the same things with the same shapes.
import * as implemented from "./src/index.js";
import * as declared from "./types/index.js";

type Implemented = typeof implemented;
type Declared = typeof declared;

declare const members: [Required<declared.Pool>, Required<declared.Processor>, Required<declared.OcrError>];

export const everyDeclarationIsImplemented: Declared = implemented;
export const everyExportIsDeclared: Record<keyof Implemented, unknown> = declared;
export const everyMemberIsDeclared: [
  Record<keyof implemented.Pool, unknown>,
  Record<keyof implemented.Processor, unknown>,
  Record<keyof implemented.OcrError, unknown>,
] = members;
