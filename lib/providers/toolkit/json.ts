import { parse } from "lossless-json";

export type JsonObject = Record<string, unknown>;

const MAX_COMPARED_DEPTH = 32;
/** Unlike `Buffer.toString`, it drops a byte order mark. */
const utf8 = new TextDecoder();

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const textOf = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

/** Undefined if the body is not JSON. */
export function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(body));
  } catch {
    return undefined;
  }
}

/** Slower than `parseJson`, but gives each number as the text it was written in, so that none is ever a float. */
export function parseExactJson(body: Buffer): unknown {
  try {
    return parse(utf8.decode(body), null, (digits) => digits);
  } catch {
    return undefined;
  }
}

/** The same text for the same data, whatever its spacing and order of keys. */
export function canonical(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  if (depth === MAX_COMPARED_DEPTH) return "…";
  if (!isObject(value)) return `[${(value as unknown[]).map((item) => canonical(item, depth + 1)).join()}]`;
  let text = "{";
  for (const key of Object.keys(value).sort()) text += `${JSON.stringify(key)}:${canonical(value[key], depth + 1)},`;
  return `${text}}`;
}
