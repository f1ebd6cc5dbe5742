import { eq, sql } from "drizzle-orm";
import { endpoints } from "@/db/schema/outbox";
import { spellTime } from "@/lib/kernel/calendar/days";
import { transaction, type Context } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { healExceptions, raiseExceptions, type ExceptionDraft, type Healing } from "@/lib/registers/exceptions/raise";
import { countInState } from "@/lib/registers/outbox/backlog";

const FAILING_LIMIT_MS = HOUR_MS;

/** A message takes over sixteen hours to become undelivered. Its endpoint's owner should hear of an outage sooner. */
export async function watchEndpoints(ctx: Context): Promise<void> {
  const raised: ExceptionDraft[] = [];
  const healed: Healing[] = [];
  const failingBefore = later(ctx.now(), -FAILING_LIMIT_MS);
  const rows = await ctx.db
    .select({ endpoint: endpoints, retrying: countInState(sql`endpoints.id`, "retrying") })
    .from(endpoints)
    .where(eq(endpoints.kind, "webhook"));
  for (const { endpoint, retrying } of rows) {
    const { id, name, ownerId, failingSince, removedAt } = endpoint;
    const key = `silence/endpoint/${id}`;
    if (removedAt || retrying === 0 || !failingSince || failingSince > failingBefore) {
      healed.push({ key, because: "Messages are no longer piling up for this endpoint." });
    } else {
      const cause = `${name} has acknowledged nothing since ${spellTime(failingSince)}, and its messages are piling up.`;
      const fault = `Messages are piling up for ${name}.`;
      raised.push({ key, kind: "backlog_growing", fault, cause, ownerId, link: `/endpoints/${id}` });
    }
  }
  await transaction(ctx, async (tx) => {
    await healExceptions(tx, healed);
    await raiseExceptions(tx, raised);
  });
}
