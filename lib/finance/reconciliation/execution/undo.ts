// Takes back what a file did to its source's gaps, when it is discarded or mapped again. Each step may be done twice.
import { and, eq, gt, ne, not, sql, type SQL } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Official, PaymentEntry } from "@/db/formats/official";
import { gaps, reconciliationGaps, type Gap } from "@/db/schema/reconciliation";
import { listings, replacedGaps } from "@/db/schema/reconciliation-rows";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { lockGaps, recordGaps } from "../gaps/record";
import type { Sighting } from "../gaps/sighting";
import { sightAgain } from "../gaps/sight-again";
import { renewLease, type Job } from "../runs/lease";

const BATCH_ROWS = 500;

async function eachBatch(
  ctx: Context,
  job: Job,
  where: SQL | undefined,
  work: (tx: Transaction, batch: Gap[]) => Promise<void>,
): Promise<void> {
  job.progress = { step: "undoing", done: 0, of: null };
  for (let after: string | undefined, more = true; more;) {
    job.signal.throwIfAborted();
    const batch = await transaction(ctx, async (tx) => {
      await renewLease(tx, job);
      await lockGaps(tx, job.source.id);
      const rows = await tx.db
        .select()
        .from(gaps)
        .where(and(eq(gaps.sourceId, job.source.id), where, after ? gt(gaps.id, after) : undefined))
        .orderBy(gaps.id)
        .limit(BATCH_ROWS);
      if (rows.length > 0) await work(tx, rows);
      return rows;
    });
    [after, more] = [batch.at(-1)?.id, batch.length === BATCH_ROWS];
    job.progress.done += batch.length;
  }
}

const whyUndone = ({ run }: Job): string =>
  `The reconciliation that found it was ${run.undoing === "discard" ? "discarded" : "mapped again"}.`;

async function compareAgain(tx: Transaction, job: Job, restated: Gap[]): Promise<void> {
  const sightings = await sightAgain(tx, job.source, restated);
  const because = whyUndone(job);
  await recordGaps(
    tx,
    job.source,
    sightings.map((sighting) => ({ ...sighting, because })),
  );
}

/** Puts back what an earlier file said. Where a third has spoken since, that one now stands on the earlier file's word. */
async function putBack(tx: Transaction, job: Job, batch: Gap[]): Promise<void> {
  const { id } = job.run;
  const ofTheBatch = isAnyOf(
    replacedGaps.gapId,
    batch.map((gap) => gap.id),
  );
  const versions = await tx.db.select().from(replacedGaps).where(ofTheBatch);
  const restored: Gap[] = [];
  for (const gap of batch) {
    const own = versions.filter(({ gapId }) => gapId === gap.id);
    const before = own.find(({ replacedBy }) => replacedBy === id);
    const isRestatedSince = own.some(({ reconciliationId }) => reconciliationId === id);
    if (!before) continue;
    const { reconciliationId, official } = before;
    if (isRestatedSince) {
      const next = and(eq(replacedGaps.gapId, gap.id), eq(replacedGaps.reconciliationId, id));
      await tx.db.update(replacedGaps).set({ reconciliationId, official }).where(next);
    } else if ([id, reconciliationId].includes(gap.reconciliationId)) {
      restored.push({ ...gap, reconciliationId, official });
    }
  }
  await compareAgain(tx, job, restored);
  await tx.db.delete(replacedGaps).where(and(ofTheBatch, eq(replacedGaps.replacedBy, id)));
}

/** Another file's gap may rest on this file's rows. */
async function forgetRows(tx: Transaction, job: Job, batch: Gap[]): Promise<void> {
  const ids = batch.map(({ externalId }) => externalId);
  const kept = await tx.db
    .select()
    .from(listings)
    .where(and(eq(listings.reconciliationId, job.run.id), isAnyOf(listings.externalId, ids)));
  const nameOf = ({ externalId, line, when, amount }: PaymentEntry) => [externalId, line, when.from, amount].join();
  const gone = new Set(kept.flatMap(({ entries }) => entries.map(nameOf)));
  const without = (official: Official) => ({
    ...official,
    elsewhere: official.elsewhere?.filter((row) => !gone.has(nameOf(row))),
  });
  await compareAgain(
    tx,
    job,
    batch.map((gap) => ({ ...gap, official: without(gap.official) })),
  );
}

/** Before the file is read again: other files' gaps become as they would be without it. */
export async function restoreGaps(ctx: Context, job: Job): Promise<void> {
  const { id } = job.run;
  const replaced = sql`${gaps.id} in (select gap_id from ${replacedGaps} where replaced_by = ${id})`;
  await eachBatch(ctx, job, replaced, (tx, batch) => putBack(tx, job, batch));
  await ctx.db.delete(replacedGaps).where(eq(replacedGaps.reconciliationId, id));
  const listed = sql`${gaps.externalId} in (select external_id from ${listings} where reconciliation_id = ${id})
    and ${gaps.official} -> 'elsewhere' is not null`;
  await eachBatch(ctx, job, and(listed, ne(gaps.reconciliationId, id), not(gaps.healed)), (tx, batch) =>
    forgetRows(tx, job, batch),
  );
}

/** Afterwards: closes the gaps that only the earlier reading found. One that is found again stays as it was left. */
export function withdrawGaps(ctx: Context, job: Job): Promise<void> {
  const { id } = job.run;
  const isSeen = sql`exists (select from ${reconciliationGaps} seen where seen.reconciliation_id = ${id} and gap_id = gaps.id)`;
  const withdrawal = (gap: Gap): Sighting => ({
    externalId: gap.externalId,
    origin: gap.origin,
    described: [],
    clears: [],
    reconciliationId: id,
    missed: false,
    recheckOf: gap,
    because: whyUndone(job),
  });
  return eachBatch(ctx, job, and(eq(gaps.reconciliationId, id), not(gaps.healed), not(isSeen)), (tx, batch) =>
    recordGaps(tx, job.source, batch.map(withdrawal)),
  );
}
