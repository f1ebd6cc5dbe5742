// Matches the official payouts, fees and other movements one to one with those that are booked.
import type { BalanceMovement } from "@/db/formats/facts";
import type { OfficialRecord, Terms } from "@/db/formats/official";
import type { Sum } from "@/db/formats/reconciliation";
import type { Bucket } from "@/db/formats/words";
import type { Movement } from "@/db/schema/movements";
import { hasOtherMoney, lockMovements } from "@/lib/books/movements/load";
import { identify, join, restate, type Identified } from "@/lib/books/movements/twins";
import { notePayouts, storeItems, type PayoutSighting } from "@/lib/books/payouts/note";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import { adopt, loadUnmatched, noteListed, takeCorrected } from "../compare/match-movements";
import { stagedMovements, stagingOf, type StagedMovements } from "../compare/staging";
import { movementSighting } from "../gaps/movement-gaps";
import { lockGaps, recordGaps } from "../gaps/record";
import type { Sighting } from "../gaps/sighting";
import { holdBookings } from "../runs/bookings";
import { renewLease, type Job } from "../runs/lease";
import { sumsOfCorrection } from "../sums";
import { raiseUnlisted } from "./unlisted-movements";

const BATCH_ROWS = 500;

/** The booked movement that a stated one is about, as it was, and the id that it has from now on. */
async function match(
  tx: Transaction,
  given: BalanceMovement,
  known: Identified | undefined,
  unmatched: Set<Movement>,
  terms: Terms,
): Promise<{ booked?: Movement; id: string }> {
  const take = ({ externalId }: Movement) => {
    for (const one of unmatched) if (one.externalId === externalId) unmatched.delete(one);
  };
  if (known) {
    const { booked, isNewTwin } = known;
    if (booked.externalId !== given.id) take(booked);
    return { booked, id: (isNewTwin ? await join(tx, booked, given) : booked).externalId };
  }
  const adopted = await adopt(tx, unmatched, given);
  if (adopted) return { booked: adopted, id: given.id };
  const corrected = takeCorrected(unmatched, given, terms);
  return { booked: corrected, id: corrected?.externalId ?? given.id };
}

/** A payout's items are filed at once, and would only swell its notification. */
const withoutItems = ({ payout }: BalanceMovement) => payout && { ...payout, items: undefined };

async function examineBatch(
  tx: Transaction,
  job: Job,
  terms: Terms,
  batch: StagedMovements[],
  unmatched: Set<Movement>,
) {
  const { run, source, tally } = job;
  await lockGaps(tx, source.id);
  await lockMovements(tx, [source.id]);
  const identified = await identify(
    tx,
    source.id,
    batch.flatMap(({ record }) => record.reading.movements ?? []),
  );
  const sightings: Sighting[] = [];
  const held: OfficialRecord[] = [];
  const confirmed: string[] = [];
  const underOtherIds: string[] = [];
  const payouts: PayoutSighting[] = [];
  const results: { row: StagedMovements["row"]; shares: Sum[]; bucket: Bucket }[] = [];
  for (const { record, row } of batch) {
    const news: BalanceMovement[] = [];
    const shares: Sum[] = [];
    let differs = false;
    for (const given of record.reading.movements ?? []) {
      const known = identified.get(given.id);
      const { booked, id } = await match(tx, given, known, unmatched, terms);
      // A list that shifts while it is paged gives some records twice.
      if (booked && known?.isNewTwin)
        identified.set(given.id, { booked: { ...booked, externalId: id }, isNewTwin: false });
      if (given.payout?.items) await storeItems(tx, source.id, given);
      const stated = { ...given, id, payout: withoutItems(given) };
      if (id !== given.id) underOtherIds.push(id);
      // The provider's own word corrects the books. A file is a person's word, so its difference is a gap.
      const isGap = booked !== undefined && terms.origin === "file" && hasOtherMoney(booked, stated);
      const correction = isGap ? [] : sumsOfCorrection(booked, stated);
      if (correction.length > 0) news.push({ ...stated, asOf: terms.asOf, listedBy: run.id });
      shares.push(...correction);
      differs ||= isGap;
      if (!booked) continue;

      if (!isGap && (!booked.listed || booked.listedBy || booked.rival !== null)) confirmed.push(id);
      // A file may date a payout by its arrival. Under that day, the pull of that day would miss it.
      const now = { ...booked, externalId: id, at: terms.origin === "pull" ? new Date(stated.at) : booked.at };
      if (now.at.getTime() !== booked.at.getTime()) await restate(tx, now, { at: now.at });
      if (stated.payout && !hasOtherMoney(booked, stated))
        payouts.push({ booked: now, stated: { ...stated, asOf: terms.asOf } });
      const found = { kind: "movement_differs" as const, record: { ...record, reading: { movements: [stated] } } };
      // Its gaps, if any, are under the id that it had.
      if (id !== booked.externalId) sightings.push(movementSighting(run.id, terms, booked));
      sightings.push(movementSighting(run.id, terms, now, isGap ? found : undefined));
    }
    if (news.length > 0) held.push({ ...record, reading: { movements: news } });
    results.push({ row, shares, bucket: differs ? "gap" : news.length > 0 ? "booked" : "agreed" });
  }
  await noteListed(tx, run, terms, confirmed);
  const effects = noEffects();
  await notePayouts(tx, source, payouts, effects);
  await writeEffects(tx, effects);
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
    return underOtherIds;
  };
}

/** `corrected` are the reconciliations whose files this one's replaces. */
export async function examineMovements(ctx: Context, job: Job, terms: Terms, corrected: string[]): Promise<void> {
  let unmatched = await loadUnmatched(ctx, stagingOf(job.leaseId), job.source.id, terms);
  const listed = new Set<string>();
  for await (const batch of stagedMovements(ctx, job.leaseId, BATCH_ROWS)) {
    job.signal.throwIfAborted();
    const { count, left } = await transaction(ctx, async (tx) => {
      await renewLease(tx, job);
      const left = new Set(unmatched);
      return { count: await examineBatch(tx, job, terms, batch, left), left };
    });
    for (const id of count()) listed.add(id);
    unmatched = left;
  }
  await raiseUnlisted(ctx, job, terms, { corrected, listed });
}
