import { isOutage } from "@/db/errors";
import { transaction, withPreparedPlans, type Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { bookBatch } from "./book-batch";
import { claimBatch, type Claimed } from "./claim";
import { finishBatch, LeaseLost } from "./finish";
import { beginRetry, recordFailure, retryBatches } from "./retry";

/** One commit for the whole batch. If that fails it is halved, until the record at fault fails alone. */
async function applyBatch(ctx: Context, batch: Claimed[], leaseId: string): Promise<void> {
  const [first] = batch;
  if (!first) return;
  try {
    await transaction(withPreparedPlans(ctx, batch.length), async (tx) =>
      finishBatch(tx, leaseId, await bookBatch(tx, batch)),
    );
  } catch (error) {
    if (isOutage(error)) throw error;
    if (error instanceof LeaseLost)
      return applyBatch(
        ctx,
        batch.filter(({ id }) => error.keptIds.has(id)),
        leaseId,
      );
    if (batch.length === 1) {
      ctx.log.error({ err: error, notificationId: first.id }, "processing failed");
      return recordFailure(ctx, first, leaseId, error);
    }
    await applyBatch(ctx, batch.slice(0, batch.length >> 1), leaseId);
    await applyBatch(ctx, batch.slice(batch.length >> 1), leaseId);
  }
}

/** Claims and processes one batch, and says whether there was one. */
export async function processInbox(ctx: Context, signal?: AbortSignal): Promise<boolean> {
  const leaseId = newId(ctx.now());
  const claimed = await claimBatch(withPreparedPlans(ctx), leaseId);
  await applyBatch(
    ctx,
    claimed.filter(({ isRetry }) => !isRetry),
    leaseId,
  );
  for (const batch of retryBatches(claimed.filter(({ isRetry }) => isRetry))) {
    if (signal?.aborted) break;
    await applyBatch(ctx, await beginRetry(ctx, batch, leaseId), leaseId);
  }
  return claimed.length > 0;
}
