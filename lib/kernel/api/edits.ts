// An edit may say in `was` what it believes the fields to hold. The dashboard's forms and the server share this.
export type Values = { [field: string]: unknown };

/** A field that someone else has changed. `field` is a path such as "topUp.target". */
export interface Conflict {
  field: string;
  was: unknown;
  now: unknown;
}

export const isGroup = (value: unknown): value is Values =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);

/** The value at a path, or undefined. */
export const valueAt = (values: unknown, path: readonly string[]): unknown =>
  path.reduce((value, name) => (isGroup(value) && Object.hasOwn(value, name) ? value[name] : undefined), values);

/** Each value that is not a group of fields, with its path. */
export const leavesOf = (values: Values, parent: string[] = []): [string[], unknown][] =>
  Object.entries(values).flatMap(([name, value]): [string[], unknown][] =>
    isGroup(value) ? leavesOf(value, [...parent, name]) : [[[...parent, name], value]],
  );

const spell = (value: unknown) =>
  JSON.stringify(Array.isArray(value) ? value.map((item) => JSON.stringify(item)).sort() : (value ?? null));

/** Absent is the same as null, a time is the same as its ISO text, and a list's order does not count. */
export const isSame = (one: unknown, other: unknown): boolean => spell(one) === spell(other);

/** Two people who make the same change are in no conflict. */
export function findConflicts(was: Values, current: unknown, wanted: unknown): Conflict[] {
  return leavesOf(was).flatMap(([path, before]) => {
    const [now = null, asked] = [valueAt(current, path), valueAt(wanted, path)];
    const isSettled = isSame(before, now) || (asked !== undefined && isSame(asked, now));
    return isSettled ? [] : [{ field: path.join("."), was: before, now }];
  });
}
