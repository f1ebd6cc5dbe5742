// Judges the suspects, a batch at a time, and records what comes of each.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { Official } from "@/db/formats/official";
import { insertMany } from "@/db/bulk";
import { listings } from "@/db/schema/reconciliation-rows";
import { isHistory } from "@/lib/books/payments/change";
import { derivePayment } from "@/lib/books/payments/derive";
import { transaction, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { writeBehind } from "@/lib/kernel/write-behind";
import { withoutPayer } from "@/lib/providers/contract/payer";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { judge } from "../compare/judge";
import { loadListings, loadStatements, rowsToKeep, type Statements } from "../compare/listings";
import { queuedPaymentIds } from "../compare/queued";
import { factsOf } from "../compare/records";
import { loadOurs } from "../compare/sides";
import { gatherSuspects, suspectsIn, type Suspect } from "../compare/sift";
import { requireStaging, stagingOf, unstage } from "../compare/staging";
import { kindsOf, type Case, type Described } from "../gaps/describe";
import { recordGaps } from "../gaps/record";
import { sightingOf, type Sighting } from "../gaps/sighting";
import { holdBookings } from "../runs/bookings";
import { renewLease, type Job } from "../runs/lease";
import { Tally } from "../runs/summary";
import { changeBetween } from "../sums";
import type { Gathered } from "./gathered";

const BATCH_ROWS = 500;
/** Then intake gets its turn, and so does the transaction that records the batch before. */
const JUDGED_PER_TURN = 25;
/** After this many answers of "not found" the list is believed, since the key is probably another account's. */
const MAX_FRUITLESS_LOOKUPS = 200;

/**
 * A payment that the list leaves out may only be dated differently there. It is asked for before any gap is raised,
 * so that a pull which breaks off here has reported nothing either.
 */
async function lookUpUnlisted(ctx: Context, job: Job, gathered: Gathered): Promise<void> {
  if (!gathered.lookUp) return;
  const staging = stagingOf(job.leaseId);
  let fruitless = 0;
  for await (const suspects of suspectsIn(ctx, staging, BATCH_ROWS, sql`rows is null`))
    for (const { key } of suspects) {
      job.signal.throwIfAborted();
      const record = await gathered.lookUp(key);
      if (!record && ++fruitless === MAX_FRUITLESS_LOOKUPS) return;
      const rows = record && JSON.stringify([{ kind: "record", rest: JSON.stringify(record) }]);
      if (rows) await ctx.db.execute(sql`update ${staging.suspects} set rows = ${rows}::text::json where key = ${key}`);
    }
}

async function whenInboxAllows(ctx: Context, job: Job): Promise<Set<string>> {
  for (;;) {
    const queued = await queuedPaymentIds(ctx, job.source);
    if (queued) return queued;
    await sleep(SECOND_MS, undefined, { signal: job.signal });
  }
}

function excuseFor({ externalId, official, ours, verdict }: Case, job: Job, queued: Set<string>) {
  if (kindsOf(verdict).length === 0) return verdict.excuse === "timing" ? "timing" : undefined;
  const { paidAt, createdAt } = verdict.theirs?.status ? verdict.theirs : ours.derived;
  // A refund since the books started is today's business, however old its payment is.
  const isAboutParts = verdict.gap === "refund_differs" || verdict.gap === "dispute_differs";
  const partTimes = isAboutParts ? (verdict.theirs?.parts.map((part) => part.createdAt) ?? []) : [];
  const unlistedTimes = verdict.unlisted.map((unlisted) => unlisted.at);
  const at = Math.max(paidAt ?? createdAt ?? official.from, ...partTimes, ...unlistedTimes);
  if (isHistory(job.source, new Date(at))) return "history";
  const isQueued = queued.has(externalId) || official.entries.some(({ alias }) => alias && queued.has(alias));
  return isQueued && (verdict.gap || verdict.unlisted.length > 0) ? "timing" : undefined;
}

/** History is imported from the provider's API as it stands. Otherwise only new fees are booked without a gap. */
const bookable = ({ official, verdict }: Case, isImport: boolean): OfficialRecord[] =>
  isImport && official.origin === "pull" ? verdict.records : verdict.feeRecords;

interface Background {
  /** The payments that have a notification waiting. */
  queued: Set<string>;
  statements: Statements;
}

async function judgeBatch(ctx: Context, job: Job, gathered: Gathered, suspects: Suspect[], background: Background) {
  const { queued, statements } = background;
  const { terms, file } = gathered;
  const { run, source, tally } = job;
  const keys = suspects.map(({ key }) => key);
  const [oursFor, remembered] = await Promise.all([
    loadOurs(ctx, source, keys),
    file && loadListings(ctx, { run, terms, batches: [...file.batches], statements }, keys),
  ]);
  const kept: (typeof listings.$inferInsert)[] = [];
  const sightings: Sighting[] = [];
  const held: OfficialRecord[] = [];
  for (const [index, { key: externalId, rows }] of suspects.entries()) {
    if (index % JUDGED_PER_TURN === 0) await nextTurn();
    const { entries, records: pulled } = unstage(rows ?? []);
    const ours = oursFor(externalId);
    const official: Official = {
      entries,
      records: pulled,
      ...terms,
      ...remembered?.(externalId, entries, ours.derived),
    };
    // Nothing of it is missing from the file: a row that could not be placed may be what is sought.
    if (file?.unplacedIds.has(externalId) || gathered.cannotHave?.(externalId)) official.lists = [];
    const toKeep = file && rowsToKeep(official, ours.derived);
    if (toKeep) kept.push({ reconciliationId: run.id, externalId, entries: withoutPayer(toKeep) });
    const found = { source, externalId, official, ours, verdict: judge(source, externalId, official, ours) };
    const excuse = excuseFor(found, job, queued);
    tally.addCase(found, excuse);
    if (!excuse) sightings.push(sightingOf(found, run.id, run.occasion === "outage"));
    const records = bookable(found, excuse === "history");
    if (records.length === 0) continue;
    held.push(...records);
    tally.addBookings(records, changeBetween(ours.derived, derivePayment([...ours.facts, ...factsOf(records)])));
  }
  job.progress.done += suspects.length;
  return { sightings, held, kept };
}

async function* judged(ctx: Context, job: Job, gathered: Gathered) {
  // Read before any payment is, so that a notification which is processed in between shows on one side or the other.
  const queued = await whenInboxAllows(ctx, job);
  const statements = gathered.file ? await loadStatements(ctx, job.run) : [];
  for await (const suspects of suspectsIn(ctx, stagingOf(job.leaseId), BATCH_ROWS)) {
    job.signal.throwIfAborted();
    yield judgeBatch(ctx, job, gathered, suspects, { queued, statements });
  }
}

/** The gaps that some of the suspects would make. It records and counts nothing. */
export async function sampleGaps(ctx: Context, job: Job, gathered: Gathered, size: number): Promise<Described[]> {
  const trial = { ...job, tally: new Tally(), progress: { ...job.progress } };
  await gatherSuspects(ctx, stagingOf(job.leaseId), size);
  await lookUpUnlisted(ctx, trial, gathered);
  const found: Described[] = [];
  for await (const { sightings } of judged(ctx, trial, gathered))
    found.push(...sightings.flatMap(({ described }) => described));
  return found;
}

export async function examineSuspects(ctx: Context, job: Job, gathered: Gathered, count: number): Promise<void> {
  if (count === 0) return;
  await gatherSuspects(ctx, stagingOf(job.leaseId));
  await requireStaging(ctx, job.leaseId);
  await lookUpUnlisted(ctx, job, gathered);
  job.progress = { step: "recording", done: 0, of: count };
  await writeBehind(judged(ctx, job, gathered), ({ sightings, held, kept }) =>
    transaction(ctx, async (tx) => {
      await renewLease(tx, job);
      await recordGaps(tx, job.source, sightings);
      await holdBookings(tx, job.run.id, held);
      await insertMany(tx.db, listings, kept);
    }),
  );
}
