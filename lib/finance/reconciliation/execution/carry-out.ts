import { once } from "node:events";
import { eq } from "drizzle-orm";
import { isOutage } from "@/db/errors";
import { bookings, reconciliationGaps } from "@/db/schema/reconciliation";
import { listings } from "@/db/schema/reconciliation-rows";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { Refusal } from "@/lib/kernel/refusal";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { InvalidData } from "@/lib/providers/contract/provider";
import { ApiFailure } from "@/lib/providers/contract/records";
import { loadSources } from "@/lib/registers/sources/find";
import { lists } from "../compare/rows";
import { sift } from "../compare/sift";
import { dropAbandonedStaging, requireStaging, StagingLost, stagingOf } from "../compare/staging";
import { findCorrected } from "../runs/corrected";
import { claimRun, LeaseLost, renewLease, updateLeased, type Job } from "../runs/lease";
import { Tally } from "../runs/summary";
import { awaitedByFile } from "./awaited";
import { findDisagreement } from "./disagreement";
import { endDiscarded, failRun, finishRun, stopToAsk } from "./end";
import { examineSuspects } from "./examine";
import { examineFile } from "./examine-file";
import { examineMovements } from "./examine-movements";
import { foldFeeRows } from "./fee-rows";
import { gatherFromFile } from "./from-file";
import { gatherFromPull } from "./from-pull";
import { termsOf } from "./gathered";
import { restoreGaps, withdrawGaps } from "./undo";
import { raiseUnlisted } from "./unlisted-movements";

export const MAX_TRIES = 3;
const RENEW_EVERY_MS = SECOND_MS;

/** What the file has booked stays in the ledger, so each payout or fee that nothing else vouches for becomes a gap. */
async function discard(ctx: Context, job: Job): Promise<void> {
  await withdrawGaps(ctx, job);
  await raiseUnlisted(ctx, job, { ...termsOf(job, ctx.now().getTime()), lists: [] });
  await endDiscarded(ctx, job);
}

/** Nothing is raised or booked until every record has been read. Each later step may be done twice without harm. */
async function compare(ctx: Context, job: Job): Promise<void> {
  const { run, source, tally } = job;
  if (run.undoing) await restoreGaps(ctx, job);
  await ctx.db.delete(bookings).where(eq(bookings.reconciliationId, run.id));
  await ctx.db.delete(listings).where(eq(listings.reconciliationId, run.id));
  await ctx.db.delete(reconciliationGaps).where(eq(reconciliationGaps.reconciliationId, run.id));
  if (run.undoing === "discard") return discard(ctx, job);
  job.progress = { step: "reading", done: 0, of: null };
  const gathered = await (run.fileId ? gatherFromFile(ctx, job, run.fileId) : gatherFromPull(ctx, job));

  job.progress = { step: "comparing", done: tally.records, of: null };
  const { file, terms } = gathered;
  const staging = stagingOf(job.leaseId);
  if (file?.hasFeeRows) await foldFeeRows(ctx, job);
  const awaited = file ? await awaitedByFile(ctx, job, terms, [...file.batches]) : gathered.awaited;
  const corrected = file ? await findCorrected(ctx, run, staging, file.formOf(gathered.layout)) : [];
  const sifted = await sift(ctx, staging, source.id, terms, { ...gathered, awaited });
  const disagreement = await findDisagreement(ctx, job, gathered, sifted);
  await requireStaging(ctx, job.leaseId);
  if (disagreement) return stopToAsk(ctx, job, disagreement);
  for (const rows of sifted.passed) tally.addPassed(rows);
  await examineSuspects(ctx, job, gathered, sifted.suspects);
  await examineMovements(ctx, job, terms, corrected);
  if (file) await examineFile(ctx, job, file, terms);
  if (run.undoing) await withdrawGaps(ctx, job);
  await requireStaging(ctx, job.leaseId);
  const summary = tally.summary(gathered);
  if (!lists(terms, "payment") || gathered.onlyKnown) summary.listsNoPayments = true;
  if (run.confirmedAt)
    summary.notes.push("It disagreed almost everywhere, and finance confirmed that it should go on.");
  if (file) {
    summary.rows = tally.buckets.close(file.sums.count, file.sums.byCurrency());
    summary.unknownTypes = file.unknownTypes();
    if (file.sums.statedTotals > 0 && !file.sums.wrongTotal())
      summary.notes.unshift("The file's rows add up to the total that it states.");
  }
  await finishRun(ctx, job, summary, gathered, corrected);
}

async function handleFailure(ctx: Context, job: Job, error: unknown): Promise<void> {
  if (error instanceof LeaseLost) return;
  // A worker that is asked to stop hands the reconciliation back, and that does not count as a try.
  if (job.signal.aborted) {
    await updateLeased(ctx, job, { leaseId: null, leaseUntil: null, tries: job.run.tries - 1 });
    return;
  }
  if (error instanceof Unreadable) {
    if (job.run.undoing) await withdrawGaps(ctx, job);
    return failRun(ctx, job, error.message, error.question);
  }
  if (error instanceof ApiFailure || error instanceof InvalidData || error instanceof Refusal)
    return failRun(ctx, job, `The pull broke off, so nothing was compared. ${error.message}`);
  ctx.log.error({ err: error, reconciliation: job.run.id }, "a reconciliation broke off");
  // It starts again when its lease runs out.
  if (isOutage(error) || error instanceof StagingLost) return;
  await failRun(ctx, job, `Quittance failed on this reconciliation: ${errorMessage(error)}`);
}

async function work(ctx: Context, job: Job): Promise<void> {
  let renewal: Promise<unknown> | undefined;
  // A renewal that fails is made up for by the next, or shows as a lost lease at the next write.
  const timer = setInterval(() => {
    renewal ??= renewLease(ctx, job)
      .catch(() => {})
      .finally(() => (renewal = undefined));
  }, RENEW_EVERY_MS);
  try {
    if (job.run.tries <= MAX_TRIES) await compare(ctx, job);
    else await failRun(ctx, job, `It was interrupted ${MAX_TRIES} times, by a worker or the database stopping.`);
  } catch (error) {
    await handleFailure(ctx, job, error).catch((failure: unknown) => {
      if (!(failure instanceof LeaseLost)) throw failure;
    });
  } finally {
    clearInterval(timer);
    await renewal;
  }
  await dropAbandonedStaging(ctx);
}

/** Carries out the next reconciliation that waits, and says whether there was one. */
export async function carryOutNext(ctx: Context, origin: "file" | "pull", signal: AbortSignal): Promise<boolean> {
  const claimed = await claimRun(ctx, origin);
  if (!claimed) return false;
  const source = (await loadSources(ctx, [claimed.run]))(claimed.run.sourceId);
  const [stopping, finished] = [new AbortController(), new AbortController()];
  const progress = { step: "reading", done: 0, of: null } as const;
  const working = work(ctx, {
    ...claimed,
    source,
    signal: stopping.signal,
    tally: new Tally(),
    progress: { ...progress },
  });
  working.catch((err: unknown) => ctx.log.error({ err }, "a reconciliation could not be ended"));

  const aborted = signal.aborted ? Promise.resolve() : once(signal, "abort", finished);
  await Promise.race([working, aborted]).finally(() => finished.abort());
  // When the background route's time is up the work goes on, or a long reconciliation would start over on each call.
  if (signal.reason instanceof Error && signal.reason.name === "TimeoutError") return false;
  stopping.abort();
  await working;
  return true;
}
