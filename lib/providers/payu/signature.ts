import { createHash } from "node:crypto";
import type { Arrival } from "../contract/provider";
import { quote } from "../toolkit/fields";
import { MISMATCH, missingHeader, sameSignature, valuesUnder } from "../toolkit/signatures";

export const SIGNATURE_HEADER = "openpayu-signature";
const ALGORITHMS = new Map(
  Object.entries({ MD5: "md5", SHA1: "sha1", SHA: "sha256", SHA256: "sha256", SHA384: "sha384", SHA512: "sha512" }),
);

const hashOf = (algorithm: string) => ALGORITHMS.get(algorithm.toUpperCase().replace("-", ""));

const digest = (hash: string, body: Buffer, secondKey: string) =>
  createHash(hash).update(body).update(secondKey).digest("hex");

/** The header's value, as PayU writes it. */
export const payuSignature = (body: Buffer, secondKey: string): string =>
  `sender=checkout;signature=${digest("md5", body, secondKey)};algorithm=MD5;content=DOCUMENT`;

const isSpace = (byte: number) => byte === 0x20 || byte === 0x09 || byte === 0x0a || byte === 0x0d;

/** PayU's own plugin trims the body before it checks the signature. */
const trimmed = (body: Buffer): Buffer =>
  body.subarray(
    body.findIndex((byte) => !isSpace(byte)),
    body.findLastIndex((byte) => !isSpace(byte)) + 1,
  );

/** No time is signed, so there is no freshness to judge. */
export function verifyPayu({ headers, body }: Arrival, secondKey: string): string | undefined {
  const header = headers[SIGNATURE_HEADER] ?? headers[`x-${SIGNATURE_HEADER}`];
  if (!header) return missingHeader(SIGNATURE_HEADER);
  const stated = (name: string) => valuesUnder(header.split(";"), `${name}=`)[0];
  const [signature, algorithm] = [stated("signature")?.toLowerCase(), stated("algorithm")];
  if (!signature || !algorithm)
    return `The header ${SIGNATURE_HEADER} has no ${signature ? "algorithm" : "signature"}.`;
  const hash = hashOf(algorithm);
  if (!hash) return `The header ${SIGNATURE_HEADER} names the algorithm ${quote(algorithm)}, which PayU does not use.`;
  const signs = (bytes: Buffer) => sameSignature(signature, digest(hash, bytes, secondKey));
  if (signs(body) || signs(trimmed(body))) return undefined;
  return `${MISMATCH} PayU has a second key for each point of sale, and so for each currency.`;
}
