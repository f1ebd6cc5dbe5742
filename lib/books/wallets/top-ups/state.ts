// A top-up's changes of state: pending, then verified, then exactly one of settled and declined.
import type { PauseCause } from "@/db/schema/wallets";
import type { StepKind, TopUp } from "@/db/schema/wallets-top-ups";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { spellAmount } from "@/lib/kernel/money/amount";
import { excerpt } from "@/lib/kernel/text";
import type { Decline } from "@/lib/providers/contract/processor";
import { heal, raise, show, tell, type LockedWallet } from "../locked/locked-wallet";

export const TOP_UP_DUTY = "top-ups";

/**
 * How long top-ups pause after the first, second, third and fourth decline in a row. After the fifth, no time ends the
 * pause.
 */
const PAUSES_MS = [1, 6, 24, 72].map((hours) => hours * HOUR_MS);

export const isOpen = ({ status }: TopUp): boolean => status === "pending" || status === "verified";

export function addStep(locked: LockedWallet, topUp: TopUp, kind: StepKind, detail: string): void {
  locked.steps.push({ id: newId(locked.now), topUpKey: topUp.id, at: locked.now, kind, detail: excerpt(detail) });
}

export function update(locked: LockedWallet, topUp: TopUp, changes: Partial<TopUp>): void {
  Object.assign(topUp, changes);
  if (!locked.newTopUps.includes(topUp)) locked.changedTopUps.add(topUp);
}

export function pause({ wallet }: LockedWallet, pausedBecause: PauseCause, resumeAt: Date | null): void {
  Object.assign(wallet, { pausedBecause, resumeAt });
}

export function endPause(locked: LockedWallet): void {
  Object.assign(locked.wallet, { pausedBecause: null, resumeAt: null });
  locked.recheck = true;
}

/** Ends the pause and forgets the declines that led to it. */
export function resume(locked: LockedWallet, because: string): void {
  endPause(locked);
  locked.wallet.declinesInARow = 0;
  heal(locked, "top_up_declined", because);
}

/** One exception for the source, however many of its wallets run into the cause. */
export function raiseRefusal(locked: LockedWallet, { sourceId }: TopUp, reason: string): void {
  locked.effects.raised.push({
    key: `top_ups_refused:${sourceId}`,
    kind: "top_ups_refused",
    fault: "The processor refuses this source's top-ups",
    cause: `No top-up through this source can be charged. ${excerpt(reason)} They are tried again by themselves.`,
    sourceId,
  });
}

export function verify(locked: LockedWallet, topUp: TopUp): void {
  if (topUp.status !== "pending") return;
  update(locked, topUp, { status: "verified", alarm: null });
  addStep(
    locked,
    topUp,
    "verified",
    "The processor accepted the charge. The wallet is credited once funds are confirmed.",
  );
  heal(locked, "top_up_unresolved", "The processor has the charge.", topUp.id);
  heal(locked, "top_ups_refused", "The processor accepted a top-up.", String(topUp.sourceId));
}

function close(locked: LockedWallet, topUp: TopUp, status: "settled" | "declined", detail: string): void {
  update(locked, topUp, { status, closedAt: locked.now, nextTryAt: null });
  addStep(locked, topUp, status, detail);
  heal(locked, "top_up_unresolved", `The top-up was ${status}.`, topUp.id);
  if (locked.wallet.openTopUpKey === topUp.id) locked.wallet.openTopUpKey = null;
  locked.recheck = true;
}

/** Settles a top-up. Call it after the entry that credits the wallet has been added, now or with earlier news. */
export function settle(locked: LockedWallet, topUp: TopUp, isNewMoney: boolean): void {
  const { wallet } = locked;
  const amount = topUp.credited ?? 0n;
  verify(locked, topUp);
  close(locked, topUp, "settled", `Funds were confirmed, and ${spellAmount(amount, wallet.currency)} was credited.`);
  wallet.declinesInARow = 0;
  heal(locked, "top_up_declined", "A later top-up settled.");
  tell(locked, "top_up.settled", {
    key: topUp.id,
    paymentId: topUp.paymentId,
    amount: show(locked, amount),
    credited: show(locked, isNewMoney ? amount : 0n),
    usage: { count: wallet.usageCount, amount: show(locked, wallet.usageAmount) },
    deliveryReceipts: { delivered: wallet.deliveredCount, failed: wallet.failedCount },
    cursor: String(wallet.totalsAfter),
  });
  wallet.totalsAfter = wallet.lastSequence;
  wallet.usageAmount = 0n;
  wallet.usageCount = 0;
  wallet.deliveredCount = 0;
  wallet.failedCount = 0;
}

/** Ends a top-up for which nothing was charged, and leaves the wallet free to open another. */
export function endUncharged(locked: LockedWallet, topUp: TopUp, code: string, reason: string): void {
  const { pausedBecause, resumeAt } = locked.wallet;
  update(locked, topUp, { declineCode: excerpt(code, 100), declineReason: excerpt(reason) });
  close(locked, topUp, "declined", reason);
  const amount = show(locked, topUp.amount);
  tell(locked, "top_up.declined", {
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
export function withdraw(locked: LockedWallet, topUp: TopUp | undefined, because: string): void {
  if (topUp?.status === "pending" && topUp.sends === 0 && topUp.externalId === null)
    endUncharged(locked, topUp, "not_sent", `It was never sent: ${because}`);
}

/** Declines a top-up. Call it only for a decline that is final at the processor. */
export function decline(locked: LockedWallet, topUp: TopUp, { code, reason, permanent, ofAccount }: Decline): void {
  const { wallet, now } = locked;
  if (ofAccount) {
    if (wallet.pausedBecause !== "disputed") pause(locked, "declined", later(now, HOUR_MS));
    raiseRefusal(locked, topUp, `The processor says (${excerpt(code, 100)}): ${reason}`);
  } else if (wallet.paymentMethod === topUp.paymentMethod) {
    // A decline says nothing about a payment method that has been set since.
    const pauseMs = PAUSES_MS[wallet.declinesInARow++];
    if (wallet.pausedBecause !== "disputed")
      pause(locked, "declined", permanent || pauseMs === undefined ? null : later(now, pauseMs));
    raise(locked, {
      kind: "top_up_declined",
      fault: `Declined as ${excerpt(code, 100)}`,
      cause: `A top-up of ${spellAmount(topUp.amount, wallet.currency)} for wallet ${wallet.reference} was declined (${excerpt(code, 100)}): ${excerpt(reason)} Its top-ups are paused; a new payment method resumes them.`,
      amount: topUp.amount,
    });
  }
  endUncharged(locked, topUp, code, reason);
}
