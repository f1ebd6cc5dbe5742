import { and, eq, gt } from "drizzle-orm";
import { attempts, notifications } from "@/db/schema/inbox";
import { transaction, type Context } from "@/lib/context";
import { later, SECOND_MS } from "@/lib/durations";
import { raiseExceptions } from "@/lib/exceptions/raise";
import { errorMessage } from "@/lib/log";
import { excerpt } from "@/lib/text";
import { LEASE_MS, type Claimed } from "./claim";
import { aboutNotification } from "./finish";

export const MAX_TRIES = 8;
export const MAX_CRASHES = 5;
/** With eight tries, the waits come to about 18 minutes. */
const BACKOFF_FACTOR = 3;

const backoffMs = (tries: number): number => SECOND_MS * BACKOFF_FACTOR ** (tries - 1) * (0.75 + Math.random() / 2);

/** Changes the row only under our lease, and says whether it did. */
async function change(tx: Context, id: string, leaseId: string, values: Partial<typeof notifications.$inferInsert>) {
  const mine = and(eq(notifications.id, id), eq(notifications.leaseId, leaseId));
  return (await tx.db.update(notifications).set(values).where(mine).returning({ id: notifications.id })).length > 0;
}

const UNLEASED = { leaseId: null, leaseUntil: null };

async function giveUp(tx: Context, notification: Claimed, leaseId: string, cause: string): Promise<void> {
  await change(tx, notification.id, leaseId, { ...UNLEASED, state: "exception", dueAt: null });
  await raiseExceptions(tx, [{ ...aboutNotification(notification), kind: "processing_failed", cause }]);
}

/** A passing failure: backs off, or after the last try hands the notification to a person. */
export function recordFailure(ctx: Context, notification: Claimed, leaseId: string, error: unknown): Promise<void> {
  const { id, tries } = notification;
  const note = excerpt(errorMessage(error));
  return transaction(ctx, async (tx) => {
    const at = tx.now();
    const isLast = tries >= MAX_TRIES;
    if (
      !(await change(tx, id, leaseId, {
        state: "retrying",
        dueAt: later(at, backoffMs(tries)),
        ...(!isLast && UNLEASED),
      }))
    )
      return;
    await tx.db
      .insert(attempts)
      .values({ notificationId: id, number: notification.attempts, at, outcome: "failed", note });
    if (isLast)
      await giveUp(tx, notification, leaseId, `Processing failed ${MAX_TRIES} times. The last error: ${note}`);
  });
}

/**
 * Counts the next try of a notification that was tried before, and gives it back to be processed, unless it keeps
 * killing the worker. A try that was counted and left no attempt was a crash.
 */
export function beginRetry(ctx: Context, notification: Claimed, leaseId: string): Promise<Claimed | undefined> {
  const { id, tries, attempts: number } = notification;
  return transaction(ctx, async (tx) => {
    const at = tx.now();
    const counted = { tries: tries + 1, attempts: number + 1 };
    if (!(await change(tx, id, leaseId, { ...counted, leaseUntil: later(at, LEASE_MS) }))) return undefined;
    const note = "The worker stopped, or lost the database, before this attempt was committed.";
    await tx.db
      .insert(attempts)
      .values({ notificationId: id, number, at, outcome: "crashed", note })
      .onConflictDoNothing();
    const crashes = await tx.db.$count(
      attempts,
      and(eq(attempts.notificationId, id), gt(attempts.number, number - tries), eq(attempts.outcome, "crashed")),
    );
    if (crashes < MAX_CRASHES) return { ...notification, ...counted };
    await giveUp(tx, notification, leaseId, `The worker stopped ${MAX_CRASHES} times while processing it.`);
    return undefined;
  });
}
