// `sign` is the SHA-384 of some of the body's fields and the CRC key, as compact JSON in a fixed order.
import { hash } from "node:crypto";
import { isObject, parseExactJson, type JsonObject } from "../toolkit/json";
import { MISMATCH, sameSignature } from "../toolkit/signatures";

const SIGNED = {
  payment: [
    "merchantId",
    "posId",
    "sessionId",
    "amount",
    "originAmount",
    "currency",
    "orderId",
    "methodId",
    "statement",
  ],
  refund: ["orderId", "sessionId", "refundsUuid", "merchantId", "amount", "currency", "status"],
  verify: ["sessionId", "orderId", "amount", "currency"],
};
const TEXTS = new Set(["sessionId", "refundsUuid", "currency", "statement", "crc", "sign", "requestId"]);
const INTEGER = /^-?(0|[1-9]\d{0,19})$/;

export const kindOf = (fields: JsonObject) => ("refundsUuid" in fields ? "refund" : "payment");

/** Numbers come as their digits, since an `orderId` has 64 bits. */
export function fieldsIn(body: Buffer): JsonObject | undefined {
  const json = parseExactJson(body);
  return isObject(json) ? json : undefined;
}

const fits = (name: string, value: unknown): value is string =>
  typeof value === "string" && (TEXTS.has(name) || INTEGER.test(value));

/** As PHP writes it with slashes and Unicode unescaped, which still escapes the two line separators. */
export function compactJson(fields: JsonObject): string {
  const members = Object.entries(fields).map(([name, value]) => {
    const written = fits(name, value) && !TEXTS.has(name) ? value : JSON.stringify(value ?? null);
    return `"${name}":${written}`;
  });
  return `{${members.join()}}`.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
}

export const signedFields = (use: keyof typeof SIGNED, fields: JsonObject): JsonObject =>
  Object.fromEntries(SIGNED[use].map((name) => [name, fields[name]]));

export const signOf = (use: keyof typeof SIGNED, fields: JsonObject, crc: string): string =>
  hash("sha384", compactJson({ ...signedFields(use, fields), crc }));

export function verifyBody(body: Buffer, crc: string): string | undefined {
  const fields = fieldsIn(body);
  if (!fields) return "The body is not a JSON object. Przelewy24's older API, which posts a form, is not read.";
  if (typeof fields.sign !== "string") return "The field sign is missing.";
  const kind = kindOf(fields);
  const odd = SIGNED[kind].find((name) => !fits(name, fields[name]));
  if (odd) return `The signed field ${odd} is missing, or is not ${TEXTS.has(odd) ? "text" : "a whole number"}.`;
  return sameSignature(fields.sign, signOf(kind, fields, crc)) ? undefined : MISMATCH;
}
