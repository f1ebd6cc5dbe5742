import { sql } from "drizzle-orm";
import { insertMany } from "@/db/bulk";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { movements, type Movement } from "@/db/schema/movements";
import type { Source } from "@/db/schema/sources";
import { hasOtherMoney, lockMovements, movementKey } from "@/lib/books/movements/load";
import { identify, join } from "@/lib/books/movements/twins";
import { followExceptions } from "@/lib/books/payments/decisions";
import { notePayouts, storeItems, type PayoutSighting } from "@/lib/books/payouts/note";
import type { Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import type { BalanceMovement } from "@/lib/providers/contract/facts";
import type { Effects } from "@/lib/registers/effects/effects";
import { EXCEPTION_KINDS } from "@/lib/registers/exceptions/kinds";

export interface MovementReport {
  notificationId: string;
  source: Source;
  movement: BalanceMovement;
}

interface Share {
  kind: BalanceMovement["kind"];
  currency: string;
  amount: Micros;
  at: Date;
}

/** What must be posted for the ledger to hold a movement as it is now stated. */
export function correctionOf(booked: Movement | undefined, stated: BalanceMovement): Share[] {
  const { kind, currency } = stated;
  const next = { kind, currency, amount: toMicros(stated.amount), at: new Date(stated.at) };
  if (booked?.kind === kind && booked.currency === currency) next.amount -= booked.amount;
  else if (booked && booked.amount !== 0n) {
    const undone = { kind: booked.kind, currency: booked.currency, amount: -booked.amount, at: booked.at };
    return next.amount === 0n ? [undone] : [undone, next];
  }
  return next.amount === 0n ? [] : [next];
}

/** What a movement rests on once this is said of it, and the figures that it would fall back to. */
function groundsOf(before: Movement | undefined, stated: BalanceMovement): Pick<Movement, "listedBy" | "earlier"> {
  if (!stated.listedBy) return { listedBy: null, earlier: null };
  const listedBy = [stated.listedBy];
  if (!before) return { listedBy, earlier: null };
  const earlier = before.earlier ?? [];
  if (!hasOtherMoney(before, stated)) {
    const withThis = before.listedBy && [...new Set([...before.listedBy, ...listedBy])];
    return { listedBy: before.listed ? withThis : listedBy, earlier: before.earlier };
  }
  const { kind, currency, amount, at } = before;
  if (before.listed) {
    const replaced = { kind, currency, amount: toDecimal(amount), at: at.getTime(), listedBy: before.listedBy };
    return { listedBy, earlier: [...earlier, replaced] };
  }
  const restored = earlier.findLastIndex((figure) => toMicros(figure.amount) === toMicros(stated.amount));
  const figure = earlier[restored];
  return figure ? { listedBy: figure.listedBy, earlier: earlier.slice(0, restored) } : { listedBy, earlier };
}

/** A file and the provider disagree, and no reconciliation has seen that. Nothing stands for a payout that failed. */
function rivalOf(before: Movement, stated: BalanceMovement): Micros | null {
  const amount = toMicros(stated.amount);
  const isAgainstAFile = (before.listedBy === null) !== (stated.listedBy === undefined) && !before.earlier?.length;
  const isComparable = amount !== 0n && before.amount !== 0n && stated.currency === before.currency;
  return isAgainstAFile && isComparable ? amount : before.rival;
}

/** The movement as the report leaves it. Adds the transfers that this takes to `effects`. */
function restated(before: Movement | undefined, report: MovementReport, effects: Effects): Movement {
  const { notificationId, source, movement } = report;
  const asOf = new Date(movement.asOf ?? 0);
  // What comes late, or under an id that only points to the booked one, can confirm it and cannot correct it.
  if (before && (asOf <= before.asOf || before.externalId !== movement.id))
    return hasOtherMoney(before, movement)
      ? { ...before, rival: rivalOf(before, movement) }
      : { ...before, listed: true, ...groundsOf(before, movement) };
  const shares = correctionOf(before, movement);
  const revision = before ? before.revision + Math.sign(shares.length) : 0;
  const key = movementKey(source.id, movement.id);
  for (const [index, { at, ...share }] of shares.entries())
    effects.transfers.push({
      key: before ? `corrected:${key}:${revision}:${index}` : key,
      ...share,
      memo: movement.memo,
      effectiveAt: at,
      mode: source.mode,
      sourceId: source.id,
      notificationId,
    });
  return {
    externalId: movement.id,
    sourceId: source.id,
    kind: movement.kind,
    currency: movement.currency,
    amount: toMicros(movement.amount),
    at: before && shares.length === 0 ? before.at : new Date(movement.at),
    asOf,
    revision,
    listed: true,
    ...groundsOf(before, movement),
    series: before?.series ?? movement.series ?? null,
    way: before ? before.way : (movement.way ?? null),
    sameAs: null,
    rival: null,
    feeOf: before?.feeOf ?? movement.feeOf ?? null,
  };
}

/** Gives the keys of the exceptions that it raises or heals. */
function reportCharge({ source, movement }: MovementReport, effects: Effects): string[] {
  const { id, currency, unclearCharge, chargeOf } = movement;
  const keyOf = (movementId: string) => `charge:${source.id}:${movementId}`;
  if (chargeOf) effects.healed.push({ key: keyOf(chargeOf), because: "A later record bore it out, and it is booked." });
  if (!unclearCharge) return chargeOf ? [keyOf(chargeOf)] : [];
  const [kind, amount] = ["charge_unclear" as const, toMicros(unclearCharge.amount)];
  const about = { sourceId: source.id, fault: EXCEPTION_KINDS[kind].title };
  effects.raised.push({ key: keyOf(id), kind, cause: unclearCharge.cause, amount, currency, ...about });
  return [keyOf(id)];
}

const REPLACING = sql`on conflict (external_id, source_id) do update set
  (kind, currency, amount, at, as_of, revision, listed, listed_by, series, earlier, rival) = (excluded.kind, excluded.currency,
    excluded.amount, excluded.at, excluded.as_of, excluded.revision, excluded.listed, excluded.listed_by, excluded.series,
    excluded.earlier, excluded.rival)`;

async function bookOfOneWay(tx: Transaction, source: Source, reports: MovementReport[], effects: Effects) {
  const identified = await identify(
    tx,
    source.id,
    reports.map(({ movement }) => movement),
  );
  const written = new Map<string, Movement>();
  const sightings: (PayoutSighting & { notificationId: string })[] = [];
  const applied: string[] = [];
  for (const report of reports) {
    const { notificationId, movement } = report;
    const known = identified.get(movement.id);
    const booked = known?.isNewTwin ? await join(tx, known.booked, movement) : known?.booked;
    if (booked) identified.set(movement.id, { booked, isNewTwin: false });
    const before = written.get(booked?.externalId ?? movement.id) ?? booked;
    const posted = effects.transfers.length;
    const after = restated(before, report, effects);
    written.set(after.externalId, after);
    if (effects.transfers.length > posted) applied.push(notificationId);
    if (movement.payout?.items) await storeItems(tx, source.id, movement);
    if (after.kind === "payout" || before?.kind === "payout")
      sightings.push({ booked: after, stated: movement, notificationId });
  }
  await insertMany(tx.db, movements, [...written.values()], REPLACING);
  const news = await notePayouts(tx, source, sightings, effects);
  return [...applied, ...news.map(({ notificationId }) => notificationId)];
}

/** Books the payouts, account fees and conversions that are new or corrected, and gives the notifications that did so. */
export async function bookMovements(
  tx: Transaction,
  reports: MovementReport[],
  effects: Effects,
): Promise<Set<string>> {
  const applied = new Set<string>();
  if (reports.length === 0) return applied;
  await lockMovements(
    tx,
    reports.map(({ source }) => source.id),
  );
  // One way after another, so that each finds what the last has booked.
  for (const group of groupBy(reports, ({ source, movement }) => `${source.id} ${movement.way}`).values()) {
    const source = group[0]?.source;
    if (source) for (const id of await bookOfOneWay(tx, source, group, effects)) applied.add(id);
  }
  const charges = reports.flatMap((report) => reportCharge(report, effects));
  await followExceptions(tx, charges, effects);
  return applied;
}
