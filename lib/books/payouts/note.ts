// Keeps the record of each payout in step with its movements and with what is said of it.
import { isDeepStrictEqual } from "node:util";
import { and, eq, isNull, or, sql } from "drizzle-orm";
import { insertMany, isAnyOf, updateMany } from "@/db/bulk";
import type { BalanceMovement } from "@/db/formats/facts";
import { PROVIDER_PAYOUT_STATUSES } from "@/db/formats/payouts";
import { toDecimal, toMicros } from "@/db/micros";
import type { Movement } from "@/db/schema/movements";
import { payoutItems, payouts, type Payout } from "@/db/schema/payouts";
import type { Source } from "@/db/schema/sources";
import { best } from "@/lib/books/payments/ranking";
import type { Transaction } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import type { Effects } from "@/lib/registers/effects/effects";
import { MATCH_PAYOUTS } from "./arrivals";
import { reviewPayouts } from "./review";

/** Money that comes back without naming its payout belongs to one of the same size within this time. */
const RETURN_MS = 30 * DAY_MS;

export interface PayoutSighting {
  /** The movement as the ledger now holds it. */
  booked: Movement;
  stated: Pick<BalanceMovement, "payout" | "asOf" | "series"> & { amount?: string };
}

const isNamed = ({ externalId, movementId, returnId }: Payout) => externalId !== movementId && externalId !== returnId;

const rankOf = (status: Payout["providerStatus"] | undefined) =>
  status ? PROVIDER_PAYOUT_STATUSES.indexOf(status) : -1;

const hasFailed = ({ providerStatus }: Payout) => providerStatus === "failed" || providerStatus === "canceled";

/** The payout of which this movement is the other half. */
function otherHalf(rows: Payout[], { booked, stated: { payout: news } }: PayoutSighting): Payout | undefined {
  const free = rows.filter((row) => (news?.returned ? row.returnId : row.movementId) === null);
  const named = free.find(({ externalId }) => externalId === news?.id);
  if (named) return named;
  const size = news?.returned ? -booked.amount : booked.amount;
  const delayOf = ({ sentAt }: Payout) => (booked.at.getTime() - sentAt.getTime()) * (news?.returned ? 1 : -1);
  const fits = (row: Payout) =>
    row.amount === size &&
    row.currency === booked.currency &&
    !(news?.id && isNamed(row)) &&
    !(news?.returned && row.endedAt) &&
    delayOf(row) >= 0 &&
    delayOf(row) <= RETURN_MS;
  return best(free.filter(fits), (row) => [Number(row.arrivedAmount === null), -delayOf(row), row.id]);
}

function newPayout({ id: sourceId, mode }: Source, { externalId, currency, amount, at }: Movement, now: Date): Payout {
  return {
    id: newId(now),
    sourceId,
    mode,
    externalId,
    movementId: null,
    returnId: null,
    currency,
    amount: -amount,
    sentAt: at,
    providerStatus: null,
    toldAt: null,
    endedAt: null,
    expectedOn: null,
    bankReference: null,
    failureReason: null,
    batch: null,
    arrivedAmount: null,
    arrivedOn: null,
    matchDue: true,
  };
}

function withNews(row: Payout, { booked, stated }: PayoutSighting, isFree: (name: string) => boolean): Payout {
  const { payout: news = {}, asOf = 0, series } = stated;
  const isLatest = asOf >= (row.toldAt?.getTime() ?? 0);
  const latest = (said: string | undefined, known: string | null) =>
    isLatest ? (said ?? known) : (known ?? said ?? null);
  // A statement that a person mapped may name it too, and gives way to the provider.
  const givesWay = series && isNamed(row) && row.externalId !== booked.externalId;
  const name = news.id && isFree(news.id) && !givesWay ? news.id : row.externalId;
  const told = {
    ...row,
    externalId: name,
    providerStatus: rankOf(news.status) > rankOf(row.providerStatus) ? (news.status ?? null) : row.providerStatus,
    expectedOn: latest(news.expectedOn, row.expectedOn),
    bankReference: latest(news.bankReference, row.bankReference),
    failureReason: latest(news.failureReason, row.failureReason),
    batch: news.batch ?? (news.items ? (news.id ?? booked.externalId) : row.batch),
  };
  return news.status && isLatest ? { ...told, toldAt: new Date(asOf) } : told;
}

function withMoney(row: Payout, { booked, stated }: PayoutSighting): Payout {
  const { externalId: id, currency, at } = booked;
  const amount = booked.kind === "payout" ? booked.amount : 0n;
  if (row.returnId === id || (stated.payout?.returned && row.movementId !== id)) {
    if (amount !== 0n) return { ...row, returnId: id, endedAt: at };
    // Its return was a statement's mistake.
    const endedAt = row.movementId ? null : row.sentAt;
    return { ...row, returnId: null, endedAt, providerStatus: null, failureReason: null };
  }
  if (amount === 0n) {
    // If its failure came first, only the stale news says how large it was.
    const size = row.amount || toMicros(stated.amount ?? "0");
    return { ...row, movementId: id, amount: size, endedAt: row.endedAt ?? at };
  }
  const endedAt = row.returnId || hasFailed(row) ? (row.endedAt ?? row.toldAt ?? at) : null;
  return { ...row, movementId: id, currency, amount, sentAt: at, endedAt };
}

function lockKnown(tx: Transaction, source: Source, sightings: PayoutSighting[]): Promise<Payout[]> {
  const ids = sightings.map(({ booked }) => booked.externalId);
  const names = sightings.flatMap(({ stated }) => stated.payout?.id ?? []);
  const returned = sightings.flatMap(({ booked, stated }) =>
    stated.payout?.returned ? toDecimal(-booked.amount) : [],
  );
  const isAbout = or(
    isAnyOf(payouts.externalId, [...ids, ...names]),
    isAnyOf(payouts.movementId, ids),
    isAnyOf(payouts.returnId, ids),
    isNull(payouts.movementId),
    returned.length > 0 ? isAnyOf(payouts.amount, returned) : undefined,
  );
  return tx.db
    .select()
    .from(payouts)
    .where(and(eq(payouts.sourceId, source.id), isAbout))
    .orderBy(payouts.id)
    .for("no key update");
}

/** Files what the provider says a payout carried, whether or not the payout is booked yet. */
export async function storeItems(tx: Transaction, sourceId: number, movement: BalanceMovement): Promise<void> {
  const { id, currency, payout } = movement;
  const batch = payout?.batch ?? payout?.id ?? id;
  const items = new Map(payout?.items?.map((item) => [item.id, item]));
  const rows = [...items.values()].map(({ id: externalId, kind, payment, amount, fee = "0" }) => {
    return { sourceId, batch, externalId, kind, payment, currency, amount: toMicros(amount), fee: toMicros(fee) };
  });
  const replacing = sql`on conflict (batch, source_id, external_id) do update set
    (kind, payment, amount, fee) = (excluded.kind, excluded.payment, excluded.amount, excluded.fee)`;
  await insertMany(tx.db, payoutItems, rows, replacing);
}

/** Needs `lockMovements`. Gives the sightings that changed a record. */
export async function notePayouts<Sighting extends PayoutSighting>(
  tx: Transaction,
  source: Source,
  sightings: Sighting[],
  effects: Effects,
): Promise<Sighting[]> {
  if (sightings.length === 0) return [];
  const stored = await lockKnown(tx, source, sightings);
  const rows = new Map(stored.map((row) => [row.id, row]));
  const changed = new Map<string, Payout>();
  const news = sightings.filter((sighting) => {
    const { booked, stated } = sighting;
    const all = [...rows.values()];
    const own = all.find(({ movementId, returnId }) => [movementId, returnId].includes(booked.externalId));
    const known = own ?? otherHalf(all, sighting);
    if (!known && booked.amount === 0n && !stated.payout?.status) return false;
    const isFree = (name: string) => !all.some(({ externalId }) => externalId === name);
    const row = withMoney(withNews(known ?? newPayout(source, booked, tx.now()), sighting, isFree), sighting);
    if (isDeepStrictEqual({ ...row, toldAt: null }, { ...known, toldAt: null })) return false;
    rows.set(row.id, row);
    changed.set(row.id, { ...row, matchDue: true });
    return true;
  });
  if (changed.size === 0) return news;
  const storedIds = new Set(stored.map(({ id }) => id));
  const written = [...changed.values()];
  await updateMany(
    tx.db,
    payouts,
    written.filter(({ id }) => storedIds.has(id)),
  );
  await insertMany(
    tx.db,
    payouts,
    written.filter(({ id }) => !storedIds.has(id)),
  );
  await reviewPayouts(tx, [...changed.keys()], effects);
  wake(tx, MATCH_PAYOUTS);
  return news;
}
