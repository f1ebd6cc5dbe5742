// A source whose secret is its provider's public key.
import { constants, createPublicKey, verify, X509Certificate, type KeyObject } from "node:crypto";
import type { PublicKeySigning } from "@/db/formats/mapping/verification";

type Algorithm = PublicKeySigning["algorithm"];

const MIN_RSA_BITS = 2048;
const ED25519_BYTES = 32;
const MAX_KEPT_KEYS = 100;

/** A form's field of one line has lost a PEM's line breaks, and a setting may have them written as \n. */
function bytesOf(secret: string): Buffer {
  const bare = secret.replace(/-----[A-Z0-9 ]+-----|\\n|\s/g, "");
  return Buffer.from(bare, /^(?:[0-9a-f]{2})+$/i.test(bare) ? "hex" : "base64");
}

function parseKey(secret: string): KeyObject | undefined {
  const key = bytesOf(secret);
  const forms =
    key.length === ED25519_BYTES
      ? [() => createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: key.toString("base64url") } })]
      : [
          () => createPublicKey({ key, format: "der", type: "spki" }),
          () => createPublicKey({ key, format: "der", type: "pkcs1" }),
          () => new X509Certificate(key).publicKey,
        ];
  for (const form of forms)
    try {
      return form();
    } catch {
      // It may be in the next form.
    }
  return undefined;
}

const keys = new Map<string, KeyObject | undefined>();

function keyOf(secret: string): KeyObject | undefined {
  if (keys.size > MAX_KEPT_KEYS) keys.clear();
  if (!keys.has(secret)) keys.set(secret, parseKey(secret));
  return keys.get(secret);
}

/** Any 32 bytes are an Ed25519 key, so only one that says what it is can be told from a secret. */
export const isPlainlyPublic = (secret: string): boolean =>
  /^(?:-----BEGIN |MII|MCow)/.test(secret) && bytesOf(secret).length > ED25519_BYTES && keyOf(secret) !== undefined;

export function checkPublicKey(algorithm: Algorithm, secret: string): string | undefined {
  if (secret.includes("PRIVATE KEY")) return "This is a private key. Give the provider's public key.";
  const key = keyOf(secret);
  if (!key) return "The secret is not a public key in PEM, base64 or hexadecimal, as the mapping says it is.";
  const wanted = algorithm === "ed25519" ? "ed25519" : "rsa";
  if (key.asymmetricKeyType !== wanted)
    return `The public key is of the type ${key.asymmetricKeyType}, but the mapping's algorithm is ${algorithm}.`;
  const bits = key.asymmetricKeyDetails?.modulusLength ?? MIN_RSA_BITS;
  return bits < MIN_RSA_BITS ? `The RSA key has ${bits} bits. Under ${MIN_RSA_BITS}, it can be broken.` : undefined;
}

/** Of a key that `checkPublicKey` has passed. */
export function signatureBytes(secret: string): number {
  const bits = keyOf(secret)?.asymmetricKeyDetails?.modulusLength;
  return bits ? Math.ceil(bits / 8) : 2 * ED25519_BYTES;
}

export function isSignedBy(secret: string, algorithm: Algorithm, text: Buffer, signature: Buffer): boolean {
  const key = keyOf(secret);
  if (!key) return false;
  if (algorithm === "ed25519") return verify(null, text, key, signature);
  const padding = algorithm.includes("pss") ? constants.RSA_PKCS1_PSS_PADDING : constants.RSA_PKCS1_PADDING;
  return verify(algorithm.slice(algorithm.indexOf("sha")), text, { key, padding }, signature);
}
