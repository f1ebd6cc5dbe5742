import { alternativesOf, HEADER, isConstant, isPath, placeAndCuts, type Cut } from "@/db/formats/mapping/syntax";
import type { Condition } from "@/db/formats/mapping/fields";
import type { Headers } from "@/lib/kernel/http";

const STEP = /\["([^"]+)"\]|\[(\d+)\]|\[-(\d+)\]|\[([^=\]]+)=([^\]]+)\]|([^.[\]]+)/g;

/** A key or an index; a place counted from a list's end; or the first item that has a value in one of its fields. */
type Step = string | { fromEnd: number } | { field: string[]; is: string };

const stepsOf = (path: string): Step[] =>
  [...path.matchAll(STEP)].map(([, quoted, index, fromEnd, field, is, key]) => {
    if (fromEnd) return { fromEnd: Number(fromEnd) };
    return field && is ? { field: field.split("."), is } : (quoted ?? index ?? key ?? "");
  });

const asText = (value: unknown) =>
  typeof value === "string" || typeof value === "boolean" ? String(value) : undefined;

/** The key that a step comes to in this parent. */
function keyIn(parent: unknown, step: Step): string {
  if (typeof step === "string") return step;
  const items: unknown[] = Array.isArray(parent) ? parent : [];
  if ("fromEnd" in step) return String(items.length - step.fromEnd);
  return String(items.findIndex((item) => asText(step.field.reduce(member, item)) === step.is));
}

/** Only data is reached: not a prototype's members, nor a list's length. */
function member(parent: unknown, step: Step): unknown {
  if (typeof parent !== "object" || parent === null || (typeof step !== "string" && !Array.isArray(parent)))
    return undefined;
  const key = keyIn(parent, step);
  return Object.prototype.propertyIsEnumerable.call(parent, key) ? (parent as Record<string, unknown>)[key] : undefined;
}

/** Text without the mark has no such part. */
function cutFrom(value: unknown, { side, at, mark }: Cut): string | undefined {
  if (typeof value !== "string") return undefined;
  const index = at === "first" ? value.indexOf(mark) : value.lastIndexOf(mark);
  if (index < 0) return undefined;
  return side === "after" ? value.slice(index + mark.length) : value.slice(0, index);
}

/** Undefined if every alternative is absent, null or empty text. */
export function valueAt(path: string, payload: unknown, headers: Headers = {}): unknown {
  for (const one of alternativesOf(path)) {
    if (isConstant(one)) return one.slice(1);
    const { place, cuts } = placeAndCuts(one);
    const found = place.startsWith(HEADER)
      ? member(headers, place.slice(HEADER.length).toLowerCase())
      : stepsOf(place).reduce(member, payload);
    const value = cuts.reduce<unknown>(cutFrom, found);
    if (value !== undefined && value !== null && value !== "") return value;
  }
  return undefined;
}

/** A payload's numbers are text already, as they were written. */
export function textAt(path: string | undefined, payload: unknown, headers?: Headers): string | undefined {
  return path === undefined ? undefined : asText(valueAt(path, payload, headers));
}

export function holds({ path, is }: Condition, payload: unknown): boolean {
  return is.length === 0 ? valueAt(path, payload) !== undefined : is.includes(textAt(path, payload) ?? "");
}

/** Defined, not assigned, so that a step named __proto__ stays data. */
function define(parent: object, key: string, value: unknown): void {
  if (!Array.isArray(parent) || /^\d+$/.test(key))
    Object.defineProperty(parent, key, { value, enumerable: true, configurable: true, writable: true });
}

/** Gives `parent`, or a new one, with the value at the end of the steps. */
function placed(parent: unknown, [step, ...rest]: Step[], value: unknown): unknown {
  if (step === undefined) return value;
  const isList = typeof step !== "string" || /^\d{1,4}$/.test(step);
  const own = typeof parent === "object" && parent !== null ? parent : isList ? [] : {};
  if (typeof step !== "string" && Array.isArray(own) && member(own, step) === undefined)
    if ("is" in step) own.push(placed(undefined, step.field, step.is));
    else while (own.length < step.fromEnd) own.push({});
  define(own, keyIn(own, step), placed(member(own, step), rest, value));
  return own;
}

/** Gives the payload, or a new one, with a value where the path's first alternative reads it. */
export function placeAt(path: string, value: string, payload: unknown, headers: Headers): unknown {
  const [first = ""] = alternativesOf(path);
  const { place, cuts } = placeAndCuts(first);
  const uncut = cuts.reduceRight((text, { side, mark }) => (side === "after" ? mark + text : text + mark), value);
  if (!place.startsWith(HEADER)) return placed(payload, stepsOf(place), uncut);
  Reflect.set(headers, place.slice(HEADER.length).toLowerCase(), uncut);
  return payload;
}

/** A copy of the payload with another value at a path that it has. What lies beside that path is shared. */
export function withValueAt(path: string, payload: unknown, value: unknown): unknown {
  function replaced(parent: unknown, [step, ...rest]: Step[]): unknown {
    if (step === undefined) return value;
    const copy = Array.isArray(parent) ? [...(parent as unknown[])] : { ...(parent as object) };
    define(copy, keyIn(parent, step), replaced(member(parent, step), rest));
    return copy;
  }
  return replaced(payload, stepsOf(path));
}

export function removeAt(path: string, payload: unknown): void {
  const steps = stepsOf(path);
  const parent = steps.slice(0, -1).reduce(member, payload);
  if (typeof parent === "object" && parent !== null) Reflect.deleteProperty(parent, keyIn(parent, steps.at(-1) ?? ""));
}

const MAX_LISTED_DEPTH = 8;
const MAX_LISTED_ITEMS = 2;
/** The fields by which providers name the items of a list. */
const NAMING_FIELDS = ["rel", "name", "key"];

function stepTo(key: string, child: unknown, isList: boolean, path: string): string {
  if (!isList) return /^[\w$@-]+$/.test(key) ? `${path && "."}${key}` : `["${key}"]`;
  const field = NAMING_FIELDS.find((name) => /^[\w-]{1,40}$/.test(asText(member(child, name)) ?? ""));
  return field ? `[${field}=${asText(member(child, field))}]` : "";
}

/** The paths to a payload's values, for an editor to offer. */
export function* pathsIn(value: unknown, path = "", depth = 0): Generator<{ path: string; value: string }> {
  if (typeof value !== "object" || value === null) {
    if (path && isPath(path)) yield { path, value: String(value) };
  } else if (depth < MAX_LISTED_DEPTH) {
    const isList = Array.isArray(value);
    for (const [key, child] of Object.entries(value)) {
      if (isList && Number(key) < MAX_LISTED_ITEMS) yield* pathsIn(child, `${path}[${key}]`, depth + 1);
      const step = stepTo(key, child, isList, path);
      if (step) yield* pathsIn(child, path + step, depth + 1);
    }
  }
}
