import { ORPCError } from "@orpc/client";
import type { Conflict } from "@/lib/kernel/api/edits";

/** The HTTP status of a refusal; undefined when no answer came. */
export function statusOf(error: unknown) {
  return error instanceof ORPCError ? error.status : undefined;
}

/** False when no answer came or the server failed, so that the write may have been carried out. */
export const isRefusal = (error: unknown) => (statusOf(error) ?? 500) < 500;

/** The fields for which an edit was refused, because someone else had changed them. */
export function conflictsOf(error: unknown): Conflict[] {
  const details: unknown = error instanceof ORPCError ? error.data : undefined;
  return (details as { conflicts?: Conflict[] } | undefined)?.conflicts ?? [];
}

/** What the person must do about their sign-in before the call can succeed. */
export function needOf(error: unknown) {
  const details: unknown = error instanceof ORPCError ? error.data : undefined;
  return (details as { needs?: "recent_sign_in" | "second_factor" } | undefined)?.needs;
}

/** The page on which someone must sign in, or finish doing so, before they can see the page at `address`. */
export function wayInAfter(error: unknown, address: string): string | undefined {
  if (needOf(error) === "second_factor") return "/second-factor";
  if (statusOf(error) !== 401) return undefined;
  return address === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(address)}`;
}

/** The API words invalid input as "field: fault; field: fault". */
const FAULT = /(^|; )([a-z][\w.]*): ([^;]+)/g;

/** A sentence that merely quotes such a pair, as a list of blockers may, names no field. */
const namesFields = ({ message }: Error) => message.search(FAULT) === 0;

/** The validator's own wording is for programmers. */
const REWORDINGS: [RegExp, string][] = [
  [/^Too small: expected string to have >=1 .*/, "must not be empty"],
  [/^Too small: expected \w+ to have >=(\d+) (\w+)/, "must have at least $1 $2"],
  [/^Too big: expected \w+ to have <=(\d+) (\w+)/, "must have at most $1 $2"],
  [/^Too small: expected \w+ to be >=/, "must be at least "],
  [/^Too big: expected \w+ to be <=/, "must be at most "],
  [/^Invalid input: expected int.*/, "must be a whole number"],
  [/^Invalid email address/, "must be an email address"],
];

const reword = (fault: string) => REWORDINGS.reduce((text, [wording, plain]) => text.replace(wording, plain), fault);

/** An item of a list, such as "readers.2", belongs to the list's field. */
const fieldOf = (path: string) => path.replace(/\.\d+$/, "");

export function fieldErrors(error: Error | null): Record<string, string> {
  const faults = error && namesFields(error) ? error.message.matchAll(FAULT) : [];
  return Object.fromEntries(Array.from(faults, ([, , path = "", fault = ""]) => [fieldOf(path), reword(fault)]));
}

/** For a field that the page does not show: "topUp.dailyCap" becomes "Daily cap". */
export function nameInWords(field: string): string {
  const words = (fieldOf(field).split(".").at(-1) ?? "").replace(/Id$/, "").replace(/[A-Z]/g, " $&").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A refusal's message, with each field under the name that the page gives it. */
export function inPlainWords(error: Error, labelOf: (field: string) => string = nameInWords): string {
  if (!namesFields(error)) return error.message;
  return error.message.replace(
    FAULT,
    (_, separator: string, path: string, fault: string) => `${separator}${labelOf(fieldOf(path))}: ${reword(fault)}`,
  );
}
