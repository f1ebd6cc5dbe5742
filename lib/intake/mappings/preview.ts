import { z } from "zod";
import type { Mapping } from "@/db/formats/mapping/schema";
import { ATTEMPT_OUTCOMES } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { bookBatch } from "@/lib/intake/inbox/book-batch";
import type { Claimed } from "@/lib/intake/inbox/claim";
import { maskBody } from "@/lib/intake/inbox/detail-content";
import { translate } from "@/lib/intake/inbox/translate";
import { rehearse, type Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { excerpt, storableId } from "@/lib/kernel/text";
import { identifyConfigured } from "@/lib/providers/configurable/identify";
import { pathsIn } from "@/lib/providers/configurable/paths";
import { payloadOf } from "@/lib/providers/configurable/payload";
import type { Identity } from "@/lib/providers/contract/provider";
import { postingView, showPosting } from "@/lib/registers/ledger/view";
import { verifierOf } from "@/lib/registers/sources/verifier";
import { diagnose } from "./diagnose";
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
});

export const previewView = z.object({
  signature: z
    .object({
      cause: z.string().nullable().describe("Null if it verifies."),
      hint: z.string().nullable(),
      signedText: z.string().nullable().describe("The start of what the mapping takes to be signed."),
    })
    .nullable()
    .describe("Null for a stored notification's token, which is not kept."),
  externalId: z.string(),
  type: z.string().nullable(),
  sentAt: z.date().nullable(),
  outcome: z.enum(ATTEMPT_OUTCOMES).describe("What would become of it once it is verified."),
  note: z.string().nullable(),
  payment: z.object({ id: z.string(), facts: z.array(factView) }).nullable(),
  transfers: z.array(postingView),
  paths: z.array(z.object({ path: z.string(), value: z.string() })).describe("What the sample holds."),
});

function signatureOf(ctx: Context, source: Source, { verify }: Mapping, sample: Sample) {
  if (verify.method === "token" && sample.origin === "notification") return null;
  // A pasted sample is old by the time it is pasted.
  const lenient = sample.origin === "pasted" && verify.method !== "token" ? { ...verify, toleranceSeconds: 0 } : verify;
  return diagnose(lenient, sample, verifierOf(ctx, source).secret);
}

function offeredPaths({ headers, body }: Sample) {
  const offered = Object.keys(headers).map((name) => ({ path: `header:${name}`, value: "" }));
  for (const { path, value } of pathsIn(payloadOf({ headers, body: Buffer.from(maskBody(body.toString())) }))) {
    if (offered.length >= MAX_OFFERED_PATHS) break;
    offered.push({ path, value: excerpt(value, OFFERED_VALUE_CHARS) });
  }
  return offered;
}

const asIfStored = (source: Source, { headers, body, receivedAt }: Sample, identity: Identity): Claimed => ({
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
  const identity = identifyConfigured(mapping, sample);
  return {
    signature: signatureOf(ctx, source, mapping, sample),
    externalId: excerpt(identity.externalId ?? ""),
    type: identity.type === undefined ? null : excerpt(identity.type),
    sentAt: identity.sentAt ?? null,
    ...(await rehearseBooking(ctx, drafted, sample.stored ?? asIfStored(source, sample, identity))),
    paths: offeredPaths(sample),
  };
}
