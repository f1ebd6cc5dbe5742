import { PLACEHOLDER, placeholderPath } from "@/db/formats/mapping/syntax";
import type { Headers } from "@/lib/kernel/http";
import { textAt } from "./paths";

export interface Signable {
  headers: Headers;
  body: Buffer;
  /** Parses the body, which most schemes never need. */
  payload: () => unknown;
}

/** The bytes that are signed. A field or a header that is absent counts as empty. */
export function signedParts(template: string, { headers, body, payload }: Signable, timestamp = ""): Buffer[] {
  // Splitting on a pattern with one group puts the placeholders' names at the odd places.
  return template.split(PLACEHOLDER).map((piece, index) => {
    if (index % 2 === 0) return Buffer.from(piece);
    if (piece === "body") return body;
    if (piece === "timestamp") return Buffer.from(timestamp);
    const isField = piece.startsWith("field:");
    const value = textAt(placeholderPath(piece), isField ? payload() : undefined, headers);
    return Buffer.from(value ?? "", isField ? "utf8" : "latin1");
  });
}
