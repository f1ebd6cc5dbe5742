import { alternativesOf, HEADER, isConstant, isPath } from "@/db/formats/mapping/syntax";
import type { Headers } from "@/lib/kernel/http";

const STEP = /\["([^"]+)"\]|\[(\d+)\]|([^.[\]]+)/g;

const stepsOf = (path: string): string[] =>
  [...path.matchAll(STEP)].map(([, quoted, index, key]) => quoted ?? index ?? key ?? "");

/** Only data is reached: not a prototype's members, nor a list's length. */
function member(parent: unknown, step: string): unknown {
  const reachable =
    typeof parent === "object" && parent !== null && Object.prototype.propertyIsEnumerable.call(parent, step);
  return reachable ? (parent as Record<string, unknown>)[step] : undefined;
}

/** Undefined if every alternative is absent, null or empty text. */
export function valueAt(path: string, payload: unknown, headers: Headers = {}): unknown {
  for (const one of alternativesOf(path)) {
    if (isConstant(one)) return one.slice(1);
    const value = one.startsWith(HEADER)
      ? member(headers, one.slice(HEADER.length).toLowerCase())
      : stepsOf(one).reduce(member, payload);
    if (value !== undefined && value !== null && value !== "") return value;
  }
  return undefined;
}

/** A payload's numbers are text already, as they were written. */
export function textAt(path: string | undefined, payload: unknown, headers?: Headers): string | undefined {
  const value = path === undefined ? undefined : valueAt(path, payload, headers);
  return typeof value === "string" || typeof value === "boolean" ? String(value) : undefined;
}

/** Puts a value where the path's first alternative reads it. A list is written as an object, which reads the same. */
export function placeAt(path: string, value: string, payload: object, headers: Headers): void {
  const [first = ""] = alternativesOf(path);
  if (first.startsWith(HEADER)) {
    Reflect.set(headers, first.slice(HEADER.length).toLowerCase(), value);
    return;
  }
  const steps = stepsOf(first);
  let parent = payload;
  for (const [index, step] of steps.entries()) {
    const known = member(parent, step);
    const child = typeof known === "object" && known !== null ? known : {};
    // Defined, not assigned, so that a step named __proto__ stays data.
    const placed = index === steps.length - 1 ? value : child;
    Object.defineProperty(parent, step, { value: placed, enumerable: true, configurable: true });
    parent = child;
  }
}

export function removeAt(path: string, payload: unknown): void {
  const steps = stepsOf(path);
  const parent = steps.slice(0, -1).reduce(member, payload);
  if (typeof parent === "object" && parent !== null) Reflect.deleteProperty(parent, steps.at(-1) ?? "");
}

const MAX_LISTED_DEPTH = 8;
const MAX_LISTED_ITEMS = 2;

/** The paths to a payload's values, for an editor to offer. */
export function* pathsIn(value: unknown, path = "", depth = 0): Generator<{ path: string; value: string }> {
  if (typeof value !== "object" || value === null) {
    if (path && isPath(path)) yield { path, value: String(value) };
  } else if (depth < MAX_LISTED_DEPTH) {
    const isList = Array.isArray(value);
    for (const [key, child] of Object.entries(isList ? value.slice(0, MAX_LISTED_ITEMS) : value)) {
      const plain = /^[\w$@-]+$/.test(key);
      const step = isList ? `[${key}]` : plain ? `${path && "."}${key}` : `["${key}"]`;
      yield* pathsIn(child, path + step, depth + 1);
    }
  }
}
