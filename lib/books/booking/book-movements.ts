import { sql } from "drizzle-orm";
import { insertMany, isAnyOf, selectMany } from "@/db/bulk";
import { lockRecords } from "@/db/locks";
import { toMicros, type Micros } from "@/db/micros";
import { movements, type Movement } from "@/db/schema/movements";
import type { Source } from "@/db/schema/sources";
import type { Context, Transaction } from "@/lib/kernel/context";
import type { BalanceMovement } from "@/lib/providers/contract/facts";
import type { Effects } from "@/lib/registers/effects/effects";

export interface MovementReport {
  notificationId: string;
  source: Source;
  movement: BalanceMovement;
}

export const movementKey = (sourceId: number, movementId: string): string => `balance:${sourceId}:${movementId}`;

const keyOf = ({ source, movement }: MovementReport): string => movementKey(source.id, movement.id);

/** The booked movements of any source that have these ids, by `movementKey`. */
export async function loadMovements(ctx: Context, ids: string[]): Promise<Map<string, Movement>> {
  const rows = await selectMany(ctx.db, movements, sql`where ${isAnyOf(movements.externalId, ids)}`);
  return new Map(rows.map((row) => [movementKey(row.sourceId, row.externalId), row]));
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

/** Books the payouts, account fees and conversions that are new or corrected, and gives the notifications that did so. */
export async function bookMovements(
  tx: Transaction,
  reports: MovementReport[],
  effects: Effects,
): Promise<Set<string>> {
  const applied = new Set<string>();
  if (reports.length === 0) return applied;
  await lockRecords(tx.db, reports.map(keyOf));
  const booked = await loadMovements(
    tx,
    reports.map(({ movement }) => movement.id),
  );
  const written = new Map<string, Movement>();
  for (const report of reports) {
    const { notificationId, source, movement } = report;
    const [key, asOf] = [keyOf(report), new Date(movement.asOf ?? 0)];
    const before = written.get(key) ?? booked.get(key);
    if (before && asOf <= before.asOf) continue;
    const shares = correctionOf(before, movement);
    const revision = before ? before.revision + Math.sign(shares.length) : 0;
    written.set(key, {
      externalId: movement.id,
      sourceId: source.id,
      kind: movement.kind,
      currency: movement.currency,
      amount: toMicros(movement.amount),
      at: before && shares.length === 0 ? before.at : new Date(movement.at),
      asOf,
      revision,
      listed: true,
      listedBy: movement.listedBy ? [movement.listedBy] : null,
      series: movement.series ?? before?.series ?? null,
    });
    if (shares.length > 0) applied.add(notificationId);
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
  }
  const replacing = sql`on conflict (external_id, source_id) do update set
    (kind, currency, amount, at, as_of, revision, listed, listed_by, series) = (excluded.kind, excluded.currency,
      excluded.amount, excluded.at, excluded.as_of, excluded.revision, excluded.listed, excluded.listed_by, excluded.series)`;
  await insertMany(tx.db, movements, [...written.values()], replacing);
  return applied;
}
