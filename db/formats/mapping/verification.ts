// How a configurable source knows that a request is its provider's.
import { z } from "zod";
import { toleranceSeconds } from "../tolerance";
import { anyPath, headerName, text } from "./fields";
import { hasCuts, isConstant, isPath, PLACEHOLDER, placeholderPath } from "./syntax";
import { ALGORITHMS, ENCODINGS, HASH_ALGORITHMS, KEY_FORMS, PUBLIC_KEY_ALGORITHMS, TIME_FORMATS } from "./words";

const affix = text(40).default("");

/** A request is signed afresh for a handler by writing to these places, which a cut would not say how to do. */
const statedPath = anyPath.refine((path) => !hasCuts(path), "must not cut text: use the prefix and the separator");

const PLACEHOLDERS = "{body}, {timestamp}, {header:name} and {field:path}";

const signing = (signed: string, placeholders = PLACEHOLDERS) => ({
  signature: statedPath.refine((path) => !isConstant(path), "must be a header or a field"),
  separator: affix.describe("Splits the signature's value into entries."),
  prefix: affix.describe("What an entry that holds a signature begins with."),
  signed: text(500).default(signed).describe(`Text with ${placeholders}.`),
  timestamp: statedPath.optional(),
  timestampPrefix: affix,
  timestampFormat: z.enum(TIME_FORMATS).default("seconds"),
  toleranceSeconds,
});

function checkSignedText(given: { method: string; signed: string; timestamp?: string }, check: z.RefinementCtx): void {
  const refuse = (message: string) => check.addIssue({ code: "custom", path: ["signed"], message });
  const names = [...given.signed.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
  const isHash = given.method === "hash";
  const isKnown = (name: string) =>
    name === "body" || name === "timestamp" || (isHash && name === "secret") || isPath(placeholderPath(name) ?? "");
  if (!names.every(isKnown)) refuse(`may hold only ${isHash ? "{secret}, " : ""}${PLACEHOLDERS}`);
  else if (isHash && !names.includes("secret")) refuse("must hold {secret}, or anyone could make the hash");
  else if (!names.some((name) => name === "body" || name.startsWith("field:")))
    refuse("must hold {body} or a {field:path}, or the signature would vouch for nothing");
  else if (names.includes("timestamp") !== (given.timestamp !== undefined))
    refuse("must hold {timestamp} if, and only if, a timestamp is stated");
}

const hmac = z
  .strictObject({
    method: z.literal("hmac"),
    algorithm: z.enum(ALGORITHMS).default("sha256"),
    encoding: z.enum(ENCODINGS).default("hex"),
    key: z.enum(KEY_FORMS).default("text").describe("How the secret becomes the key."),
    ...signing("{body}"),
  })
  .superRefine(checkSignedText);

const hash = z
  .strictObject({
    method: z.literal("hash").describe("A plain hash of text that includes the secret."),
    algorithm: z.enum(HASH_ALGORITHMS).default("sha256"),
    encoding: z.enum(ENCODINGS).default("hex"),
    ...signing("{body}{secret}", `{secret}, ${PLACEHOLDERS}`),
  })
  .superRefine(checkSignedText);

const publicKey = z
  .strictObject({
    method: z.literal("public_key").describe("The source's secret is the provider's public key."),
    algorithm: z.enum(PUBLIC_KEY_ALGORITHMS).default("rsa-sha256"),
    encoding: z.enum(ENCODINGS).default("base64"),
    ...signing("{body}"),
  })
  .superRefine(checkSignedText);

const token = z.strictObject({
  method: z.literal("token"),
  header: headerName,
  prefix: affix.describe('What comes before the token, such as "Bearer ".'),
});

const basic = z.strictObject({ method: z.literal("basic").describe("The source's secret is user:password.") });

const standard = z.strictObject({ method: z.literal("standard"), toleranceSeconds });

const none = z.strictObject({ method: z.literal("none").describe("Only what `fetch` gives is believed.") });

export const verification = z.discriminatedUnion("method", [hmac, hash, publicKey, token, basic, standard, none]);

export type Verification = z.output<typeof verification>;
/** A method that has a signature over a text of the mapping's own. */
export type Signing = Extract<Verification, { signed: string }>;
export type PublicKeySigning = z.output<typeof publicKey>;
