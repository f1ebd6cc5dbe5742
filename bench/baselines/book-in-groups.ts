// Jobs that share a transaction. They call Quittance's own set-based booking, and so write the same rows.
import { bookBatch } from "@/lib/intake/inbox/book-batch";
import { MAX_BATCH_ROWS, readUnclaimed, type Claimed } from "@/lib/intake/inbox/claim";
import { finishBatch, LeaseLost } from "@/lib/intake/inbox/finish";
import { transaction, withPreparedPlans, type Context } from "@/lib/kernel/context";
import { groupCommit } from "@/lib/kernel/group-commit";
import { JOB_LEASE, type Handover } from "./intake-design";
import { sourcesOf } from "./sources";

const MAX_HANDED_OVER = 50_000;

/** Only a cache: what a crash takes from it is read from the database. */
const handedOver = new Map<string, Claimed>();

export function remember({ items, bodies }: Handover): void {
  if (handedOver.size > MAX_HANDED_OVER) handedOver.clear();
  let offset = bodies.byteOffset;
  for (const { id, sourceId, externalId, type, origin, receivedAt, sentAt, bodyBytes } of items) {
    handedOver.set(id, {
      id,
      sourceId,
      externalId,
      type,
      origin,
      receivedAt: receivedAt.toISOString(),
      sentAt: sentAt?.toISOString() ?? null,
      processedAt: null,
      appliedAt: null,
      awaitsPayment: false,
      tries: 1,
      attempts: 1,
      facts: null,
      paymentId: null,
      ownerId: null,
      body: Buffer.from(bodies.buffer, offset, bodyBytes),
      headers: null,
      correction: null,
    });
    offset += bodyBytes;
  }
}

/** Books these notifications in one transaction. Those of a job that runs a second time are left out. */
async function book(root: Context, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const ctx = withPreparedPlans(root, ids.length);
  const known = ids.flatMap((id) => handedOver.get(id) ?? []);
  const unread = ids.filter((id) => !handedOver.delete(id));
  try {
    await transaction(ctx, async (tx) => {
      const batch = unread.length > 0 ? known.concat(await readUnclaimed(tx, unread)) : known;
      await finishBatch(tx, JOB_LEASE, await bookBatch(tx, batch, await sourcesOf(tx, batch)));
    });
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error;
    await book(
      root,
      ids.filter((id) => error.keptIds.has(id)),
    );
  }
}

/** Jobs that run at the same time are booked together, about as many notifications as Quittance's batch holds. */
export const bookInGroups = (ctx: Context): ((ids: string[]) => Promise<unknown>) =>
  groupCommit<string[], null>({
    maxItems: MAX_BATCH_ROWS,
    maxBatchWeight: MAX_BATCH_ROWS,
    maxQueueWeight: Infinity,
    weigh: (ids) => ids.length,
    write: (jobs) => book(ctx, jobs.flat()).then(() => jobs.map(() => null)),
  });
