import type { Headers } from "@/lib/kernel/http";
import type { Arrival } from "../contract/provider";
import {
  headerBytes,
  hmac,
  MISMATCH,
  missingHeader,
  sameSignature,
  staleness,
  valuesUnder,
} from "../toolkit/signatures";
import { fromSeconds } from "../toolkit/times";

const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/;
const MIN_KEY_BYTES = 16;

const encodedKey = (secret: string) => secret.replace(/^whsec_/, "");
const keyOf = (secret: string) => Buffer.from(encodedKey(secret), "base64");

/** Svix sends the same three headers under its own name. One set is read, never a mixture. */
export function standardHeaders(headers: Headers) {
  const prefix = headers["svix-signature"] ? "svix" : "webhook";
  const [id, timestamp, signature] = ["id", "timestamp", "signature"].map((name) => headers[`${prefix}-${name}`]);
  return { prefix, id, timestamp, signature };
}

export const standardSignature = (id: string, timestamp: string, body: string | Buffer, secret: string): string =>
  hmac("sha256", keyOf(secret), [headerBytes(`${id}.${timestamp}.`), body], "base64");

export function checkStandardSecret(secret: string): string | undefined {
  if (/^wh[ps]k_/.test(secret)) return "Ed25519 keys are not supported: use a secret that begins with whsec_.";
  if (!BASE64.test(encodedKey(secret))) return "The secret must be whsec_ followed by base64.";
  return keyOf(secret).length < MIN_KEY_BYTES ? `The secret must hold at least ${MIN_KEY_BYTES} bytes.` : undefined;
}

export function verifyStandard(
  { headers, body, receivedAt }: Arrival,
  secret: string,
  toleranceSeconds: number,
): string | undefined {
  const { prefix, id, timestamp, signature } = standardHeaders(headers);
  if (!signature) return missingHeader(`${prefix}-signature`);
  if (!id) return missingHeader(`${prefix}-id`);
  if (!timestamp) return missingHeader(`${prefix}-timestamp`);
  const signedAt = fromSeconds(timestamp);
  if (!signedAt) return `The header ${prefix}-timestamp is not a time in seconds.`;
  const given = valuesUnder(signature.split(" "), "v1,");
  if (given.length === 0) return `The header ${prefix}-signature holds no v1 signature.`;
  const expected = standardSignature(id, timestamp, body, secret);
  if (!given.some((candidate) => sameSignature(candidate, expected))) return MISMATCH;
  return staleness(signedAt, receivedAt, toleranceSeconds);
}
