// Says why a sample's signature fails, by trying the settings that are most often mistaken.
import type { Mapping } from "@/db/formats/mapping/schema";
import type { Signing } from "@/db/formats/mapping/verification";
import { ALGORITHMS, ENCODINGS, HASH_ALGORITHMS, KEY_FORMS, PUBLIC_KEY_ALGORITHMS } from "@/db/formats/mapping/words";
import { excerpt } from "@/lib/kernel/text";
import { checkAgainstAnswer } from "@/lib/providers/configurable/fetch";
import { signedParts } from "@/lib/providers/configurable/template";
import { signableOf, statedSignatures, verifyConfigured } from "@/lib/providers/configurable/verify";
import type { Arrival } from "@/lib/providers/contract/provider";
import { parseJson } from "@/lib/providers/toolkit/json";

const SHOWN_CHARS = 200;
const LABELS = {
  method: "the method",
  algorithm: "the algorithm",
  encoding: "the encoding",
  key: "the secret read as",
  signed: "the signed text",
};

function* otherSettings(verify: Signing): Generator<Signing> {
  const joined = verify.timestamp ? [".", ":", "", "\n"].map((between) => `{timestamp}${between}{body}`) : ["{body}"];
  const texts = new Set([verify.signed.replaceAll("{secret}", ""), ...joined]);
  for (const signed of texts)
    for (const encoding of ENCODINGS)
      if (verify.method === "public_key")
        for (const algorithm of PUBLIC_KEY_ALGORITHMS) yield { ...verify, signed, algorithm, encoding };
      else
        for (const algorithm of ALGORITHMS)
          for (const key of KEY_FORMS) yield { ...verify, method: "hmac", signed, algorithm, encoding, key };
  if (verify.method === "public_key") return;
  const withSecret = [...texts].flatMap((text) => [`${text}{secret}`, `{secret}${text}`]);
  for (const signed of new Set(verify.method === "hash" ? [verify.signed, ...withSecret] : withSecret))
    for (const algorithm of HASH_ALGORITHMS)
      for (const encoding of ENCODINGS) yield { ...verify, method: "hash", signed, algorithm, encoding };
}

function differences(given: Record<string, unknown>, other: Record<string, unknown>): string[] {
  const [was, is] = [given, other].map((settings): Record<string, unknown> => ({ key: "text", ...settings }));
  return Object.entries(LABELS).flatMap(([field, label]) =>
    is?.[field] === was?.[field] ? [] : `${label} ${String(is?.[field])}`,
  );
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

function hintFor(verify: Signing, arrival: Arrival, secret: string): string | undefined {
  const passes = (settings: Signing, body = arrival.body) =>
    !verifyConfigured({ ...settings, toleranceSeconds: 0 }, { ...arrival, body }, secret);
  for (const other of otherSettings(verify)) {
    if (!passes(other)) continue;
    return `It matches with ${differences(verify, other).join(" and ")}.`;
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
export function diagnose(
  { verify, fetch }: Pick<Mapping, "verify" | "fetch">,
  arrival: Arrival,
  secret: string,
): Diagnosis {
  const cause = verifyConfigured(verify, arrival, secret);
  const plain = { cause: cause ?? (fetch && checkAgainstAnswer(fetch, arrival)) ?? null, hint: null, signedText: null };
  if (!cause || !("signed" in verify)) return plain;
  const request = signableOf(arrival);
  const stated = statedSignatures(verify, request);
  const isOnlyStale = !verifyConfigured({ ...verify, toleranceSeconds: 0 }, arrival, secret);
  if (typeof stated === "string" || isOnlyStale) return plain;
  const signed = Buffer.concat(signedParts(verify.signed, request, stated.timestamp));
  const hint = arrival.body.length <= MAX_DIAGNOSED_BYTES ? hintFor(verify, arrival, secret) : undefined;
  return { cause, hint: hint ?? null, signedText: excerpt(signed.toString(), SHOWN_CHARS) };
}
