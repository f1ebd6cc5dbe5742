import { and, eq, isNull, notExists, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { callAttempts } from "@/db/schema/calls";
import { exceptions } from "@/db/schema/exceptions";
import { corrections, notifications, receipts } from "@/db/schema/inbox";
import type { Context, Transaction } from "@/lib/kernel/context";

export const BATCH_SIZE = 500;

/**
 * Joins `messages` to `notifications`: a forwarded original is a copy of the body, under an id made from its own.
 * Each use ends in `offset 0`, which makes it one index look-up for each notification.
 */
const IS_COPY = sql`messages.id between 'msg_' || replace(notifications.id::text, '-', '')
  and 'msg_' || replace(notifications.id::text, '-', '') || '~'`;

const copiesOf = (ids: string[]) => sql`array(
  select copy.id from notifications, lateral (select id from messages where ${IS_COPY} offset 0) copy
  where ${isAnyOf(notifications.id, ids)})`;

/** A condition on `notifications`: it is finished, nobody is working on it, and no copy may yet be sent. */
export const needsNoBody = (ctx: Context) =>
  and(
    isNull(notifications.dueAt),
    sql`not exists (
      select from messages join backlog using (seq) join endpoints on endpoints.id = backlog.endpoint_id
      where ${IS_COPY} and endpoints.removed_at is null offset 0)`,
    notExists(
      ctx.db
        .select()
        .from(exceptions)
        .where(and(eq(exceptions.notificationId, notifications.id), eq(exceptions.status, "open"))),
    ),
  );

/**
 * Drops notifications' bodies, and gives those that it did. Identities, facts and the timeline stay. The caller has
 * locked the notifications, so no replay of them starts meanwhile.
 */
export async function dropBodies(tx: Transaction, locked: string[]): Promise<string[]> {
  // A replay of a copy holds that copy. Only a statement that begins after the lock is had sees such a replay.
  await tx.db.execute(sql`select from messages where id = any(${copiesOf(locked)}) for no key update`);
  const unneeded = and(isAnyOf(notifications.id, locked), needsNoBody(tx));
  const ids = (await tx.db.select({ id: notifications.id }).from(notifications).where(unneeded)).map(({ id }) => id);
  await tx.db.update(receipts).set({ body: null, headers: null }).where(isAnyOf(receipts.notificationId, ids));
  await tx.db.update(callAttempts).set({ body: null }).where(isAnyOf(callAttempts.notificationId, ids));
  await tx.db.update(corrections).set({ body: null }).where(isAnyOf(corrections.notificationId, ids));
  await tx.db.execute(sql`
    with copies as (
      update messages set body = null where id = any(${copiesOf(ids)})
      returning endpoint_id, seq
    )
    update message_attempts attempt set reply = null from copies
    where attempt.endpoint_id = copies.endpoint_id and attempt.seq = copies.seq`);
  return ids;
}
