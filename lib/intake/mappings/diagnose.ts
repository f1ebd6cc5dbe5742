// Says why a sample's signature fails, by trying the settings that are most often mistaken.
import type { HmacVerification, Verification } from "@/db/formats/mapping/schema";
import { ALGORITHMS, ENCODINGS, KEY_FORMS } from "@/db/formats/mapping/words";
import { excerpt } from "@/lib/kernel/text";
import { signedParts } from "@/lib/providers/configurable/template";
import { signableOf, statedSignatures, verifyConfigured } from "@/lib/providers/configurable/verify";
import type { Arrival } from "@/lib/providers/contract/provider";
import { parseJson } from "@/lib/providers/toolkit/json";
import { MISMATCH } from "@/lib/providers/toolkit/signatures";

const SHOWN_CHARS = 200;
const LABELS = {
  algorithm: "the algorithm",
  encoding: "the encoding",
  key: "the secret read as",
  signed: "the signed text",
};

function* otherSettings(verify: HmacVerification): Generator<HmacVerification> {
  const joined = verify.timestamp ? [".", ":", "", "\n"].map((between) => `{timestamp}${between}{body}`) : ["{body}"];
  for (const signed of new Set([verify.signed, ...joined]))
    for (const algorithm of ALGORITHMS)
      for (const encoding of ENCODINGS)
        for (const key of KEY_FORMS) yield { ...verify, signed, algorithm, encoding, key };
}

function otherBodies(body: Buffer): [string, string][] {
  const text = body.toString();
  const compact = parseJson(body) === undefined ? text : text.replace(/("(?:[^"\\]|\\.)*")|\s+/g, "$1");
  return [
    [text.trim(), "without the white space around it"],
    [`${text}\n`, "with a line break at its end"],
    [text.replaceAll("\n", "\r\n"), "with Windows line breaks"],
    [compact, "without its indentation"],
  ];
}

/** Beyond this, trying every setting would hold up the server. */
const MAX_DIAGNOSED_BYTES = 64 * 1024;

function hintFor(verify: HmacVerification, arrival: Arrival, secret: string): string | undefined {
  const passes = (settings: HmacVerification, body = arrival.body) =>
    !verifyConfigured({ ...settings, toleranceSeconds: 0 }, { ...arrival, body }, secret);
  for (const other of otherSettings(verify)) {
    if (!passes(other)) continue;
    const fields = (Object.keys(LABELS) as (keyof typeof LABELS)[]).filter((field) => other[field] !== verify[field]);
    return `It matches with ${fields.map((field) => `${LABELS[field]} ${other[field]}`).join(" and ")}.`;
  }
  const [, difference] = otherBodies(arrival.body).find(([text]) => passes(verify, Buffer.from(text))) ?? [];
  if (difference) return `It matches the body ${difference}, so the sample is not quite what was sent.`;
  const stated = statedSignatures(verify, signableOf(arrival));
  const prefix = typeof stated === "string" ? undefined : /^\w{1,12}=(?=[^=])/.exec(stated.signatures[0] ?? "")?.[0];
  return (
    prefix && `The signature begins with "${prefix}": set the prefix, and the separator if it has several entries.`
  );
}

export interface Diagnosis {
  cause: string | null;
  hint: string | null;
  signedText: string | null;
}

/** Never gives the signature that was expected, which would let the caller sign anything. */
export function diagnose(verify: Verification, arrival: Arrival, secret: string): Diagnosis {
  const cause = verifyConfigured(verify, arrival, secret) ?? null;
  if (cause !== MISMATCH || verify.method !== "hmac") return { cause, hint: null, signedText: null };
  const request = signableOf(arrival);
  const stated = statedSignatures(verify, request);
  const signed = Buffer.concat(signedParts(verify.signed, request, typeof stated === "string" ? "" : stated.timestamp));
  const hint = arrival.body.length <= MAX_DIAGNOSED_BYTES ? hintFor(verify, arrival, secret) : undefined;
  return { cause, hint: hint ?? null, signedText: excerpt(signed.toString(), SHOWN_CHARS) };
}
