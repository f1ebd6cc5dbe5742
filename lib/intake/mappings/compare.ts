// How two mappings differ, judged from the mappings alone.
import type { Mapping } from "@/db/formats/mapping/schema";
import { alternativesOf } from "@/db/formats/mapping/syntax";
import { canonical } from "@/lib/providers/toolkit/json";

/** A value as it would be stored, without the fields that are undefined. */
export const storedForm = (value: unknown) => canonical(JSON.parse(JSON.stringify(value ?? null)));

const isSame = (a: unknown, b: unknown): boolean => storedForm(a) === storedForm(b);

const idPathsOf = ({ rules }: Mapping): string[][][] =>
  rules.flatMap((rule) => {
    if (rule.kind === "ignore") return [];
    return [[[rule.kind], alternativesOf(rule.paymentId), rule.kind === "payment" ? [] : alternativesOf(rule.id)]];
  });

/** A path that only gained alternatives at its end still finds every id that it found before. */
const continues = (after: string[][], before: string[][]) =>
  before.every((path, field) => path.every((alternative, index) => after[field]?.[index] === alternative));

/** Whether an id path is dropped and another comes in, as opposed to rules merely being added or removed. */
export function replacesIdPaths(before: Mapping, after: Mapping): boolean {
  const [old, fresh] = [idPathsOf(before), idPathsOf(after)];
  return (
    old.some((was) => !fresh.some((is) => continues(is, was))) &&
    fresh.some((is) => !old.some((was) => continues(is, was)))
  );
}

const framingOf = ({ delivery: { events, type, time, timeFormat, timeOffset, testWhen }, fetch }: Mapping) => [
  events,
  fetch?.use === "supplies",
  type,
  time,
  timeFormat,
  timeOffset,
  testWhen,
];

const namingOf = ({ delivery: { events, id, type, volatile }, verify, fetch }: Mapping) => [
  events,
  fetch?.use === "supplies",
  id,
  type,
  volatile,
  verify.method === "standard",
];

export const identifiesDifferently = (before: Mapping, after: Mapping): boolean =>
  !isSame(namingOf(before), namingOf(after));

const readingOf = (mapping: Mapping) => [
  framingOf(mapping),
  namingOf(mapping),
  mapping.rules.map((rule) => ({ ...rule, note: undefined })),
];

/** False if they differ only in what no stored notification depends on, such as the signature or a note. */
export const readsDifferently = (before: Mapping, after: Mapping): boolean =>
  !isSame(readingOf(before), readingOf(after));

/** Whether a notification of this type that `before` could read is sure to say the same under `after`. */
export function readsTypeAlike(before: Mapping, after: Mapping, type: string): boolean {
  const rulesOf = ({ rules }: Mapping) => rules.filter(({ types }) => types.length === 0 || types.includes(type));
  const [old, fresh] = [rulesOf(before), rulesOf(after)];
  if (before.delivery.type !== after.delivery.type) return false;
  if ([old, fresh].every((rules) => rules.every(({ kind }) => kind === "ignore"))) return true;
  const pathsOf = (rules: Mapping["rules"]) =>
    rules.map((rule) => ({ ...rule, note: null, types: null, statuses: null }));
  const wordsOf = (rule?: Mapping["rules"][number]): Record<string, string> =>
    rule && "statuses" in rule ? rule.statuses : {};
  const keepsWords = old.every((rule, index) =>
    Object.entries(wordsOf(rule)).every(([word, meaning]) => wordsOf(fresh[index])[word] === meaning),
  );
  return keepsWords && isSame([framingOf(before), pathsOf(old)], [framingOf(after), pathsOf(fresh)]);
}

function* fieldsOf(value: unknown, path: string): Generator<[string, string]> {
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) {
    if (value.length > 0) yield [path, value.join(", ")];
  } else if (typeof value === "object" && value !== null) {
    for (const [name, inner] of Object.entries(value)) yield* fieldsOf(inner, path ? `${path}.${name}` : name);
  } else if (value !== undefined && value !== "") {
    yield [path, typeof value === "string" ? value : JSON.stringify(value)];
  }
}

/** Each field that differs, for the approver. */
export function changedFields(before: Mapping, after: Mapping): { label: string; value: string }[] {
  const [old, fresh] = [new Map(fieldsOf(before, "")), new Map(fieldsOf(after, ""))];
  return [...new Set([...fresh.keys(), ...old.keys()])]
    .filter((path) => old.get(path) !== fresh.get(path))
    .map((path) => ({ label: path, value: `${old.get(path) ?? "nothing"} → ${fresh.get(path) ?? "nothing"}` }));
}
