import { isAnyOf } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { toMicros } from "@/db/micros";
import { transfers } from "@/db/schema/ledger";
import type { Source } from "@/db/schema/sources";
import type { Transaction } from "@/lib/kernel/context";
import type { BalanceMovement } from "@/lib/providers/contract/facts";
import type { Effects } from "@/lib/registers/effects/effects";

export interface MovementReport {
  notificationId: string;
  source: Source;
  movement: BalanceMovement;
}

export const movementKey = (sourceId: number, movementId: string): string => `balance:${sourceId}:${movementId}`;

const keyOf = ({ source, movement }: MovementReport): string => movementKey(source.id, movement.id);

/** Books the payouts, account fees and conversions that are new, and gives the notifications that brought them. */
export async function bookMovements(
  tx: Transaction,
  reports: MovementReport[],
  effects: Effects,
): Promise<Set<string>> {
  const applied = new Set<string>();
  if (reports.length === 0) return applied;
  const keys = reports.map(keyOf);
  await lockNames(tx.db, keys);
  const stored = await tx.db.select({ key: transfers.key }).from(transfers).where(isAnyOf(transfers.key, keys));
  const booked = new Set(stored.map(({ key }) => key));
  for (const report of reports) {
    const { notificationId, source, movement } = report;
    const [key, amount] = [keyOf(report), toMicros(movement.amount)];
    if (booked.has(key) || amount === 0n) continue;
    booked.add(key);
    applied.add(notificationId);
    const { kind, currency, memo } = movement;
    const effectiveAt = new Date(movement.at);
    effects.transfers.push({
      key,
      kind,
      amount,
      currency,
      memo,
      effectiveAt,
      mode: source.mode,
      sourceId: source.id,
      notificationId,
    });
  }
  return applied;
}
