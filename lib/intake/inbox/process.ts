import { CROWD } from "@/lib/books/payments/crowd";
import { perProcess, transaction, withPreparedPlans, withReservedPool, type Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { newId } from "@/lib/kernel/ids";
import { pastLocks } from "@/lib/kernel/past-locks";
import { bookBatch, type Outcome } from "./book-batch";
import { claimBatch, MAX_BATCH_ROWS, type Claimed } from "./claim";
import { finishBatch, LeaseLost } from "./finish";
import { beginRetry, recordFailure, retryBatches } from "./retry";
import { findLocked, setAside } from "./set-aside";

/** As many as are booked in about a second. */
const MAX_CROWDED_BATCH_ROWS = 8 * MAX_BATCH_ROWS;

const stateOf = perProcess(() => ({
  write: pastLocks<Claimed>(),
  batchRows: MAX_BATCH_ROWS,
  crowdedSources: [] as number[],
}));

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

/** Gives how many were claimed, and what came of those that were tried for the first time. */
async function processBatch(ctx: Context, choice: Parameters<typeof claimBatch>[2], signal?: AbortSignal) {
  const leaseId = newId(ctx.now());
  const claimed = await claimBatch(withPreparedPlans(ctx), leaseId, choice);
  const firstTries = claimed.filter(({ isRetry }) => !isRetry);
  const outcomes = await applyBatch(ctx, firstTries, leaseId);
  for (const batch of retryBatches(claimed.filter(({ isRetry }) => isRetry))) {
    if (signal?.aborted) break;
    await applyBatch(ctx, await beginRetry(ctx, batch, leaseId), leaseId);
  }
  return { count: claimed.length, outcomes };
}

/** Those that share their payment with very many others of the batch. */
const crowdAmong = (outcomes: Outcome[]): Outcome[] =>
  [...groupBy(outcomes, ({ paymentId }) => paymentId)].flatMap(([id, same]) => (id && same.length > CROWD ? same : []));

/** Claims and processes one batch, and says whether there was one. */
export async function processInbox(root: Context, signal?: AbortSignal): Promise<boolean> {
  const ctx = withReservedPool(root);
  const state = stateOf(ctx);
  // Other workers set a crowd aside while this one holds its payment. Left to come back alone, it would come in bits.
  const { count, outcomes } = await processBatch(
    ctx,
    { maxRows: state.batchRows, recall: state.crowdedSources },
    signal,
  );
  // Each batch reads all that was ever said about its payments. So a crowd's batches double as its facts do, which
  // keeps the work in line with their number, and other sources get a turn after each.
  const crowd = crowdAmong(outcomes);
  // Two workers take turns at a crowd's lock. If each began small again after losing it, neither's batches would grow.
  const leastRows = count - outcomes.length > CROWD ? state.batchRows : MAX_BATCH_ROWS;
  state.batchRows = Math.min(Math.max(2 * crowd.length, leastRows), MAX_CROWDED_BATCH_ROWS);
  const passOver = [...new Set(crowd.map(({ source }) => source.id))];
  state.crowdedSources = passOver;
  if (passOver.length > 0) await processBatch(ctx, { maxRows: state.batchRows, passOver }, signal);
  return count > 0;
}
