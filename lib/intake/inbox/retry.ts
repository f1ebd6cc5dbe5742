import { and, eq, gt, sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { attempts, notifications } from "@/db/schema/inbox";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { backoffMs, later } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import { raiseExceptions } from "@/lib/registers/exceptions/raise";
import { LEASE_MS, MAX_BATCH_ROWS, type Claimed } from "./claim";
import { aboutNotification } from "./finish";

export const MAX_TRIES = 8;
export const MAX_CRASHES = 5;

/** Changes a notification only while this worker holds its lease, and says whether it did. */
async function change(
  tx: Transaction,
  id: string,
  leaseId: string,
  values: Partial<typeof notifications.$inferInsert>,
) {
  const mine = and(eq(notifications.id, id), eq(notifications.leaseId, leaseId));
  return (await tx.db.update(notifications).set(values).where(mine).returning({ id: notifications.id })).length > 0;
}

const UNLEASED = { leaseId: null, leaseUntil: null };

async function giveUp(tx: Transaction, notification: Claimed, leaseId: string, cause: string): Promise<void> {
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
 * Counts the next try of notifications that were tried before, and gives them back to be processed, except any that
 * keeps killing the worker. A try that was counted and left no attempt was a crash.
 */
export function beginRetry(ctx: Context, batch: Claimed[], leaseId: string): Promise<Claimed[]> {
  return transaction(ctx, async (tx) => {
    const at = tx.now();
    const note = "The worker stopped, or lost the database, before this attempt was committed.";
    const ids = arrayOf(
      batch.map(({ id }) => id),
      "uuid",
    );
    const leased = await tx.db.execute<{ id: string }>(sql`
      with counted as (
        update notifications set tries = tries + 1, attempts = attempts + 1, lease_until = ${later(at, LEASE_MS)}
        where id = any(${ids}) and lease_id = ${leaseId} returning id, attempts
      ), noted as (
        insert into attempts (notification_id, number, at, outcome, note)
        select id, attempts - 1, ${at}, 'crashed', ${note} from counted on conflict do nothing
      )
      select id from counted`);
    const leasedIds = new Set(leased.map(({ id }) => id));
    const counted: Claimed[] = [];
    for (const notification of batch.filter(({ id }) => leasedIds.has(id))) {
      if (await keepsCrashing(tx, notification))
        await giveUp(tx, notification, leaseId, `The worker stopped ${MAX_CRASHES} times while processing it.`);
      else counted.push({ ...notification, tries: notification.tries + 1, attempts: notification.attempts + 1 });
    }
    return counted;
  });
}

async function keepsCrashing(tx: Transaction, { id, tries, attempts: number }: Claimed): Promise<boolean> {
  if (tries < MAX_CRASHES) return false;
  const crashed = and(
    eq(attempts.notificationId, id),
    gt(attempts.number, number - tries),
    eq(attempts.outcome, "crashed"),
  );
  return (await tx.db.$count(attempts, crashed)) >= MAX_CRASHES;
}

/** The largest batch of notifications that have been tried once, and twice. From then on each is tried alone. */
const RETRIED_TOGETHER = [MAX_BATCH_ROWS, 20];

/**
 * Most crashes are no record's fault, and retrying 500 records one by one would hold up live traffic for seconds.
 * Ever smaller batches still leave a record that kills the worker alone before its last try.
 */
export function retryBatches(triedBefore: Claimed[]): Claimed[][] {
  return [...new Set(triedBefore.map(({ tries }) => tries))].flatMap((tries) => {
    const alike = triedBefore.filter((one) => one.tries === tries);
    const size = RETRIED_TOGETHER[tries - 1] ?? 1;
    return Array.from({ length: Math.ceil(alike.length / size) }, (_, index) =>
      alike.slice(index * size, (index + 1) * size),
    );
  });
}
