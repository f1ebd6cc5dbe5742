// Why a signature does not match, where the request itself shows it. No cause quotes the request, so causes group.
import { readsHeader } from "@/db/formats/mapping/syntax";
import type { Signing } from "@/db/formats/mapping/verification";
import { MISMATCH } from "../toolkit/signatures";
import { textAt } from "./paths";
import { signatureBytes } from "./public-key";
import { signedPaths, type Signable } from "./template";

export const NO_FIELDS = "The body is neither JSON nor a form, so the fields of its signature cannot be read.";
const OTHER_KEY =
  "The signature does not match: it was made for another public key, or the request was changed after signing.";

const DIGEST_BYTES = { md5: 16, sha1: 20, sha256: 32, sha384: 48, sha512: 64 };
const FORMS = { hex: /^(?:[0-9a-f]{2})+$/i, base64: /^[A-Za-z0-9+/]+={0,2}$/, base64url: /^[\w-]+={0,2}$/ };

const lengthIn = (signature: string, encoding: Signing["encoding"]) =>
  FORMS[encoding].test(signature) ? Buffer.from(signature, encoding).length : undefined;

function formFault(verify: Signing, signature: string, secret: string): string | undefined {
  const { method, encoding, algorithm } = verify;
  const wanted = method === "public_key" ? signatureBytes(secret) : DIGEST_BYTES[verify.algorithm];
  if (lengthIn(signature, encoding) === wanted) return undefined;
  if (/^\w{1,12}[=,][^=]/.test(signature))
    return "The signature begins with a name, as in v1=. Give the mapping its prefix, and its separator if it has several entries.";
  const encodings = Object.keys(FORMS) as Signing["encoding"][];
  const used = encodings.find((one) => lengthIn(signature, one) !== undefined);
  if (!used) return `The signature is not written in ${encoding}, as the mapping says it is.`;
  const bytes = lengthIn(signature, used) ?? 0;
  if (bytes === wanted) return `The signature is written in ${used}, but the mapping says ${encoding}.`;
  const [digest] = Object.entries(DIGEST_BYTES).find(([, size]) => size === bytes) ?? [];
  if (method !== "public_key" && digest)
    return `The signature has the length of ${digest} in ${used}, but the mapping says ${algorithm} in ${encoding}.`;
  if (method !== "public_key" && bytes >= 128)
    return "The signature is as long as an RSA one, but the mapping does not verify with a public key.";
  return `The signature does not have the length of ${method === "public_key" ? "one by the source's public key" : `${algorithm} in ${encoding}`}.`;
}

export function mismatchCause(verify: Signing, request: Signable, signatures: string[], secret: string): string {
  const faults = signatures.map((signature) => formFault(verify, signature, secret));
  if (faults[0] && faults.every(Boolean)) return faults[0];
  const paths = signedPaths(verify.signed);
  if (paths.some((path) => !readsHeader(path)) && request.payload() === undefined) return NO_FIELDS;
  const isAbsent = (path: string) =>
    textAt(path, readsHeader(path) ? undefined : request.payload(), request.headers) === undefined;
  const absent = paths.filter(isAbsent);
  const mismatch = verify.method === "public_key" ? OTHER_KEY : MISMATCH;
  return absent.length > 0
    ? `${mismatch} It has no ${absent.join(" or ")}, which the mapping takes to be signed.`
    : mismatch;
}
