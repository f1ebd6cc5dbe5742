import { and, sql } from "drizzle-orm";
import { isAnyOf, updateMany } from "@/db/bulk";
import { recurringCharges, type RecurringCharge } from "@/db/schema/wallets";
import type { Context } from "@/lib/context";
import { DAY_MS, later } from "@/lib/durations";
import { spellAmount, sumOf } from "@/lib/money/amount";
import { addDays, startOfDay } from "@/lib/reconciliation/days";
import { noteNeed } from "@/lib/top-ups/need";
import { addEntry, availableOf, heal, raise, show, tell, type Book } from "./book";
import { dueDay } from "./calendar";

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

function followArrears(book: Book): void {
  const { wallet, now } = book;
  if (wallet.arrears === 0n) {
    if (!wallet.graceEndsAt) return;
    const wasSuspended = wallet.suspendedAt !== null;
    wallet.graceEndsAt = wallet.suspendedAt = null;
    tell(book, "wallet.resumed", { wasSuspended });
    if (wasSuspended) heal(book, "wallet_suspended", "Money arrived and the arrears were posted.");
    return;
  }
  const arrears = show(book, wallet.arrears);
  if (!wallet.graceEndsAt) {
    wallet.graceEndsAt = later(now, wallet.graceDays * DAY_MS);
    tell(book, "wallet.grace_started", { arrears, graceEndsAt: wallet.graceEndsAt });
  }
  if (!wallet.suspendedAt && wallet.graceEndsAt <= now) {
    wallet.suspendedAt = now;
    tell(book, "wallet.suspended", { arrears });
    raise(book, {
      kind: "wallet_suspended",
      fault: "Recurring charges are unpaid",
      cause: `Wallet ${wallet.reference} owes ${spellAmount(wallet.arrears, wallet.currency)} in recurring charges and its grace period is over. Its debits are refused.`,
      amount: wallet.arrears,
    });
  }
}

/** Posts what is due, oldest first, as far as the money goes. Gives the charges that moved on. */
function postPeriods(book: Book, charges: RecurringCharge[]): Set<RecurringCharge> {
  const { wallet, today, timeZone } = book;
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
    const entry = addEntry(book, { kind: "recurring_charge", amount: -charge.amount, reason }, { key, memo: reason });
    wallet.upcoming -= charge.amount;
    wallet.arrears -= charge.amount;
    charge.nextDueOn = dueDay(dueOn, charge.dayOfMonth, 1);
    posted.add(charge);
    noteNeed(book, { cause: "floor", entry });
  }
  if (wallet.upcoming > 0n) noteNeed(book, { cause: "look_ahead" });
  followArrears(book);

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

export async function postRecurringCharges(tx: Context, books: Book[]): Promise<void> {
  if (books.length === 0) return;
  const byWallet = new Map(books.map(({ wallet }) => [wallet.id, [] as RecurringCharge[]]));
  const charges = await tx.db
    .select()
    .from(recurringCharges)
    .where(and(isAnyOf(recurringCharges.walletId, [...byWallet.keys()]), stillOwing))
    .orderBy(recurringCharges.id);
  for (const charge of charges) byWallet.get(charge.walletId)?.push(charge);
  const posted = books.flatMap((book) => [...postPeriods(book, byWallet.get(book.wallet.id) ?? [])]);
  await updateMany(
    tx.db,
    recurringCharges,
    posted.map(({ id, nextDueOn }) => ({ id, nextDueOn })),
  );
}
