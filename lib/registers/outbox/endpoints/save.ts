import { inArray } from "drizzle-orm";
import { z } from "zod";
import type { Mode } from "@/db/columns";
import { ACK_RULES, endpoints } from "@/db/schema/outbox";
import { sources } from "@/db/schema/sources";
import type { Actor } from "@/lib/kernel/access";
import { id, mode, sourceSlug } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { checkUrl } from "@/lib/kernel/network/guard";
import { Refusal } from "@/lib/kernel/refusal";
import { seal } from "@/lib/kernel/sealing";
import { checkOwner } from "@/lib/registers/sources/owners";
import { newSigningSecret } from "../transports/webhook";
import { changeEndpoint, lockEndpoint } from "./change";

const url = z.string().trim().max(2000);

export const endpointChanges = z
  .object({
    url,
    name: z.string().trim().min(1).max(100).describe("The URL's host, if left out."),
    source: sourceSlug.describe("Short for `sources` with one slug."),
    sources: z.array(sourceSlug).max(200).describe("Only messages that these sources cause. Empty means all."),
    types: z.array(z.string()),
    originals: z.boolean().describe("Also send the providers' own notifications, ignored ones included."),
    ack: z.enum(ACK_RULES).describe("`exact`: 200 with the text/plain body OK, or 202 with no body."),
    strictOrder: z.boolean().describe("One message at a time, first in, first out. A failure holds back all the rest."),
    paused: z.boolean(),
    ownerId: id.describe("Who gets the exception when a message is undelivered."),
  })
  .partial();

export const newEndpoint = endpointChanges.extend({ url, mode });

async function findSourceIds(tx: Transaction, slugs: string[], endpointMode: Mode): Promise<number[]> {
  const rows = await tx.db.select().from(sources).where(inArray(sources.slug, slugs));
  return [...new Set(slugs)].map((slug) => {
    const source = rows.find((row) => row.slug === slug);
    if (!source) throw new Refusal(422, `There is no source named ${slug}.`);
    if (source.mode !== endpointMode)
      throw new Refusal(422, `${slug} is a ${source.mode} source, and this is a ${endpointMode} endpoint.`);
    return source.id;
  });
}

async function toColumns(tx: Transaction, changes: z.infer<typeof endpointChanges>, endpointMode: Mode) {
  const { source, sources: listed, url: address, ...rest } = changes;
  const slugs = source === undefined ? listed : [source, ...(listed ?? [])];
  if (rest.ownerId) await checkOwner(tx, "ownerId", rest.ownerId);
  return {
    ...rest,
    url: address === undefined ? undefined : checkUrl(tx, address, endpointMode).href,
    sourceIds: slugs && (await findSourceIds(tx, slugs, endpointMode)),
  };
}

export async function createEndpoint(
  tx: Transaction,
  actor: Actor,
  input: z.infer<typeof newEndpoint>,
): Promise<{ id: string; secret: string }> {
  const columns = await toColumns(tx, input, input.mode);
  const { href, host } = new URL(input.url);
  const createdAt = tx.now();
  const created = { id: newId(createdAt), secret: newSigningSecret() };
  await tx.db.insert(endpoints).values({
    ...columns,
    id: created.id,
    kind: "webhook",
    url: href,
    name: input.name ?? host,
    mode: input.mode,
    ownerId: input.ownerId ?? actor.userId,
    sealedSecret: seal(tx, created.secret),
    createdAt,
  });
  return created;
}

export async function updateEndpoint(
  tx: Transaction,
  endpointId: string,
  changes: z.infer<typeof endpointChanges>,
): Promise<void> {
  const endpoint = await lockEndpoint(tx, endpointId);
  const columns = await toColumns(tx, changes, endpoint.mode);
  // A name that is only the URL's host must not go on naming the old one.
  if (columns.url && (columns.name ?? endpoint.name) === new URL(endpoint.url).host)
    columns.name = new URL(columns.url).host;
  await changeEndpoint(tx, endpoint, columns);
}

/** Until the overlap ends, each attempt carries a signature by the old secret as well. */
export async function rotateSecret(tx: Transaction, endpointId: string, overlapHours: number): Promise<string> {
  const endpoint = await lockEndpoint(tx, endpointId);
  const secret = newSigningSecret();
  await changeEndpoint(tx, endpoint, {
    sealedSecret: seal(tx, secret),
    sealedPreviousSecret: endpoint.sealedSecret,
    previousSecretUntil: later(tx.now(), overlapHours * HOUR_MS),
  });
  return secret;
}
