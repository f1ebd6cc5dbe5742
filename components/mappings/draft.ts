import { z } from "zod";
import { mappingSchema, type Mapping } from "@/db/formats/mapping/schema";

// The page's content security policy forbids the code that zod would otherwise compile.
z.config({ jitless: true });

export type Values = Record<string, unknown>;

/** A mapping while it is edited, when any field may be missing or wrong. */
export interface Draft {
  title?: string;
  verify: Values;
  fetch?: Values;
  delivery: Values;
  acknowledge: Values;
  rules: Values[];
}

export interface Checked {
  /** The finished mapping, absent while any field of the draft is wrong. */
  mapping: Mapping | undefined;
  /** The mapping without its unfinished rules, so that a sample can be tried before they are done. */
  triable: Mapping | undefined;
  /** What is wrong with each field, by the field's dotted path. */
  faults: Record<string, string>;
}

const MISSING = { error: (issue: { input?: unknown }) => (issue.input === undefined ? "is required" : undefined) };

export function checkDraft(draft: Draft): Checked {
  const { data, error } = mappingSchema.safeParse(draft, MISSING);
  if (data) return { mapping: data, triable: data, faults: {} };
  const unfinished = new Set(error.issues.flatMap(({ path }) => (path[0] === "rules" ? [path[1]] : [])));
  const rules = draft.rules.filter((_rule, index) => !unfinished.has(index));
  const faults = Object.fromEntries(error.issues.map(({ path, message }) => [path.join("."), message]));
  return { mapping: undefined, triable: mappingSchema.safeParse({ ...draft, rules }).data, faults };
}

/** Reads an exported file, or the API's reply that holds one. Throws an error that names the cause. */
export function importMapping(text: string): Mapping {
  let json: unknown;
  try {
    json = JSON.parse(text.trim());
  } catch (error) {
    throw new Error(`This is not JSON: ${error instanceof Error ? error.message : ""}`, { cause: error });
  }
  const { data, error } = mappingSchema.safeParse((Object(json) as Values).mapping ?? json, MISSING);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  throw new Error(`This is not a mapping. ${faults.slice(0, 5).join("; ")}`);
}

export const exportMapping = (mapping: Mapping): string => `${JSON.stringify(mapping, null, 2)}\n`;

export const splitWords = (text: string): string[] =>
  text
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);

/** One `Name: value` to a line, as a request's headers are usually shown. */
export function parseHeaderLines(text: string): Record<string, string> {
  const lines = text.split("\n").map((line) => /^\s*([\w-]+)\s*:(.*)$/.exec(line.trimEnd()));
  return Object.fromEntries(lines.flatMap((line) => (line ? [[line[1] ?? "", line[2]?.trim() ?? ""]] : [])));
}
