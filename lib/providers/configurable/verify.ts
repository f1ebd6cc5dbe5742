import { hash } from "node:crypto";
import type { HmacVerification, Verification } from "@/db/formats/mapping/schema";
import { alternativesOf, readsHeader } from "@/db/formats/mapping/syntax";
import type { Arrival } from "../contract/provider";
import { checkStandardSecret, verifyStandard } from "../standard/signature";
import {
  checkTextSecret,
  headerBytes,
  hmac,
  MISMATCH,
  missingHeader,
  sameSignature,
  staleness,
  valuesUnder,
} from "../toolkit/signatures";
import { textAt } from "./paths";
import { payloadOf } from "./payload";
import { signedParts, type Signable } from "./template";
import { readTime, TIME_RULES } from "./time";

const MIN_TOKEN_CHARS = 16;
const KEY_PATTERNS = { hex: /^(?:[0-9a-f]{2})+$/i, base64: /^[\w+/-]{2,}={0,2}$/ };

export function checkSecretFor(verify: Verification, secret: string): string | undefined {
  if (verify.method === "standard") return checkStandardSecret(secret);
  if (verify.method === "token" && secret.length < MIN_TOKEN_CHARS)
    return `A shared token must have at least ${MIN_TOKEN_CHARS} characters, since anyone may try to guess it.`;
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

export function configuredSignature(verify: HmacVerification, request: Signable, secret: string, timestamp?: string) {
  const key = verify.key === "text" ? secret : Buffer.from(secret, verify.key);
  return hmac(verify.algorithm, key, signedParts(verify.signed, request, timestamp), verify.encoding);
}

function entriesAt(path: string, prefix: string, { separator }: HmacVerification, request: Signable) {
  const onlyHeaders = alternativesOf(path).every(readsHeader);
  const value = textAt(path, onlyHeaders ? undefined : request.payload(), request.headers);
  if (value === undefined) return undefined;
  return valuesUnder(separator ? value.split(separator) : [value], prefix);
}

/** The signatures and the timestamp that a request states, or why it does not. */
export function statedSignatures(
  verify: HmacVerification,
  request: Signable,
): { signatures: string[]; timestamp?: string; signedAt?: Date } | string {
  const signatures = entriesAt(verify.signature, verify.prefix, verify, request);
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
const normalised = (signature: string, encoding: HmacVerification["encoding"]) =>
  encoding === "hex" ? signature.toLowerCase() : signature.replace(/==?$/, "");

function verifyHmac(verify: HmacVerification, arrival: Arrival, secret: string): string | undefined {
  const request = signableOf(arrival);
  const stated = statedSignatures(verify, request);
  if (typeof stated === "string") return stated;
  const expected = normalised(configuredSignature(verify, request, secret, stated.timestamp), verify.encoding);
  if (!stated.signatures.some((given) => sameSignature(normalised(given, verify.encoding), expected))) return MISMATCH;
  return stated.signedAt && staleness(stated.signedAt, arrival.receivedAt, verify.toleranceSeconds);
}

export function verifyConfigured(verify: Verification, arrival: Arrival, secret: string): string | undefined {
  // A secret from before the mapping changed might decode to an empty key, with which anyone could sign.
  const unfit = checkSecretFor(verify, secret);
  if (unfit) return unfit;
  if (verify.method === "hmac") return verifyHmac(verify, arrival, secret);
  if (verify.method === "standard") return verifyStandard(arrival, secret, verify.toleranceSeconds);
  const given = textAt(`header:${verify.header}`, undefined, arrival.headers);
  if (given === undefined) return missingHeader(verify.header);
  // Hashed first, so that the comparison does not give away the token's length.
  const matches = sameSignature(hash("sha256", headerBytes(given)), hash("sha256", verify.prefix + secret));
  return matches ? undefined : `The token in the header ${verify.header} is not the source's.`;
}
