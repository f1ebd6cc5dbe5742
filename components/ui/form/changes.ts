import { isSame, leavesOf, valueAt, type Values } from "@/lib/kernel/api/edits";

/** Any of the fields, at any depth. */
export type Some<Fields> = {
  [Name in keyof Fields]?: Fields[Name] extends infer Value
    ? Value extends Date | readonly unknown[]
      ? Value
      : Value extends object
        ? Some<Value>
        : Value
    : never;
};

function put(values: Values, [name = "", ...rest]: string[], value: unknown): void {
  if (rest.length === 0) values[name] = value;
  else {
    values[name] ??= {};
    put(values[name] as Values, rest, value);
  }
}

/** Builds nested values from paths. */
export function valuesOf(leaves: [string[], unknown][]): Values {
  const values = {};
  for (const [path, value] of leaves) put(values, path, value);
  return values;
}

/** The fields of `typed` that differ from `opened`. One that is undefined is not in the form. */
export const changedFields = (opened: object, typed: Values) =>
  leavesOf(typed).filter(([path, value]) => value !== undefined && !isSame(value, valueAt(opened, path)));
