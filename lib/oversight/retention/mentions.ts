// Whether stored bytes name a customer.
import { sql, type SQL } from "drizzle-orm";

export interface Customer {
  email?: string;
  /** For a provider whose notifications carry no email: the references or provider's ids of their payments. */
  references: string[];
}

/** A shorter one could be any amount or count, so it must be a whole quoted value or form field. */
const LEAST_FREE_STANDING_CHARS = 6;

/** The whole address: ann@example.com is not in joann@example.com or ann@example.com.au. Postgres reads it too. */
function emailPattern(email: string): string {
  const address = email.replace(/[.+]/g, "[$&]").replace("@", String.raw`(@|%40|\\+u0040)`);
  return String.raw`(^|[^a-z0-9._+-]|\\[nrt]|%[0-9a-f]{2})${address}(?![a-z0-9-]|[.][a-z0-9])`;
}

export const mentionsEmail = (text: SQL, email: string | undefined): SQL =>
  email ? sql`${text} ~* ${emailPattern(email)}` : sql`false`;

/** As it is, and as JSON and forms escape it. */
function spellingsOf(reference: string): string[] {
  const json = JSON.stringify(reference).slice(1, -1);
  const ascii = json.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const form = new URLSearchParams({ "": reference }).toString().slice(1);
  return [...new Set([reference, json, ascii, json.replaceAll("/", "\\/"), ascii.replaceAll("/", "\\/"), form])];
}

const anyOf = (references: string[]) =>
  references
    .flatMap(spellingsOf)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .join("|") || "(?!)";

/** Gives a test of whether a text holds the customer's whole address, or one of their whole references. */
export function mentionOf({ email, references }: Customer): (text: string) => boolean {
  const long = anyOf(references.filter(({ length }) => length >= LEAST_FREE_STANDING_CHARS));
  const any = anyOf(references);
  const patterns = [
    new RegExp(String.raw`(?<![\w-])(?:${long})(?![\w-]|[./]\w)|"(?:${any})"|=(?:${any})(?:&|$)`),
    ...(email ? [new RegExp(emailPattern(email), "i")] : []),
  ];
  return (text) => patterns.some((pattern) => pattern.test(text));
}
