// A field that is dropped in silence changes what was asked: a misspelt filter lists everything.
import { z } from "zod";
import { Refusal } from "@/lib/kernel/refusal";
import { isGroup } from "./edits";

const MAX_NAMED = 5;
const MAX_NAME_LENGTH = 100;

interface UnknownField {
  path: string[];
  /** The fields that exist in its place. */
  known: string[];
}

function inObject({ shape, def }: z.ZodObject, value: unknown, path: string[]): UnknownField[] {
  if (!isGroup(value)) return [];
  const rest = def.catchall instanceof z.ZodNever ? undefined : def.catchall;
  return Object.entries(value).flatMap(([name, item]) => {
    const field: unknown = Object.hasOwn(shape, name) ? shape[name] : rest;
    return field ? findUnknown(field, item, [...path, name]) : [{ path: [...path, name], known: Object.keys(shape) }];
  });
}

/** A value is judged by the option that it fits best. If it fits none, validation has more to say. */
function inUnion({ options }: z.ZodUnion, value: unknown, path: string[]): UnknownField[] {
  if (typeof value !== "object") return [];
  const fitting = options.filter((option) => z.safeParse(option, value).success);
  return fitting.map((option) => findUnknown(option, value, path)).sort((a, b) => a.length - b.length)[0] ?? [];
}

function findUnknown(schema: unknown, value: unknown, path: string[]): UnknownField[] {
  if (typeof value !== "object" || value === null || !(schema instanceof z.ZodType)) return [];
  if (schema instanceof z.ZodObject) return inObject(schema, value, path);
  if (schema instanceof z.ZodUnion) return inUnion(schema, value, path);
  if (schema instanceof z.ZodPipe)
    return findUnknown(schema.in instanceof z.ZodTransform ? schema.out : schema.in, value, path);
  if (schema instanceof z.ZodLazy) return findUnknown(schema.unwrap(), value, path);
  if ("innerType" in schema.def) return findUnknown(schema.def.innerType, value, path);
  const each = schema instanceof z.ZodArray ? schema.element : schema instanceof z.ZodRecord && schema.valueType;
  return each ? Object.entries(value).flatMap(([name, item]) => findUnknown(each, item, [...path, name])) : [];
}

const simplest = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, "");

function describe({ path, known }: UnknownField, noun: string): string {
  const meant = known.find((name) => simplest(name) === simplest(path.at(-1) ?? ""));
  const others = known.length > 0 ? `there are ${known.join(", ")}` : "there are none";
  return `${path.join(".").slice(0, MAX_NAME_LENGTH)}: is not a known ${noun} (${meant ? `write ${meant}` : others})`;
}

/** Refuses whatever `schema` would drop from `input`, at any depth. Without a schema, no field is known. */
export function refuseUnknownFields(schema: unknown, input: unknown, noun: "field" | "filter" = "field"): void {
  const unknown = findUnknown(schema ?? z.object({}), input, []).slice(0, MAX_NAMED);
  if (unknown.length > 0) throw new Refusal(400, unknown.map((field) => describe(field, noun)).join("; "));
}
