import { z } from "zod";
import { particularsFormat } from "@/db/formats/facts";
import type { Mapping } from "@/db/formats/mapping/schema";
import { ATTEMPT_OUTCOMES } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { bookBatch } from "@/lib/intake/inbox/book-batch";
import type { Claimed } from "@/lib/intake/inbox/claim";
import { maskBody } from "@/lib/intake/inbox/detail-content";
import { translate } from "@/lib/intake/inbox/translate";
import { rehearse, type Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { found } from "@/lib/kernel/refusal";
import { excerpt, storableId } from "@/lib/kernel/text";
import { identifyConfigured } from "@/lib/providers/configurable/identify";
import { pathsIn } from "@/lib/providers/configurable/paths";
import { payloadOf } from "@/lib/providers/configurable/payload";
import type { Identity } from "@/lib/providers/contract/provider";
import { postingView, showPosting } from "@/lib/registers/ledger/view";
import { verifierOf } from "@/lib/registers/sources/verifier";
import { diagnose } from "./diagnose";
import { placeOf } from "./identities";
import { UNPROCESSED } from "./impact";
import type { Sample } from "./sample";
import { configurationOf } from "./versions";

const MAX_OFFERED_PATHS = 300;
const OFFERED_VALUE_CHARS = 60;

const optionalText = z.string().optional();

const factView = z.object({
  kind: z.string(),
  id: optionalText,
  status: optionalText,
  amount: optionalText,
  received: optionalText,
  currency: optionalText,
  moved: z.boolean().optional(),
  reference: optionalText,
  wallet: optionalText,
  email: optionalText,
  ...particularsFormat.shape,
});

export const previewView = z.object({
  signature: z
    .object({
      cause: z.string().nullable().describe("Null if it verifies."),
      hint: z.string().nullable(),
      signedText: z.string().nullable().describe("The start of what the mapping takes to be signed."),
    })
    .nullable()
    .describe("Null for a stored notification's token or password, which is not kept."),
  externalId: z.string(),
  events: z.int().describe("How many the sample holds. The rest is about the first, or a stored notification's own."),
  type: z.string().nullable(),
  sentAt: z.date().nullable(),
  outcome: z.enum(ATTEMPT_OUTCOMES).describe("What would become of it once it is verified."),
  note: z.string().nullable(),
  payment: z.object({ id: z.string(), facts: z.array(factView) }).nullable(),
  transfers: z.array(postingView),
  paths: z.array(z.object({ path: z.string(), value: z.string() })).describe("What the sample holds."),
});

function signatureOf(ctx: Context, source: Source, { verify, fetch }: Mapping, sample: Sample) {
  if ((verify.method === "token" || verify.method === "basic") && sample.origin === "notification") return null;
  // A pasted sample is old by the time it is pasted.
  const lenient =
    sample.origin === "pasted" && "toleranceSeconds" in verify ? { ...verify, toleranceSeconds: 0 } : verify;
  return diagnose({ verify: lenient, fetch }, sample, verifierOf(ctx, source).secret);
}

function offeredPaths({ headers, body, answer }: Sample) {
  const offered = new Map(Object.keys(headers).map((name) => [`header:${name}`, ""]));
  for (const bytes of answer ? [answer.body, body] : [body])
    for (const { path, value } of pathsIn(payloadOf({ headers, body: Buffer.from(maskBody(bytes.toString())) }))) {
      if (offered.size >= MAX_OFFERED_PATHS) break;
      if (!offered.has(path)) offered.set(path, excerpt(value, OFFERED_VALUE_CHARS));
    }
  return [...offered].map(([path, value]) => ({ path, value }));
}

const asIfStored = (source: Source, { headers, body, receivedAt, answer }: Sample, identity: Identity): Claimed => ({
  id: newId(receivedAt),
  sourceId: source.id,
  externalId: storableId(identity.externalId ?? ""),
  type: storableId(identity.type ?? "unknown"),
  origin: "webhook",
  receivedAt: receivedAt.toISOString(),
  sentAt: identity.sentAt?.toISOString() ?? null,
  ...UNPROCESSED,
  body,
  headers: JSON.stringify(headers),
  answer: answer?.body,
  answeredAt: answer?.at.toISOString(),
});

/** Goes through the real processing with the books as they stand, and undoes it. */
async function rehearseBooking(ctx: Context, source: Source, notification: Claimed) {
  const translated = translate(notification, source);
  const nothing = { payment: null, transfers: [] };
  if ("invalid" in translated) return { ...nothing, outcome: "invalid" as const, note: translated.invalid.message };
  const { outcomes, effects } = await rehearse(ctx, (tx) => bookBatch(tx, [notification], () => source));
  return {
    outcome: outcomes[0]?.outcome ?? "unchanged",
    note: "ignored" in translated ? translated.ignored : null,
    payment: ("reading" in translated && translated.reading.payment) || null,
    transfers: effects.transfers.map(showPosting),
  };
}

export async function previewMapping(
  ctx: Context,
  source: Source,
  mapping: Mapping,
  sample: Sample,
): Promise<z.infer<typeof previewView>> {
  const drafted = { ...source, settings: { ...configurationOf(source), mapping } };
  const identities = identifyConfigured(mapping, sample);
  const place = sample.stored ? placeOf(source, sample, sample.stored.externalId) : 0;
  const identity = found(identities[place] ?? identities[0], "event");
  const stored = sample.stored && { ...sample.stored, externalId: storableId(identity.externalId ?? "") };
  return {
    signature: signatureOf(ctx, source, mapping, sample),
    externalId: excerpt(identity.externalId ?? ""),
    events: identities.length,
    type: identity.type === undefined ? null : excerpt(identity.type),
    sentAt: identity.sentAt ?? null,
    ...(await rehearseBooking(ctx, drafted, stored ?? asIfStored(source, sample, identity))),
    paths: offeredPaths(sample),
  };
}
