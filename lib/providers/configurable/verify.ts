import { createHash, hash } from "node:crypto";
import { alternativesOf, readsHeader } from "@/db/formats/mapping/syntax";
import type { Signing, Verification } from "@/db/formats/mapping/verification";
import type { Arrival } from "../contract/provider";
import { checkStandardSecret, verifyStandard } from "../standard/signature";
import {
  checkTextSecret,
  headerBytes,
  hmac,
  missingHeader,
  sameSignature,
  staleness,
  valuesUnder,
} from "../toolkit/signatures";
import { mismatchCause, NO_FIELDS } from "./mismatch";
import { textAt } from "./paths";
import { payloadOf } from "./payload";
import { checkPublicKey, isPlainlyPublic, isSignedBy } from "./public-key";
import { signedParts, type Signable } from "./template";
import { readTime, TIME_RULES } from "./time";

const MIN_TOKEN_CHARS = 16;
/** Each costs a check with the public key, and a provider that rotates its keys sends two. */
const MAX_PUBLIC_KEY_SIGNATURES = 5;
const KEY_PATTERNS = { hex: /^(?:[0-9a-f]{2})+$/i, base64: /^[\w+/-]{2,}={0,2}$/ };

/** A method whose signature is made with the source's own secret. */
export type SharedSigning = Exclude<Signing, { method: "public_key" }>;

export function checkSecretFor(verify: Verification, secret: string): string | undefined {
  if (verify.method === "none") return undefined;
  if (verify.method === "standard") return checkStandardSecret(secret);
  if (verify.method === "public_key") return checkPublicKey(verify.algorithm, secret);
  if (verify.method === "basic" && !secret.includes(":")) return "Write the secret as user:password.";
  if ((verify.method === "token" || verify.method === "basic") && secret.length < MIN_TOKEN_CHARS)
    return `${verify.method === "token" ? "A shared token" : "A user and its password"} must have at least ${MIN_TOKEN_CHARS} characters, since anyone may try to guess it.`;
  if (verify.method === "hmac" && verify.key !== "text" && !KEY_PATTERNS[verify.key].test(secret))
    return `The secret is not ${verify.key}, as the mapping says it is.`;
  return checkTextSecret(secret);
}

export function signableOf({ headers, body }: Pick<Arrival, "headers" | "body">): Signable {
  let parsed: { value: unknown } | undefined;
  function payload() {
    parsed ??= { value: payloadOf({ headers, body }) };
    return parsed.value;
  }
  return { headers, body, payload };
}

export function configuredSignature(verify: SharedSigning, request: Signable, secret: string, timestamp?: string) {
  const parts = signedParts(verify.signed, request, timestamp, secret);
  if (verify.method === "hash")
    return createHash(verify.algorithm).update(Buffer.concat(parts)).digest(verify.encoding);
  return hmac(
    verify.algorithm,
    verify.key === "text" ? secret : Buffer.from(secret, verify.key),
    parts,
    verify.encoding,
  );
}

const isInHeader = (path: string) => alternativesOf(path).every(readsHeader);

function entriesAt(path: string, prefix: string, { separator }: Signing, request: Signable) {
  const value = textAt(path, isInHeader(path) ? undefined : request.payload(), request.headers);
  if (value === undefined) return undefined;
  return valuesUnder(separator ? value.split(separator) : [value], prefix);
}

/** The signatures and the timestamp that a request states, or why it does not. */
export function statedSignatures(
  verify: Signing,
  request: Signable,
): { signatures: string[]; timestamp?: string; signedAt?: Date } | string {
  const signatures = entriesAt(verify.signature, verify.prefix, verify, request);
  if (!signatures && !readsHeader(verify.signature) && request.payload() === undefined) return NO_FIELDS;
  if (!signatures) return `The signature is missing: there is no ${verify.signature}.`;
  if (signatures.length === 0) return `Nothing in ${verify.signature} begins with "${verify.prefix}".`;
  if (verify.timestamp === undefined) return { signatures };
  const [timestamp] = entriesAt(verify.timestamp, verify.timestampPrefix, verify, request) ?? [];
  if (timestamp === undefined) return `The timestamp is missing from ${verify.timestamp}.`;
  const signedAt = readTime(timestamp, verify.timestampFormat);
  if (!signedAt) return `The timestamp in ${verify.timestamp} is not ${TIME_RULES[verify.timestampFormat]}.`;
  return { signatures, timestamp, signedAt };
}

/** Providers differ in the case of hexadecimal digits and in whether they pad base64. */
const normalised = (signature: string, encoding: Signing["encoding"]) =>
  encoding === "hex" ? signature.toLowerCase() : signature.replace(/==?$/, "");

function matches(
  verify: Signing,
  request: Signable,
  secret: string,
  signatures: string[],
  timestamp?: string,
): boolean {
  if (verify.method === "public_key") {
    const text = Buffer.concat(signedParts(verify.signed, request, timestamp));
    return signatures
      .slice(0, MAX_PUBLIC_KEY_SIGNATURES)
      .some((given) => isSignedBy(secret, verify.algorithm, text, Buffer.from(given, verify.encoding)));
  }
  const expected = normalised(configuredSignature(verify, request, secret, timestamp), verify.encoding);
  return signatures.some((given) => sameSignature(normalised(given, verify.encoding), expected));
}

function verifySigned(verify: Signing, arrival: Arrival, secret: string): string | undefined {
  const request = signableOf(arrival);
  const stated = statedSignatures(verify, request);
  if (typeof stated === "string") return stated;
  const { signatures, timestamp, signedAt } = stated;
  if (!matches(verify, request, secret, signatures, timestamp))
    return mismatchCause(verify, request, signatures, secret);
  // Whoever has a plain hash can extend its text without the secret, but only through padding that holds this byte.
  if (verify.method === "hash" && signedParts(verify.signed, request, timestamp).some((part) => part.includes(0)))
    return "The signed text holds a NUL byte, as one does that was extended after signing.";
  return signedAt && staleness(signedAt, arrival.receivedAt, verify.toleranceSeconds);
}

/** Hashed first, so that the comparison does not give away the secret's length. */
const isSecret = (given: Buffer, secret: string) => sameSignature(hash("sha256", given), hash("sha256", secret));

function verifyBasic({ headers: { authorization } }: Arrival, secret: string): string | undefined {
  if (!authorization) return `${missingHeader("authorization")} A proxy may have removed it.`;
  const encoded = /^basic +(\S+)$/i.exec(authorization)?.[1];
  if (!encoded) return "The header authorization is not of the scheme Basic.";
  return isSecret(Buffer.from(encoded, "base64"), secret) ? undefined : "The user and password are not the source's.";
}

export function verifyConfigured(verify: Verification, arrival: Arrival, secret: string): string | undefined {
  if (verify.method === "none") return undefined;
  // A secret from before the mapping changed might decode to an empty key, with which anyone could sign.
  const unfit = checkSecretFor(verify, secret);
  if (unfit) return unfit;
  if (verify.method !== "public_key" && isPlainlyPublic(secret))
    return "The source's secret is a public key, but the mapping does not verify with one.";
  if ("signed" in verify) return verifySigned(verify, arrival, secret);
  if (verify.method === "standard") return verifyStandard(arrival, secret, verify.toleranceSeconds);
  if (verify.method === "basic") return verifyBasic(arrival, secret);
  const given = textAt(`header:${verify.header}`, undefined, arrival.headers);
  if (given === undefined) return missingHeader(verify.header);
  if (isSecret(headerBytes(given), verify.prefix + secret)) return undefined;
  if (!given.startsWith(verify.prefix)) return `The header ${verify.header} does not begin with "${verify.prefix}".`;
  return `The token in the header ${verify.header} is not the source's.`;
}
