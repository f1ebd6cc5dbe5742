// Matches the official payouts, fees and other movements one to one with those that are booked.
import { sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { BalanceMovement } from "@/db/formats/facts";
import type { OfficialRecord, Terms } from "@/db/formats/official";
import type { Sum } from "@/db/formats/reconciliation";
import type { Bucket } from "@/db/formats/words";
import { movements, type Movement } from "@/db/schema/movements";
import { loadMovements, movementKey } from "@/lib/books/booking/book-movements";
import { isHistory } from "@/lib/books/payments/change";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { horizonOf } from "../compare/horizon";
import {
  adopt,
  allStaged,
  hasOtherMoney,
  isListedBy,
  loadUnmatched,
  noteListed,
  restate,
  takeCorrected,
  within,
} from "../compare/match-movements";
import { stagedMovements, stagingOf, type StagedMovements } from "../compare/staging";
import { absenceOf, movementSighting } from "../gaps/movement-gaps";
import { lockGaps, recordGaps } from "../gaps/record";
import type { Sighting } from "../gaps/sighting";
import { holdBookings } from "../runs/bookings";
import { renewLease, type Job } from "../runs/lease";
import { sumsOfCorrection } from "../sums";

const BATCH_ROWS = 500;

async function examineBatch(
  tx: Transaction,
  job: Job,
  terms: Terms,
  batch: StagedMovements[],
  unmatched: Set<Movement>,
) {
  const { run, source, tally } = job;
  await lockGaps(tx, source.id);
  const ids = batch.flatMap(({ record }) => record.reading.movements ?? []).map(({ id }) => id);
  const known = await loadMovements(tx, ids);
  const sightings: Sighting[] = [];
  const held: OfficialRecord[] = [];
  const confirmed: string[] = [];
  const results: { row: StagedMovements["row"]; shares: Sum[]; bucket: Bucket }[] = [];
  for (const { record, row } of batch) {
    const news: BalanceMovement[] = [];
    const shares: Sum[] = [];
    let differs = false;
    for (const given of record.reading.movements ?? []) {
      const same = known.get(movementKey(source.id, given.id)) ?? (await adopt(tx, unmatched, given));
      const corrected = same ? undefined : takeCorrected(unmatched, given, terms);
      const [booked, stated] = corrected ? [corrected, { ...given, id: corrected.externalId }] : [same, given];
      if (booked && (!booked.listed || booked.listedBy)) confirmed.push(stated.id);
      // A file may date a payout by its arrival. Under that day, the pull of that day would miss it.
      if (booked && terms.origin === "pull" && booked.at.getTime() !== stated.at)
        await restate(tx, booked, { at: new Date(stated.at) });
      // The provider's own word corrects the books. A file is a person's word, so its difference is a gap.
      const isGap = booked !== undefined && terms.origin === "file" && hasOtherMoney(booked, stated);
      const found = { kind: "movement_differs" as const, record: { ...record, reading: { movements: [stated] } } };
      // Its gaps, if any, are under the id that it had.
      if (booked) sightings.push(movementSighting(run.id, terms, booked, isGap ? found : undefined));
      differs ||= isGap;
      const correction = isGap ? [] : sumsOfCorrection(booked, stated);
      if (correction.length > 0) news.push({ ...stated, asOf: terms.asOf, listedBy: run.id });
      shares.push(...correction);
    }
    if (news.length > 0) held.push({ ...record, reading: { movements: news } });
    results.push({ row, shares, bucket: differs ? "gap" : news.length > 0 ? "booked" : "agreed" });
  }
  await noteListed(tx, run, terms, confirmed);
  await recordGaps(tx, source, sightings);
  await holdBookings(tx, run.id, held);
  // Counted once the transaction has committed, since it may be tried again.
  return () => {
    tally.addBookings(
      held,
      results.flatMap(({ shares }) => shares),
    );
    tally.addGaps(sightings);
    for (const { row, bucket } of results)
      if (row) tally.buckets.put(row.line, tally.buckets.place(bucket), row.signed);
  };
}

/**
 * A movement that another statement listed is not missing from this one, since one day may have several batches.
 * The provider's API lists them all.
 */
async function unlistedMovements(ctx: Context, job: Job, terms: Terms): Promise<Sighting[]> {
  const { run } = job;
  const isDue = sql`${isAnyOf(movements.kind, terms.lists ?? [])} and ${within(terms.from, horizonOf(terms))} and at < ${run.to}`;
  const isStaged =
    run.undoing === "discard" ? sql`false` : sql`external_id in (${allStaged(stagingOf(job.leaseId), "id")})`;
  const candidates = await ctx.db
    .select()
    .from(movements)
    .where(
      sql`source_id = ${job.source.id} and kind <> 'conversion' and amount <> 0 and not ${isStaged}
        and ${terms.origin === "pull" ? isDue : sql`not listed and (${isDue} or ${isListedBy(run.id)})`}`,
    )
    .orderBy(movements.at, movements.externalId);
  // An entry by hand and the one that undid it need no record.
  const undone = new Set<Movement>();
  const byHand = candidates.filter(({ listed }) => !listed);
  for (const entry of byHand) {
    const undoes = (other: Movement) =>
      !undone.has(other) &&
      other.kind === entry.kind &&
      other.currency === entry.currency &&
      other.amount === -entry.amount;
    const opposite = undone.has(entry) ? undefined : byHand.find(undoes);
    if (opposite) undone.add(entry).add(opposite);
  }
  return candidates
    .filter(({ at }) => !isHistory(job.source, at))
    .map((booked) => {
      const found = { kind: "movement_unlisted", record: absenceOf(booked) } as const;
      return movementSighting(job.run.id, terms, booked, undone.has(booked) ? undefined : found);
    });
}

export async function examineMovements(ctx: Context, job: Job, terms: Terms): Promise<void> {
  let unmatched = await loadUnmatched(ctx, stagingOf(job.leaseId), job.source.id, terms);
  for await (const batch of stagedMovements(ctx, job.leaseId, BATCH_ROWS)) {
    job.signal.throwIfAborted();
    const { count, left } = await transaction(ctx, async (tx) => {
      await renewLease(tx, job);
      const left = new Set(unmatched);
      return { count: await examineBatch(tx, job, terms, batch, left), left };
    });
    count();
    unmatched = left;
  }
  await raiseUnlisted(ctx, job, terms);
}

export async function raiseUnlisted(ctx: Context, job: Job, terms: Terms): Promise<void> {
  const unlisted = await unlistedMovements(ctx, job, terms);
  job.tally.addGaps(unlisted);
  while (unlisted.length > 0) {
    const sightings = unlisted.splice(0, BATCH_ROWS);
    await transaction(ctx, async (tx) => {
      await renewLease(tx, job);
      await recordGaps(tx, job.source, sightings);
    });
  }
}
