import { and, eq, gte, isNotNull, ne, or } from "drizzle-orm";
import type { Micros } from "@/db/micros";
import type { Wallet } from "@/db/schema/wallets";
import { topUps } from "@/db/schema/wallets-top-ups";
import type { Transaction } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { sumOf } from "@/lib/kernel/money/amount";
import type { LockedWallet } from "../locked/locked-wallet";

const TARGETS_A_DAY = 10n;
const TARGETS_A_MONTH = 50n;
const MONTH_MS = 30 * DAY_MS;

export const capsOf = ({ dailyCap, monthlyCap, target }: Wallet) => ({
  daily: dailyCap ?? (target ?? 0n) * TARGETS_A_DAY,
  monthly: monthlyCap ?? (target ?? 0n) * TARGETS_A_MONTH,
});

interface Breach {
  period: string;
  cap: Micros;
  /** When enough earlier top-ups have left the window for this one to fit. Null if it alone is over the cap. */
  fitsAt: Date | null;
}

/** The cap that holds a top-up of `amount` back longest, if any does. The windows roll, so midnight doubles nothing. */
export async function breachedCap(tx: Transaction, locked: LockedWallet, amount: Micros): Promise<Breach | undefined> {
  const { wallet, now } = locked;
  const stored = await tx.db
    .select({ id: topUps.id, amount: topUps.amount, openedAt: topUps.openedAt })
    .from(topUps)
    .where(
      and(
        eq(topUps.walletId, wallet.id),
        gte(topUps.id, idFloor(later(now, -MONTH_MS))),
        or(ne(topUps.status, "declined"), isNotNull(topUps.credited)),
      ),
    );
  const charged = new Map(stored.map((topUp) => [topUp.id, topUp]));
  for (const topUp of [...locked.changedTopUps, ...locked.newTopUps]) {
    if (topUp.credited === null) charged.delete(topUp.id);
    else charged.set(topUp.id, topUp);
  }
  const oldestFirst = [...charged.values()].sort((a, b) => Number(a.openedAt) - Number(b.openedAt));

  function breach(period: string, cap: Micros, windowMs: number): Breach[] {
    const inWindow = oldestFirst.filter(({ openedAt }) => later(openedAt, windowMs) > now);
    let excess = sumOf(inWindow.map((topUp) => topUp.amount)) + amount - cap;
    if (excess <= 0n) return [];
    for (const topUp of inWindow) {
      excess -= topUp.amount;
      if (excess <= 0n) return [{ period, cap, fitsAt: later(topUp.openedAt, windowMs) }];
    }
    return [{ period, cap, fitsAt: null }];
  }
  const { daily, monthly } = capsOf(wallet);
  const waitOf = ({ fitsAt }: Breach) => fitsAt?.getTime() ?? Number.MAX_SAFE_INTEGER;
  return [...breach("24 hours", daily, DAY_MS), ...breach("30 days", monthly, MONTH_MS)].sort(
    (a, b) => waitOf(b) - waitOf(a),
  )[0];
}
