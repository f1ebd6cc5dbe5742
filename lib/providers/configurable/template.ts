import { PLACEHOLDER, placeholderPath } from "@/db/formats/mapping/syntax";
import type { Headers } from "@/lib/kernel/http";
import { textAt } from "./paths";

export interface Signable {
  headers: Headers;
  body: Buffer;
  /** Parses the body, which most schemes never need. */
  payload: () => unknown;
}

/** The bytes that are signed. A field or a header that is absent counts as empty. Without a secret, its name stays. */
export function signedParts(
  template: string,
  { headers, body, payload }: Signable,
  timestamp = "",
  secret = "{secret}",
): Buffer[] {
  // Splitting on a pattern with one group puts the placeholders' names at the odd places.
  return template.split(PLACEHOLDER).map((piece, index) => {
    if (index % 2 === 0) return Buffer.from(piece);
    if (piece === "body") return body;
    if (piece === "timestamp") return Buffer.from(timestamp);
    if (piece === "secret") return Buffer.from(secret);
    const isField = piece.startsWith("field:");
    const value = textAt(placeholderPath(piece), isField ? payload() : undefined, headers);
    return Buffer.from(value ?? "", isField ? "utf8" : "latin1");
  });
}

/** The paths of the fields and headers in a signed text. */
export const signedPaths = (template: string): string[] =>
  [...template.matchAll(PLACEHOLDER)].flatMap(([, name = ""]) => placeholderPath(name) ?? []);
