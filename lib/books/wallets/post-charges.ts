import { and, sql } from "drizzle-orm";
import { isAnyOf, updateMany } from "@/db/bulk";
import { recurringCharges, type RecurringCharge } from "@/db/schema/wallets";
import { addDays, startOfDay } from "@/lib/kernel/calendar/days";
import { dueDay } from "@/lib/kernel/calendar/months";
import type { Transaction } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { addEntry, availableOf, heal, raise, show, tell, type LockedWallet } from "./locked/locked-wallet";
import { noteNeed } from "./top-ups/need";

/** A top-up provides for charges this far ahead, which leaves time to mend a declined card. */
export const LOOK_AHEAD_DAYS = 3;

/** The charge is running, or has ended with a period unpaid. */
export const stillOwing = sql`(${recurringCharges.endedOn} is null or ${recurringCharges.nextDueOn} <= ${recurringCharges.endedOn})`;

interface Period {
  charge: RecurringCharge;
  dueOn: string;
}

/** The unposted periods up to `horizon` and each charge's first one after it, oldest first. */
function periodsOf(charges: RecurringCharge[], horizon: string): Period[] {
  const periods: Period[] = [];
  for (const charge of charges) {
    let dueOn = charge.nextDueOn;
    while (charge.endedOn === null || dueOn <= charge.endedOn) {
      periods.push({ charge, dueOn });
      if (dueOn > horizon) break;
      dueOn = dueDay(dueOn, charge.dayOfMonth, 1);
    }
  }
  return periods.sort((a, b) => (a.dueOn === b.dueOn ? 0 : a.dueOn < b.dueOn ? -1 : 1));
}

function followArrears(locked: LockedWallet): void {
  const { wallet, now } = locked;
  if (wallet.arrears === 0n) {
    if (!wallet.graceEndsAt) return;
    const wasSuspended = wallet.suspendedAt !== null;
    wallet.graceEndsAt = null;
    wallet.suspendedAt = null;
    tell(locked, "wallet.resumed", { wasSuspended });
    if (wasSuspended) heal(locked, "wallet_suspended", "Money arrived and the arrears were posted.");
    return;
  }
  const arrears = show(locked, wallet.arrears);
  if (!wallet.graceEndsAt) {
    wallet.graceEndsAt = later(now, wallet.graceDays * DAY_MS);
    tell(locked, "wallet.grace_started", { arrears, graceEndsAt: wallet.graceEndsAt });
  }
  if (!wallet.suspendedAt && wallet.graceEndsAt <= now) {
    wallet.suspendedAt = now;
    tell(locked, "wallet.suspended", { arrears });
    raise(locked, {
      kind: "wallet_suspended",
      fault: "Recurring charges are unpaid",
      cause: `Wallet ${wallet.reference} owes ${spellAmount(wallet.arrears, wallet.currency)} in recurring charges and its grace period is over. Its debits are refused.`,
      amount: wallet.arrears,
    });
  }
}

/** After a change of the days of grace, the grace that has begun lasts that many days. The app is told its new end. */
export function moveEndOfGrace(locked: LockedWallet): void {
  const { wallet, asLocked, now } = locked;
  if (!wallet.graceEndsAt) return;
  wallet.graceEndsAt = later(wallet.graceEndsAt, (wallet.graceDays - asLocked.graceDays) * DAY_MS);
  if (wallet.graceEndsAt > now) {
    if (wallet.suspendedAt) {
      wallet.suspendedAt = null;
      tell(locked, "wallet.resumed", { wasSuspended: true });
      heal(locked, "wallet_suspended", "The wallet was given more days of grace.");
    }
    tell(locked, "wallet.grace_started", { arrears: show(locked, wallet.arrears), graceEndsAt: wallet.graceEndsAt });
    if (!wallet.chargesCheckAt || wallet.graceEndsAt < wallet.chargesCheckAt)
      wallet.chargesCheckAt = wallet.graceEndsAt;
  }
  followArrears(locked);
}

/** Posts what is due, oldest first, as far as the money goes. Gives the charges that moved on. */
function postPeriods(locked: LockedWallet, charges: RecurringCharge[]): Set<RecurringCharge> {
  const { wallet, today, timeZone } = locked;
  const horizon = addDays(today, LOOK_AHEAD_DAYS);
  const periods = periodsOf(charges, horizon);
  const owedBy = (day: string) => sumOf(periods.filter(({ dueOn }) => dueOn <= day).map(({ charge }) => charge.amount));
  wallet.upcoming = owedBy(horizon);
  wallet.arrears = owedBy(today);

  const posted = new Set<RecurringCharge>();
  for (const { charge, dueOn } of periods) {
    if (dueOn > today || charge.amount > availableOf(wallet)) break;
    const key = `recurring_charge:${charge.id}:${dueOn}`;
    const reason = `${charge.reference}, due ${dueOn}`;
    const entry = addEntry(locked, { kind: "recurring_charge", amount: -charge.amount, reason }, { key, memo: reason });
    wallet.upcoming -= charge.amount;
    wallet.arrears -= charge.amount;
    charge.nextDueOn = dueDay(dueOn, charge.dayOfMonth, 1);
    posted.add(charge);
    noteNeed(locked, { cause: "floor", entry });
  }
  if (wallet.upcoming > 0n) noteNeed(locked, { cause: "look_ahead" });
  followArrears(locked);

  const nextDue = periods.find(({ dueOn }) => dueOn > today)?.dueOn;
  const nextInSight = periods.find(({ dueOn }) => dueOn > horizon)?.dueOn;
  const times = [
    nextDue && startOfDay(nextDue, timeZone),
    nextInSight && startOfDay(addDays(nextInSight, -LOOK_AHEAD_DAYS), timeZone),
    !wallet.suspendedAt && wallet.graceEndsAt,
  ].filter((time) => time instanceof Date);
  wallet.chargesCheckAt = times.length > 0 ? new Date(Math.min(...times.map(Number))) : null;
  return posted;
}

export async function postRecurringCharges(tx: Transaction, allLocked: LockedWallet[]): Promise<void> {
  if (allLocked.length === 0) return;
  const byWallet = new Map(allLocked.map(({ wallet }) => [wallet.id, [] as RecurringCharge[]]));
  const charges = await tx.db
    .select()
    .from(recurringCharges)
    .where(and(isAnyOf(recurringCharges.walletId, [...byWallet.keys()]), stillOwing))
    .orderBy(recurringCharges.id);
  for (const charge of charges) byWallet.get(charge.walletId)?.push(charge);
  const posted = allLocked.flatMap((locked) => [...postPeriods(locked, byWallet.get(locked.wallet.id) ?? [])]);
  await updateMany(
    tx.db,
    recurringCharges,
    posted.map(({ id, nextDueOn }) => ({ id, nextDueOn })),
  );
}
