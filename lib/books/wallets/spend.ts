// Debits and holds. Each refuses before it changes the wallet, so a refusal leaves no entry.
import type { Micros } from "@/db/micros";
import type { Entry, Hold, Wallet } from "@/db/schema/wallets";
import { monthOf } from "@/lib/kernel/calendar/months";
import { later } from "@/lib/kernel/durations";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import type { Keyed } from "./keys";
import { addEntry, availableOf, checkCurrency, show, type LockedWallet } from "./locked/locked-wallet";
import { noteNeed } from "./top-ups/need";

export interface Usage {
  key: Keyed;
  amount: Micros;
  currency?: string;
  reason?: string;
  usageReference?: string;
}

export const spentThisMonth = (wallet: Wallet, today: string): Micros =>
  wallet.spentIn === monthOf(today) ? wallet.spent : 0n;

function checkCanSpend(locked: LockedWallet, amount: Micros): void {
  const { wallet, today } = locked;
  const spell = (value: Micros) => spellAmount(value, wallet.currency);
  const available = availableOf(wallet);
  const refusal = (code: string, message: string) =>
    new Refusal(402, message, { code, available: show(locked, available) });

  if (wallet.suspendedAt)
    throw refusal("suspended", `The wallet is suspended: ${spell(wallet.arrears)} of recurring charges is unpaid.`);
  if (wallet.spendingLimit !== null && spentThisMonth(wallet, today) + wallet.held + amount > wallet.spendingLimit)
    throw refusal(
      "spending_limit",
      `This would pass the wallet's spending limit of ${spell(wallet.spendingLimit)} a month.`,
    );
  if (amount > available) {
    noteNeed(locked, { cause: "refused", refusedAmount: amount });
    const { topUpsOn, target } = wallet;
    const uncovered =
      topUpsOn && target !== null && amount > target
        ? ` No top-up opens for it, because it is more than the wallet's target of ${spell(target)}.`
        : "";
    throw refusal(
      "insufficient_funds",
      `Funds are short: ${spell(amount)} is needed and ${spell(available)} is available.${uncovered}`,
    );
  }
}

function countUsage({ wallet, today }: LockedWallet, amount: Micros): void {
  wallet.spent = spentThisMonth(wallet, today) + amount;
  wallet.spentIn = monthOf(today);
  wallet.usageCount++;
  wallet.usageAmount += amount;
}

/** Makes all the debits or none. */
export function debit(locked: LockedWallet, debits: Usage[]): Entry[] {
  for (const usage of debits) checkCurrency(locked, usage);
  if (debits.length > 0) checkCanSpend(locked, sumOf(debits.map(({ amount }) => amount)));
  return debits.map(({ key, amount, reason, usageReference }) => {
    const entry = addEntry(locked, { kind: "debit", amount: -amount, reason, usageReference, ...key });
    countUsage(locked, amount);
    noteNeed(locked, { cause: "floor", entry });
    return entry;
  });
}

export function reserve(locked: LockedWallet, usage: Usage, lifeMs: number): { entry: Entry; hold: Hold } {
  const { key, amount, reason = null, usageReference = null } = usage;
  checkCurrency(locked, usage);
  checkCanSpend(locked, amount);
  const entry = addEntry(locked, { kind: "hold", heldChange: amount, reason, usageReference, ...key });
  entry.holdId = entry.id;
  const hold: Hold = {
    id: entry.id,
    walletId: locked.wallet.id,
    status: "open",
    amount,
    captured: 0n,
    reason,
    usageReference,
    createdAt: locked.now,
    expiresAt: later(locked.now, lifeMs),
  };
  locked.newHolds.add(hold);
  noteNeed(locked, { cause: "floor", entry });
  return { entry, hold };
}

export interface Closing {
  status: Exclude<Hold["status"], "open">;
  /** What to capture; the whole hold if absent. */
  amount?: Micros;
  currency?: string;
  reason?: string;
  key?: Keyed;
  byReceipt?: boolean;
}

const CLOSING_KIND = { captured: "capture", released: "release", expired: "expiry" } as const;

/** The money is reserved already, so neither a suspension nor a limit stands in the way of a capture. */
export function closeHold(locked: LockedWallet, hold: Hold, closing: Closing): Entry {
  const { wallet } = locked;
  const { status, amount, reason, key, byReceipt } = closing;
  checkCurrency(locked, closing);
  if (hold.status !== "open")
    throw new Refusal(409, `The hold is ${hold.status} already.`, { code: `hold_${hold.status}` });
  const captured = status === "captured" ? (amount ?? hold.amount) : 0n;
  if (captured > hold.amount)
    throw new Refusal(
      422,
      `amount: must not be more than the ${spellAmount(hold.amount, wallet.currency)} that is held`,
    );

  Object.assign(hold, { status, captured });
  if (!locked.newHolds.has(hold)) locked.changedHolds.add(hold);
  if (captured > 0n) countUsage(locked, captured);
  if (byReceipt) wallet[status === "captured" ? "deliveredCount" : "failedCount"]++;
  return addEntry(locked, {
    kind: CLOSING_KIND[status],
    amount: -captured,
    heldChange: -hold.amount,
    holdId: hold.id,
    reason: reason ?? hold.reason,
    usageReference: hold.usageReference,
    ...key,
  });
}
