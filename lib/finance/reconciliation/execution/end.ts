import { eq } from "drizzle-orm";
import type { Disagreement, Summary } from "@/db/formats/reconciliation";
import { users } from "@/db/schema/people";
import { bookings, type Reconciliation } from "@/db/schema/reconciliation";
import { placedLines } from "@/db/schema/reconciliation-rows";
import { may } from "@/lib/kernel/access";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { excerpt } from "@/lib/kernel/text";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { propose } from "@/lib/registers/proposals/propose";
import { lists } from "../compare/rows";
import { stagingOf } from "../compare/staging";
import { settleOutages } from "../outages/follow-up";
import { sendReport } from "../reports/send";
import { ask } from "../runs/asking";
import { queueBatchReading } from "../runs/batches";
import { bookingProposal, releaseBookings } from "../runs/bookings";
import { questionAdjustments } from "../runs/corrected";
import { updateLeased, type Job } from "../runs/lease";
import { replaceRestated } from "../runs/replace-bookings";
import type { Gathered } from "./gathered";

const UNLEASED = { leaseId: null, leaseUntil: null, progress: null };

const missedKey = ({ sourceId, occasion }: Reconciliation) => `reconciliation_missed:${sourceId}:${occasion}`;

/** What a file lists is booked on its uploader's word, and so waits for a second person where there is one. */
async function bookHeldRecords(tx: Transaction, run: Reconciliation): Promise<void> {
  const [held] = await tx.db
    .select({ id: bookings.id })
    .from(bookings)
    .where(eq(bookings.reconciliationId, run.id))
    .limit(1);
  if (!held) return;
  if (!run.fileId) {
    await releaseBookings(tx, run.id);
    return;
  }
  const [uploader] = run.requestedBy ? await tx.db.select().from(users).where(eq(users.id, run.requestedBy)) : [];
  if (!uploader || uploader.removedAt || !may(uploader.role, "finance")) return;
  const grounds = { reason: "Only the statement states them.", fileId: run.fileId };
  await propose(
    tx,
    { userId: uploader.id, role: uploader.role },
    bookingProposal,
    { reconciliationId: run.id },
    grounds,
  );
}

export async function endDiscarded(ctx: Context, job: Job): Promise<void> {
  await updateLeased(ctx, job, { ...UNLEASED, status: "discarded", finishedAt: ctx.now() });
}

export function stopToAsk(ctx: Context, job: Job, disagreement: Disagreement): Promise<void> {
  return transaction(ctx, async (tx) => {
    const waiting = { status: "waiting", finishedAt: tx.now(), disagreement, confirmedAt: null } as const;
    await ask(tx, await updateLeased(tx, job, { ...UNLEASED, ...waiting }), disagreement);
  });
}

export function finishRun(
  ctx: Context,
  job: Job,
  summary: Summary,
  { terms, file, listedUntil }: Gathered,
  corrected: string[],
): Promise<void> {
  const asOf = new Date(listedUntil ?? terms.asOf);
  return transaction(
    ctx,
    async (tx) => {
      const run = await updateLeased(tx, job, { ...UNLEASED, status: "done", finishedAt: tx.now(), asOf, summary });
      if (file)
        await tx.db
          .insert(placedLines)
          .values({ reconciliationId: run.id, mapping: file.mapping, places: job.tally.buckets.lines() });
      if (file && (file.batches.size > 0 || lists(terms, "capture")))
        await queueBatchReading(tx, run, [...file.batches]);
      for (const each of [...(await replaceRestated(tx, run, stagingOf(job.leaseId), corrected)), run])
        await bookHeldRecords(tx, each);
      if (file ?? !summary.listsNoPayments) await questionAdjustments(tx, run, corrected);
      await healExceptions(tx, [{ key: missedKey(run), because: "The reconciliation has now run." }]);
      if (!summary.listsNoPayments) await settleOutages(tx, run);
      await sendReport(tx, run);
    },
    { statementLimitMs: HOUR_MS },
  );
}

/** Whoever asked for it reads the error on its page. One that nobody is watching raises an exception. */
export function failRun(ctx: Context, job: Job, message: string, question?: string): Promise<void> {
  return transaction(ctx, async (tx) => {
    const error = excerpt(message, 1000);
    const run = await updateLeased(tx, job, { ...UNLEASED, status: "failed", finishedAt: tx.now(), error, question });
    await tx.db.delete(bookings).where(eq(bookings.reconciliationId, run.id));
    if (run.occasion === "requested") return;
    const fault = run.occasion === "outage" ? "An outage could not be reconciled" : "The daily reconciliation failed";
    await raiseExceptions(tx, [
      {
        key: missedKey(run),
        kind: "reconciliation_missed",
        fault,
        sourceId: run.sourceId,
        cause: `${fault}, and is tried again every hour. ${error}`,
        link: `/reconciliations/${run.id}`,
      },
    ]);
  });
}
