// A body that could not be read, or was not believed, has no facts. Its values still name an order or a customer.
import { sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { maskBody } from "@/lib/intake/inbox/detail-content";

/** Anyone can send a request that is rejected, so what one costs to index is kept small. */
const READ_BYTES = 16 * 1024;
export const MAX_VALUES = 60;

/** As much of a stored body as is read. */
export const openingOf = (body: PgColumn) => sql<Buffer | null>`substring(${body} for ${sql.raw(String(READ_BYTES))})`;

/** Patterns, not a parser, since the body may not be well formed. */
const JSON_FIELD = /"([^"\\]{1,60})"\s*:\s*("(?:[^"\\]|\\.){1,255}"|\d{1,30}(?![\d.]))/g;
const FORM = /^[\w.%[\]-]+=/;

const NOT_A_NAME =
  /amount|cents|total|fee|price|^value$|created|updated|time|date|_at$|version|url|secret|token|signature|password/i;
const NAMES_PERSON = /name$/i;
const NAMES_RECORD = /id$|ref|order|number|invoice/i;

function unquoted(written: string): string {
  try {
    return written.startsWith('"') ? String(JSON.parse(written)) : written;
  } catch {
    return written.slice(1, -1);
  }
}

function fieldsIn(text: string): [string, string][] {
  if (FORM.test(text)) return [...new URLSearchParams(text)];
  return [...text.matchAll(JSON_FIELD)].map(([, key = "", written = ""]) => [key, unquoted(written)]);
}

/** The values that may be an id, a reference, an address or a name, without those that are masked when it is shown. */
export function valuesIn(body: Buffer): string[] {
  const fields = fieldsIn(maskBody(body.toString()));
  const naming = fields.filter(
    ([key, value]) =>
      !NOT_A_NAME.test(key) &&
      (NAMES_PERSON.test(key) || NAMES_RECORD.test(key) || (value.length >= 4 && /[\d@]/.test(value))),
  );
  return [...new Set(naming.map(([, value]) => value))].slice(0, MAX_VALUES);
}
