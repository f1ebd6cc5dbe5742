import { and, eq, isNotNull, isNull, sql } from "drizzle-orm";
import { backfills, backlog, endpoints, missedNotifications, type Endpoint } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { found } from "@/lib/kernel/refusal";
import { healExceptions } from "@/lib/registers/exceptions/raise";
import { goneKey, undeliveredKey } from "../sending/exceptions";
import { OUTBOX_DUTY } from "../store";

export const isWebhook = and(eq(endpoints.kind, "webhook"), isNull(endpoints.removedAt));

/** Locks an endpoint, which holds off its sender until the transaction ends. */
export async function lockEndpoint(tx: Transaction, id: string): Promise<Endpoint> {
  const [endpoint] = await tx.db
    .select()
    .from(endpoints)
    .where(and(eq(endpoints.id, id), isWebhook))
    .for("no key update");
  return found(endpoint, "endpoint");
}

/** Whatever a person changes may be the cure, so it also ends the endpoint's rest. A new address is tried at once. */
export async function changeEndpoint(
  tx: Transaction,
  { id, url }: Endpoint,
  changes: Partial<Endpoint> = {},
): Promise<void> {
  await tx.db
    .update(endpoints)
    .set({ ...changes, restUntil: null })
    .where(eq(endpoints.id, id));
  if (changes.url !== undefined && changes.url !== url)
    await tx.db
      .update(backlog)
      .set({ ready: true, dueAt: null })
      .where(and(eq(backlog.endpointId, id), isNotNull(backlog.dueAt)));
  wake(tx, OUTBOX_DUTY);
}

/** What they have written still leaves. */
export async function stopBackfills(tx: Transaction, endpointId: string): Promise<void> {
  await tx.db
    .update(backfills)
    .set({ endedAt: tx.now(), stopped: true })
    .where(and(eq(backfills.endpointId, endpointId), isNull(backfills.endedAt)));
}

/** Removes an endpoint. Its messages stay on record. Those that were waiting are never sent. */
export async function removeEndpoint(tx: Transaction, endpoint: Endpoint): Promise<void> {
  await changeEndpoint(tx, endpoint, { removedAt: tx.now() });
  await stopBackfills(tx, endpoint.id);
  await tx.db.delete(missedNotifications).where(eq(missedNotifications.endpointId, endpoint.id));
  const undelivered = await tx.db.execute<{ key: string }>(sql`
    select key from exceptions where status = 'open' and kind = 'message_undelivered'
      and (select endpoint_id from messages where id = split_part(exceptions.key, ':', 2)) = ${endpoint.id}`);
  const keys = [goneKey(endpoint), ...undelivered.map(({ key }) => key)];
  if (endpoint.kind !== "webhook") keys.push(undeliveredKey(endpoint, ""));
  await healExceptions(
    tx,
    keys.map((key) => ({ key, because: `${endpoint.name} was removed.` })),
  );
}
