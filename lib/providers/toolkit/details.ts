import type { DetailFact } from "../contract/facts";
import { isObject } from "./json";

/** A provider's metadata as text. Numbers and flags are written out; lists and objects are left out. */
export function textValues(metadata: unknown): Record<string, string> | undefined {
  if (!isObject(metadata)) return undefined;
  const entries = Object.entries(metadata).flatMap(([key, value]) =>
    typeof value === "string" || typeof value === "number" || typeof value === "boolean"
      ? [[key, String(value)] as const]
      : [],
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** One detail fact, or none if nothing is stated. */
export function detailFacts(stated: Omit<DetailFact, "kind">): DetailFact[] {
  const { at, referenceRank, ...details } = stated;
  return Object.values(details).some((value) => value !== undefined) ? [{ kind: "detail", ...stated }] : [];
}
