import { sql } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/bulk";
import { notifications, replays } from "@/db/schema/inbox";
import type { Actor } from "@/lib/kernel/access";
import { rehearse, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { checkOwner } from "@/lib/registers/sources/owners";
import { bookBatch, type BookedBatch } from "./book-batch";
import { readUnclaimed } from "./claim";
import { PROCESS_INBOX } from "./store";

export interface ReplayOrder {
  reason: string;
  /** Whose the exception is if it fails. The actor's, if absent. */
  ownerId?: string;
  /** A bulk replay's notifications yield to live traffic. */
  bulkReplayId?: string;
}

/** Queues notifications again under their own identity, and gives how many there were. */
export async function queueReplays(
  tx: Transaction,
  { userId }: Pick<Actor, "userId">,
  ids: string[],
  { reason, ownerId = userId, bulkReplayId }: ReplayOrder,
): Promise<number> {
  await checkOwner(tx, "ownerId", ownerId);
  const at = tx.now();
  // One that is in the queue already keeps its place, so that a replay never delays live traffic.
  const isQueued = sql`${notifications.state} = 'queued'`;
  const queued = await tx.db
    .update(notifications)
    .set({
      state: "queued",
      dueAt: sql`case when ${isQueued} then ${notifications.dueAt} else ${at}::timestamptz end`,
      tries: 0,
      leaseId: null,
      leaseUntil: null,
      ownerId,
      background: bulkReplayId ? sql`${notifications.background} or not ${isQueued}` : false,
    })
    .where(isAnyOf(notifications.id, ids))
    .returning({ notificationId: notifications.id, afterAttempt: notifications.attempts });
  await insertMany(
    tx.db,
    replays,
    queued.map((row) => ({ ...row, id: newId(at), at, userId, ownerId, reason, bulkReplayId })),
  );
  wake(tx, PROCESS_INBOX);
  return queued.length;
}

/** What processing these notifications now would do. Give it a few hundred at a time. */
export const previewReplay = (ctx: Context, ids: string[]): Promise<BookedBatch> =>
  rehearse(ctx, async (tx) => bookBatch(tx, await readUnclaimed(tx, ids)));
