import { inArray } from "drizzle-orm";
import { z } from "zod";
import type { Mode } from "@/db/columns";
import { ACK_RULES, ENDPOINT_FORMATS, endpoints, type Endpoint } from "@/db/schema/outbox";
import { sources, type Source } from "@/db/schema/sources";
import type { Actor } from "@/lib/kernel/access";
import { id, mode, sourceSlug } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { checkUrl } from "@/lib/kernel/network/guard";
import { Refusal } from "@/lib/kernel/refusal";
import { seal } from "@/lib/kernel/sealing";
import { checkStandardSecret } from "@/lib/providers/standard/signature";
import { checkOwner } from "@/lib/registers/sources/owners";
import { endpointHeaders } from "../headers";
import { DEFAULT_IN_FLIGHT, MAX_IN_FLIGHT, MAX_RATE_LIMIT } from "../limits";
import { sourceOfHandler } from "../transports/pass-through";
import { newSigningSecret } from "../transports/webhook";
import { changeEndpoint, lockEndpoint } from "./change";
import { checkHandler } from "./check-handler";

const url = z.string().trim().max(2000);

export const endpointChanges = z
  .object({
    url,
    name: z.string().trim().min(1).max(100).describe("The URL's host, if left out."),
    source: sourceSlug.describe("Short for `sources` with one slug."),
    sources: z.array(sourceSlug).max(200).describe("Only messages that these sources cause. Empty means all."),
    types: z
      .array(z.string().regex(/^[!-)+-~][ -)+-~]{0,199}\*?$/, "must be a type's name, which may end in *"))
      .max(200)
      .describe("Only these: types of message, or with the format `provider` the provider's own. Empty means all."),
    originals: z.boolean().describe("Also send the providers' own notifications, ignored ones included."),
    ack: z
      .enum(ACK_RULES)
      .describe("`exact`: 200 with the text/plain body OK, or 202 with no body; for `provider`, that provider's rule."),
    secret: z
      .string()
      .max(1000)
      .nullable()
      .describe("What to sign with. Null or absent means a new one, or with the format `provider` the source's."),
    headers: endpointHeaders,
    rateLimit: z.int().min(1).max(MAX_RATE_LIMIT).nullable().describe("The most requests a second. Null for no limit."),
    maxInFlight: z
      .int()
      .min(1)
      .max(MAX_IN_FLIGHT)
      .describe(`The most requests that await their replies at once. ${DEFAULT_IN_FLIGHT}, if left out.`),
    strictOrder: z.boolean().describe("One message at a time, first in, first out. A failure holds back all the rest."),
    paused: z.boolean(),
    ownerId: id.describe("Who gets the exception when a message is undelivered."),
  })
  .partial();

export const newEndpoint = endpointChanges.extend({
  url,
  mode,
  format: z
    .enum(ENDPOINT_FORMATS)
    .optional()
    .describe("`quittance`, the default, or `provider`: one source's own notifications, as its provider sends them."),
});

export type EndpointChanges = z.infer<typeof endpointChanges>;

async function findSources(tx: Transaction, { source, sources: listed }: EndpointChanges, endpointMode: Mode) {
  const slugs = source === undefined ? listed : [source, ...(listed ?? [])];
  if (!slugs) return undefined;
  const rows = await tx.db.select().from(sources).where(inArray(sources.slug, slugs));
  return [...new Set(slugs)].map((slug) => {
    const row = rows.find((one) => one.slug === slug);
    if (!row) throw new Refusal(422, `There is no source named ${slug}.`);
    if (row.mode !== endpointMode)
      throw new Refusal(422, `${slug} is a ${row.mode} source, and this is a ${endpointMode} endpoint.`);
    return row;
  });
}

function sealHeaders(tx: Transaction, headers: Record<string, string>): Buffer | null {
  const named = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  return named.length > 0 ? seal(tx, JSON.stringify(Object.fromEntries(named))) : null;
}

async function toColumns(tx: Transaction, changes: EndpointChanges, chosen: Source[] | undefined) {
  const { source, sources: listed, url: address, secret, headers, ...rest } = changes;
  if (rest.ownerId) await checkOwner(tx, "ownerId", rest.ownerId);
  return { ...rest, sourceIds: chosen?.map((one) => one.id), sealedHeaders: headers && sealHeaders(tx, headers) };
}

/** Gives the secret only where it was made here. Quittance never calls a listener's address, so any will do. */
export async function createEndpoint(
  tx: Transaction,
  actor: Actor,
  input: z.infer<typeof newEndpoint>,
  listensUntil?: Date,
): Promise<{ id: string; secret: string | null }> {
  const { href, host } = listensUntil ? new URL(input.url) : checkUrl(tx, input.url, input.mode);
  const chosen = await findSources(tx, input, input.mode);
  const isHandler = input.format === "provider";
  const given = input.secret ?? undefined;
  if (isHandler) {
    if (!chosen?.[0] || chosen.length > 1) throw new Refusal(422, "source: the format provider needs exactly one");
    checkHandler(chosen[0], input, tx.now());
  } else {
    const fault = given === undefined ? undefined : checkStandardSecret(given);
    if (fault) throw new Refusal(422, `secret: ${fault}`);
  }
  const createdAt = tx.now();
  const created = { id: newId(createdAt), secret: isHandler || given ? null : newSigningSecret() };
  await tx.db.insert(endpoints).values({
    ...(await toColumns(tx, input, chosen)),
    id: created.id,
    kind: "webhook",
    url: href,
    name: input.name ?? host,
    mode: input.mode,
    ownerId: input.ownerId ?? actor.userId,
    sealedSecret: seal(tx, given ?? created.secret ?? ""),
    borrowsSecret: isHandler && given === undefined,
    listensUntil,
    createdAt,
  });
  return created;
}

export async function updateEndpoint(tx: Transaction, endpointId: string, changes: EndpointChanges): Promise<void> {
  const endpoint = await lockEndpoint(tx, endpointId);
  const { secret, headers } = changes;
  const chosen = await findSources(tx, changes, endpoint.mode);
  const columns: Partial<Endpoint> = await toColumns(tx, changes, chosen);
  if (endpoint.format === "provider") {
    if (chosen && columns.sourceIds?.join() !== endpoint.sourceIds.join())
      throw new Refusal(422, "source: cannot change for the format provider. Add another endpoint instead.");
    checkHandler(await sourceOfHandler(tx, endpoint), changes, tx.now());
    if (secret !== undefined) Object.assign(columns, { sealedSecret: seal(tx, secret ?? ""), borrowsSecret: !secret });
  } else if (secret !== undefined) throw new Refusal(422, "secret: is changed by rotating it");

  if (changes.url !== undefined) {
    const [before, after] = [new URL(endpoint.url), checkUrl(tx, changes.url, endpoint.mode)];
    // Stored secrets are never handed to another server.
    if (endpoint.sealedHeaders && !headers && after.origin !== before.origin)
      throw new Refusal(422, "headers: must be given again, or removed, when the URL moves to another server");
    columns.url = after.href;
    // A name that is only the URL's host must not go on naming the old one.
    if ((columns.name ?? endpoint.name) === before.host) columns.name = after.host;
  }
  await changeEndpoint(tx, endpoint, columns);
}

/** Until the overlap ends, each attempt carries a signature by the old secret as well. */
export async function rotateSecret(tx: Transaction, endpointId: string, overlapHours: number): Promise<string> {
  const endpoint = await lockEndpoint(tx, endpointId);
  if (endpoint.format === "provider")
    throw new Refusal(422, "This endpoint signs as its provider does. Change its secret, or its source's, instead.");
  const secret = newSigningSecret();
  await changeEndpoint(tx, endpoint, {
    sealedSecret: seal(tx, secret),
    sealedPreviousSecret: endpoint.sealedSecret,
    previousSecretUntil: later(tx.now(), overlapHours * HOUR_MS),
  });
  return secret;
}
