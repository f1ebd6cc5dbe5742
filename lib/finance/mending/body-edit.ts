import { isLosslessNumber, parse, stringify } from "lossless-json";
import { z } from "zod";

const path = z.string().trim().min(1).max(200).describe("Its keys, joined by dots: `data.object.currency`.");
const text = z.string().max(1000);

export const bodyEdit = z.discriminatedUnion("how", [
  z.object({
    how: z.literal("set"),
    field: path,
    value: text.describe("Stays text where the field holds text. Elsewhere it is read as JSON, if it is that."),
  }),
  z.object({ how: z.literal("copy"), field: path, from: path }),
  z.object({ how: z.literal("replace"), field: path, find: text.min(1), value: text }),
]);
export type BodyEdit = z.infer<typeof bodyEdit>;

const hasFields = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !isLosslessNumber(value);

const valueAt = (body: unknown, keys: string[]): unknown =>
  keys.reduce((value, key) => (hasFields(value) && Object.hasOwn(value, key) ? value[key] : undefined), body);

function jsonOrText(source: string): unknown {
  try {
    return parse(source);
  } catch {
    return source;
  }
}

function newValue(body: unknown, edit: BodyEdit, old: unknown): unknown {
  if (edit.how === "copy") return valueAt(body, edit.from.split("."));
  if (edit.how === "set") return typeof old === "string" ? edit.value : jsonOrText(edit.value);
  return typeof old === "string" ? old.split(edit.find).join(edit.value) : undefined;
}

/** Undefined if the body is not JSON, or lacks what an edit needs. */
export function editBody(source: string, edits: BodyEdit[]): string | undefined {
  const body = jsonOrText(source);
  for (const edit of edits) {
    const keys = edit.field.split(".");
    const value = newValue(body, edit, valueAt(body, keys));
    const [key, parent] = [keys.at(-1), valueAt(body, keys.slice(0, -1))];
    // An index far past a list's end would make a body of that length.
    if (
      !key ||
      !hasFields(parent) ||
      value === undefined ||
      (Array.isArray(parent) && !Object.keys(parent).includes(key))
    )
      return undefined;
    parent[key] = parse(stringify(value) ?? "null");
  }
  return stringify(body);
}

export function describeEdit(edit: BodyEdit): { label: string; value: string } {
  const label = edit.field;
  if (edit.how === "copy") return { label, value: `Takes the value of ${edit.from}` };
  const value = JSON.stringify(edit.value);
  return { label, value: edit.how === "set" ? `Set to ${value}` : `${JSON.stringify(edit.find)} becomes ${value}` };
}
