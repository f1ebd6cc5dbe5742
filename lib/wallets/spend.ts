// The decisions about debits and holds. Each refuses before it changes the book, so a refusal leaves no entry.
import type { Micros } from "@/db/micros";
import type { Entry, Hold, Wallet } from "@/db/schema/wallets";
import { later } from "@/lib/durations";
import { spellAmount, sumOf } from "@/lib/money/amount";
import { Refusal } from "@/lib/refusal";
import { noteNeed } from "@/lib/top-ups/need";
import { addEntry, availableOf, checkCurrency, show, type Book } from "./book";
import { monthOf } from "./calendar";
import type { Keyed } from "./keys";

export interface Usage {
  key: Keyed;
  amount: Micros;
  currency?: string;
  reason?: string;
  usageReference?: string;
}

export const spentThisMonth = (wallet: Wallet, today: string): Micros =>
  wallet.spentIn === monthOf(today) ? wallet.spent : 0n;

function checkCanSpend(book: Book, amount: Micros): void {
  const { wallet, today } = book;
  const spell = (value: Micros) => spellAmount(value, wallet.currency);
  const available = availableOf(wallet);
  const refusal = (code: string, message: string) =>
    new Refusal(402, message, { code, available: show(book, available) });

  if (wallet.suspendedAt)
    throw refusal("suspended", `The wallet is suspended: ${spell(wallet.arrears)} of recurring charges is unpaid.`);
  if (wallet.spendingLimit !== null && spentThisMonth(wallet, today) + wallet.held + amount > wallet.spendingLimit)
    throw refusal(
      "spending_limit",
      `This would pass the wallet's spending limit of ${spell(wallet.spendingLimit)} a month.`,
    );
  if (amount > available) {
    noteNeed(book, { cause: "refused", refusedAmount: amount });
    throw refusal(
      "insufficient_funds",
      `Funds are short: ${spell(amount)} is needed and ${spell(available)} is available.`,
    );
  }
}

function countUsage({ wallet, today }: Book, amount: Micros): void {
  wallet.spent = spentThisMonth(wallet, today) + amount;
  wallet.spentIn = monthOf(today);
  wallet.usageCount++;
  wallet.usageAmount += amount;
}

/** All of them or none. */
export function debit(book: Book, debits: Usage[]): Entry[] {
  for (const usage of debits) checkCurrency(book, usage);
  if (debits.length > 0) checkCanSpend(book, sumOf(debits.map(({ amount }) => amount)));
  return debits.map(({ key, amount, reason, usageReference }) => {
    const entry = addEntry(book, { kind: "debit", amount: -amount, reason, usageReference, ...key });
    countUsage(book, amount);
    noteNeed(book, { cause: "floor", entry });
    return entry;
  });
}

export function reserve(book: Book, usage: Usage, lifeMs: number): { entry: Entry; hold: Hold } {
  const { key, amount, reason = null, usageReference = null } = usage;
  checkCurrency(book, usage);
  checkCanSpend(book, amount);
  const entry = addEntry(book, { kind: "hold", heldChange: amount, reason, usageReference, ...key });
  entry.holdId = entry.id;
  const hold: Hold = {
    id: entry.id,
    walletId: book.wallet.id,
    status: "open",
    amount,
    captured: 0n,
    reason,
    usageReference,
    createdAt: book.now,
    expiresAt: later(book.now, lifeMs),
  };
  book.newHolds.add(hold);
  noteNeed(book, { cause: "floor", entry });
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
export function closeHold(book: Book, hold: Hold, closing: Closing): Entry {
  const { wallet } = book;
  const { status, amount, reason, key, byReceipt } = closing;
  checkCurrency(book, closing);
  if (hold.status !== "open")
    throw new Refusal(409, `The hold is ${hold.status} already.`, { code: `hold_${hold.status}` });
  const captured = status === "captured" ? (amount ?? hold.amount) : 0n;
  if (captured > hold.amount)
    throw new Refusal(
      422,
      `amount: must not be more than the ${spellAmount(hold.amount, wallet.currency)} that is held`,
    );

  Object.assign(hold, { status, captured });
  if (!book.newHolds.has(hold)) book.changedHolds.add(hold);
  if (captured > 0n) countUsage(book, captured);
  if (byReceipt) wallet[status === "captured" ? "deliveredCount" : "failedCount"]++;
  return addEntry(book, {
    kind: CLOSING_KIND[status],
    amount: -captured,
    heldChange: -hold.amount,
    holdId: hold.id,
    reason: reason ?? hold.reason,
    usageReference: hold.usageReference,
    ...key,
  });
}
