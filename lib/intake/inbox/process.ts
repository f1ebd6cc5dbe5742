import { perProcess, transaction, withPreparedPlans, withReservedPool, type Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { pastLocks } from "@/lib/kernel/past-locks";
import { bookBatch, type Outcome } from "./book-batch";
import { claimBatch, MAX_BATCH_ROWS, type Claimed } from "./claim";
import { finishBatch, LeaseLost } from "./finish";
import { beginRetry, recordFailure, retryBatches } from "./retry";
import { findLocked, setAside } from "./set-aside";

/** As many as are booked in about a second. */
const MAX_CROWDED_BATCH_ROWS = 8 * MAX_BATCH_ROWS;

const stateOf = perProcess(() => ({ write: pastLocks<Claimed>(), batchRows: MAX_BATCH_ROWS }));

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
async function applyBatch(ctx: Context, whole: Claimed[], leaseId: string): Promise<Outcome[]> {
  const outcomes: Outcome[][] = [];
  await stateOf(ctx).write(whole, {
    write: async (batch, lockWaitMs) => void outcomes.push(await commit(ctx, batch, leaseId, lockWaitMs)),
    findLocked: (batch) => findLocked(ctx, batch),
    setAside: (batch) => setAside(ctx, batch, leaseId),
    failAlone(notification, error) {
      ctx.log.error({ err: error, notificationId: notification.id }, "processing failed");
      return recordFailure(ctx, notification, leaseId, error);
    },
  });
  return outcomes.flat();
}

/**
 * Each batch reads all that was ever said about its payments. While a few payments fill the batches, the batches
 * double as those payments' facts do, which keeps the work in line with their number.
 */
function nextBatchRows(outcomes: Outcome[]): number {
  const paymentIds = outcomes.flatMap(({ paymentId }) => paymentId ?? []);
  const isCrowded = paymentIds.length >= 50 * new Set(paymentIds).size;
  return isCrowded ? Math.min(Math.max(2 * paymentIds.length, MAX_BATCH_ROWS), MAX_CROWDED_BATCH_ROWS) : MAX_BATCH_ROWS;
}

/** Claims and processes one batch, and says whether there was one. */
export async function processInbox(root: Context, signal?: AbortSignal): Promise<boolean> {
  const ctx = withReservedPool(root);
  const state = stateOf(ctx);
  const leaseId = newId(ctx.now());
  const claimed = await claimBatch(withPreparedPlans(ctx), leaseId, state.batchRows);
  const firstTries = claimed.filter(({ isRetry }) => !isRetry);
  state.batchRows = nextBatchRows(await applyBatch(ctx, firstTries, leaseId));
  for (const batch of retryBatches(claimed.filter(({ isRetry }) => isRetry))) {
    if (signal?.aborted) break;
    await applyBatch(ctx, await beginRetry(ctx, batch, leaseId), leaseId);
  }
  return claimed.length > 0;
}
