import { createHmac, timingSafeEqual } from "node:crypto";

export const MISMATCH =
  "The signature does not match: the request was signed with a different secret, or was changed after signing.";

export const missingHeader = (name: string): string => `The header ${name} is missing.`;

/** Node reads a header's bytes as Latin-1, so this gives back the bytes that were signed. */
export const headerBytes = (text: string): Buffer => Buffer.from(text, "latin1");

export function hmac(
  algorithm: string,
  key: string | Buffer,
  parts: (string | Buffer)[],
  encoding: "hex" | "base64" | "base64url",
): string {
  const mac = createHmac(algorithm, key);
  for (const part of parts) mac.update(part);
  return mac.digest(encoding);
}

/** Compares in constant time, but for the length, which a signature does not keep secret. */
export function sameSignature(given: string, expected: string): boolean {
  if (given.length !== expected.length) return false;
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** The values under one key of a header such as `t=1,v1=a,v1=b`. */
export const valuesUnder = (entries: string[], prefix: string): string[] =>
  entries.flatMap((entry) => (entry.trimStart().startsWith(prefix) ? entry.trim().slice(prefix.length) : []));

/** Why a signed time is not fresh, if it is not. A tolerance of 0 accepts any time. */
export function staleness(signedAt: Date, receivedAt: Date, toleranceSeconds: number): string | undefined {
  const ageSeconds = Math.trunc((receivedAt.getTime() - signedAt.getTime()) / 1000);
  if (toleranceSeconds === 0 || Math.abs(ageSeconds) <= toleranceSeconds) return undefined;
  const side = ageSeconds > 0 ? "before" : "after";
  return `The signature is right, but its time is more than ${toleranceSeconds} seconds ${side} its arrival. Check this server's clock.`;
}

/** A secret that is used as text is most often spoilt by being pasted with a space or a line break. */
export function checkTextSecret(secret: string): string | undefined {
  if (secret === "") return "The secret is empty.";
  return secret === secret.trim() ? undefined : "The secret begins or ends with white space.";
}
