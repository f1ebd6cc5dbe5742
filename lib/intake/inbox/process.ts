import { perProcess, transaction, withPreparedPlans, withReservedPool, type Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { pastLocks } from "@/lib/kernel/past-locks";
import { bookBatch, type Outcome } from "./book-batch";
import { claimBatch, MAX_BATCH_ROWS, type Claimed } from "./claim";
import { learnFromBooked, learnFromLocked, serveCrowd, withoutCrowds } from "./crowds";
import { finishBatch, LeaseLost } from "./finish";
import { beginRetry, recordFailure, retryBatches } from "./retry";
import { findLocked, setAside } from "./set-aside";

const writerOf = perProcess(() => pastLocks<Claimed>());

/** Gives the outcomes of those whose lease still held. */
async function commit(ctx: Context, batch: Claimed[], leaseId: string, lockWaitMs: number): Promise<Outcome[]> {
  if (batch.length === 0) return [];
  try {
    return await transaction(
      withPreparedPlans(ctx, batch.length),
      async (tx) => {
        const booked = await bookBatch(tx, batch);
        await finishBatch(tx, leaseId, booked);
        return booked.outcomes;
      },
      { lockWaitMs },
    );
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error;
    const kept = batch.filter(({ id }) => error.keptIds.has(id));
    return commit(ctx, kept, leaseId, lockWaitMs);
  }
}

/** One commit for the whole batch, unless a record in it fails or is locked. */
async function applyBatch(ctx: Context, whole: Claimed[], leaseId: string): Promise<void> {
  await writerOf(ctx)(whole, {
    write: async (batch, lockWaitMs) => learnFromBooked(ctx, await commit(ctx, batch, leaseId, lockWaitMs)),
    findLocked: (batch) => findLocked(ctx, batch),
    setAside: (batch) => setAside(ctx, batch, leaseId).then(() => learnFromLocked(ctx, batch)),
    failAlone(notification, error) {
      ctx.log.error({ err: error, notificationId: notification.id }, "processing failed");
      return recordFailure(ctx, notification, leaseId, error);
    },
  });
}

/** Gives how many were claimed. */
async function processBatch(ctx: Context, signal?: AbortSignal, crowdLeaseId?: string): Promise<number> {
  const leaseId = newId(ctx.now());
  const claimed = await claimBatch(crowdLeaseId ? ctx : withPreparedPlans(ctx), leaseId, crowdLeaseId);
  const firstTries = claimed.filter(({ isRetry }) => !isRetry);
  await applyBatch(ctx, crowdLeaseId ? firstTries : await withoutCrowds(ctx, firstTries, leaseId), leaseId);
  for (const batch of retryBatches(claimed.filter(({ isRetry }) => isRetry))) {
    if (signal?.aborted) break;
    await applyBatch(ctx, await beginRetry(ctx, batch, leaseId), leaseId);
  }
  return claimed.length;
}

/** Claims and processes one batch, and perhaps one of a crowd. Says whether there was any. */
export async function processInbox(root: Context, signal?: AbortSignal): Promise<boolean> {
  const ctx = withReservedPool(root);
  const count = await processBatch(ctx, signal);
  const served = await serveCrowd(
    ctx,
    { isQueueBusy: count === MAX_BATCH_ROWS },
    async (leaseId) => (await processBatch(ctx, signal, leaseId)) > 0,
  );
  return count > 0 || served;
}
