// A listener is a test endpoint that `quittance listen` fetches from, so that it needs no public address.
import { and, eq, lt } from "drizzle-orm";
import { z } from "zod";
import { endpoints, type Endpoint } from "@/db/schema/outbox";
import type { Actor } from "@/lib/kernel/access";
import { sourceSlug } from "@/lib/kernel/api/fields";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { providerOf } from "@/lib/providers/registry";
import { findSource } from "@/lib/registers/sources/find";
import { isWebhook, lockEndpoint, removeEndpoint } from "../endpoints/change";
import { createEndpoint, newEndpoint } from "../endpoints/save";

/** One that has not asked for messages for this long is removed. */
export const LISTENER_LIFE_MS = 10 * MINUTE_MS;

export const newListener = newEndpoint.pick({ format: true, types: true, ack: true, secret: true }).extend({
  source: sourceSlug,
  url: z
    .url({ protocol: /^https?$/ })
    .max(2000)
    .describe("Where the caller forwards messages. It is only shown."),
});

export async function startListener(tx: Transaction, actor: Actor, input: z.infer<typeof newListener>) {
  const source = await findSource(tx, input.source);
  if (source.mode !== "test")
    throw new Refusal(422, "Only a test source can be listened to: this one's money is real.");
  if (input.format === "provider" && !input.secret && providerOf(source).secretHeaders(source.settings).length > 0)
    throw new Refusal(422, "secret: is needed, since this provider's requests would show the source's own");
  const { origin, pathname, host } = new URL(input.url);
  const listener = { ...input, url: origin + pathname, mode: source.mode, name: `Listener on ${host}`.slice(0, 100) };
  return createEndpoint(tx, actor, listener, later(tx.now(), LISTENER_LIFE_MS));
}

export async function lockListener(tx: Transaction, { userId }: Actor, id: string): Promise<Endpoint> {
  const endpoint = await lockEndpoint(tx, id);
  if (!endpoint.listensUntil || endpoint.ownerId !== userId) throw new Refusal(404, "There is no such listener.");
  return endpoint;
}

export async function removeSilentListeners(ctx: Context): Promise<boolean> {
  const isSilent = and(isWebhook, lt(endpoints.listensUntil, ctx.now()));
  for (const { id } of await ctx.db.select({ id: endpoints.id }).from(endpoints).where(isSilent))
    await transaction(ctx, async (tx) => {
      const [endpoint] = await tx.db
        .select()
        .from(endpoints)
        .where(and(eq(endpoints.id, id), isSilent))
        .for("no key update");
      if (endpoint) await removeEndpoint(tx, endpoint);
    });
  return false;
}
