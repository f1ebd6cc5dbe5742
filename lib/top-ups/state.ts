// A top-up's changes of state: pending, then verified, then exactly one of settled and declined.
import type { PauseCause } from "@/db/schema/wallets";
import type { StepKind, TopUp } from "@/db/schema/wallets-top-ups";
import { HOUR_MS, later } from "@/lib/durations";
import { newId } from "@/lib/ids";
import { spellAmount } from "@/lib/money/amount";
import { excerpt } from "@/lib/text";
import { heal, raise, show, tell, type Book } from "@/lib/wallets/book";
import type { Decline } from "./processor";

export const TOP_UP_DUTY = "top-ups";

/** After the first, second, third and fourth decline in a row. After the fifth, no time ends the pause. */
const PAUSES_MS = [1, 6, 24, 72].map((hours) => hours * HOUR_MS);

export const isOpen = ({ status }: TopUp): boolean => status === "pending" || status === "verified";

export function addStep(book: Book, topUp: TopUp, kind: StepKind, detail: string): void {
  book.steps.push({ id: newId(book.now), topUpKey: topUp.id, at: book.now, kind, detail: excerpt(detail) });
}

export function update(book: Book, topUp: TopUp, changes: Partial<TopUp>): void {
  Object.assign(topUp, changes);
  if (!book.newTopUps.includes(topUp)) book.changedTopUps.add(topUp);
}

export function pause({ wallet }: Book, pausedBecause: PauseCause, resumeAt: Date | null): void {
  Object.assign(wallet, { pausedBecause, resumeAt });
}

export function endPause(book: Book): void {
  Object.assign(book.wallet, { pausedBecause: null, resumeAt: null });
  book.recheck = true;
}

/** Ends the pause and forgets the declines that led to it. */
export function resume(book: Book, because: string): void {
  endPause(book);
  book.wallet.declinesInARow = 0;
  heal(book, "top_up_declined", because);
}

export function verify(book: Book, topUp: TopUp): void {
  if (topUp.status !== "pending") return;
  update(book, topUp, { status: "verified", alarm: null });
  addStep(
    book,
    topUp,
    "verified",
    "The processor accepted the charge. The wallet is credited once funds are confirmed.",
  );
  heal(book, "top_up_unresolved", "The processor has the charge.", topUp.id);
}

function close(book: Book, topUp: TopUp, status: "settled" | "declined", detail: string): void {
  update(book, topUp, { status, closedAt: book.now, nextTryAt: null });
  addStep(book, topUp, status, detail);
  heal(book, "top_up_unresolved", `The top-up was ${status}.`, topUp.id);
  if (book.wallet.openTopUpKey === topUp.id) book.wallet.openTopUpKey = null;
  book.recheck = true;
}

/** Follows the credit's entry. */
export function settle(book: Book, topUp: TopUp): void {
  const { wallet } = book;
  const amount = topUp.credited ?? 0n;
  verify(book, topUp);
  close(book, topUp, "settled", `Funds were confirmed, and ${spellAmount(amount, wallet.currency)} was credited.`);
  wallet.declinesInARow = 0;
  heal(book, "top_up_declined", "A later top-up settled.");
  tell(book, "top_up.settled", {
    key: topUp.id,
    paymentId: topUp.paymentId,
    amount: show(book, amount),
    usage: { count: wallet.usageCount, amount: show(book, wallet.usageAmount) },
    deliveryReceipts: { delivered: wallet.deliveredCount, failed: wallet.failedCount },
    cursor: String(wallet.totalsAfter),
  });
  wallet.totalsAfter = wallet.lastSequence;
  wallet.usageAmount = 0n;
  wallet.usageCount = wallet.deliveredCount = wallet.failedCount = 0;
}

/** Ends a top-up for which nothing was charged, and leaves the wallet free to open another. */
export function endUncharged(book: Book, topUp: TopUp, code: string, reason: string): void {
  const { pausedBecause, resumeAt } = book.wallet;
  update(book, topUp, { declineCode: excerpt(code, 100), declineReason: excerpt(reason) });
  close(book, topUp, "declined", reason);
  const amount = show(book, topUp.amount);
  tell(book, "top_up.declined", {
    key: topUp.id,
    paymentId: topUp.paymentId,
    amount,
    code,
    reason,
    paused: pausedBecause !== null,
    resumeAt,
  });
}

/** Drops a top-up that has lost its purpose. One that was sent runs to its end, since it may have been charged. */
export function withdraw(book: Book, topUp: TopUp | undefined, because: string): void {
  if (topUp?.status === "pending" && topUp.sends === 0 && topUp.externalId === null)
    endUncharged(book, topUp, "not_sent", `It was never sent: ${because}`);
}

/** Only for a decline that is final at the processor. */
export function decline(book: Book, topUp: TopUp, { code, reason, permanent }: Decline): void {
  const { wallet, now } = book;
  // A decline says nothing about a payment method that has been set since.
  if (wallet.paymentMethod === topUp.paymentMethod) {
    const pauseMs = PAUSES_MS[wallet.declinesInARow++];
    if (wallet.pausedBecause !== "disputed")
      pause(book, "declined", permanent || pauseMs === undefined ? null : later(now, pauseMs));
    raise(book, {
      kind: "top_up_declined",
      fault: `Declined as ${excerpt(code, 100)}`,
      cause: `A top-up of ${spellAmount(topUp.amount, wallet.currency)} for wallet ${wallet.reference} was declined (${excerpt(code, 100)}): ${excerpt(reason)} Its top-ups are paused; a new payment method resumes them.`,
      amount: topUp.amount,
    });
  }
  endUncharged(book, topUp, code, reason);
}
