import { hash } from "node:crypto";

/** NUL and half a surrogate pair: JSON can carry them, Postgres cannot. */
const UNSTORABLE = /[\0\p{Surrogate}]/gu;
const MAX_ID_CHARS = 255;

/** Spells out what Postgres cannot hold, as JSON would. */
export const storableText = (text: string): string =>
  text.replace(UNSTORABLE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const shortHash = (content: string | Buffer): string => hash("sha256", content, "base64url").slice(0, 22);

/** Text that fits an index. One that had to change ends in a hash of the original, so distinct ids stay distinct. */
export function storableId(id: string): string {
  const text = storableText(id);
  if (text === id && id.length <= MAX_ID_CHARS) return id;
  return `${storableText(text.slice(0, 200))}~${shortHash(JSON.stringify(id))}`;
}

/** Storable text of bounded length, for errors and other quotations of outside input. */
export const excerpt = (text: string, maxChars = 500): string =>
  storableText(text.length > maxChars ? `${text.slice(0, maxChars)}…` : text);
