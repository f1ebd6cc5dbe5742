import type { TopUp } from "@/db/schema/wallets-top-ups";
import { heal, raise, type LockedWallet } from "@/lib/books/wallets/locked/locked-wallet";
import { update } from "@/lib/books/wallets/top-ups/state";
import { DAY_MS, HOUR_MS, later, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { spellAmount } from "@/lib/kernel/money/amount";
import { excerpt } from "@/lib/kernel/text";

/** Sending stops this long before the processor may forget the key. */
const KEY_MARGIN_MS = HOUR_MS;
const FIRST_WAIT_MS = 2 * SECOND_MS;
const BACKOFF = 1.5;

/** A bank debit is verified for days, and processors ration lookups. */
const PATIENCE = {
  pending: { longestWaitMs: 30 * MINUTE_MS, overdueMs: 15 * MINUTE_MS },
  verified: { longestWaitMs: 4 * HOUR_MS, overdueMs: 7 * DAY_MS },
};

/**
 * The last time at which a top-up may be sent. It is counted from the opening, since a restored backup may have lost
 * the record of a call.
 */
export const sendUntil = ({ openedAt }: TopUp, keyLifeMs: number): Date => later(openedAt, keyLifeMs - KEY_MARGIN_MS);

export const keyExpired = (topUp: TopUp, keyLifeMs: number, now: Date): boolean => now >= sendUntil(topUp, keyLifeMs);

interface Outcome {
  keyLifeMs: number;
  failure: string | undefined;
  /** A notification changed the top-up during the try. */
  newsCame: boolean;
}

/**
 * The wait before a top-up's next try. It is never more than half the top-up's age, so that pressing "Check now" does
 * not put the next try off.
 */
function waitOf({ tries, openedAt }: TopUp, now: Date): number {
  return Math.min(FIRST_WAIT_MS * BACKOFF ** tries, FIRST_WAIT_MS + Math.max(0, Number(now) - Number(openedAt)) / 2);
}

function adviceOf({ alarm, externalId }: TopUp): string {
  if (alarm === "overdue") return "It is still being looked up, and no other top-up opens meanwhile.";
  return externalId === null
    ? "The processor may have forgotten its key, so it will not be sent again. If the processor shows no charge for it, give it up on the wallet's page."
    : `The processor does not say what became of its charge, ${externalId}. If that will never be paid, give the top-up up on the wallet's page.`;
}

/** Sets when an open top-up is tried next, and tells a person once it is overdue and once it is theirs to decide. */
export function scheduleNextTry(locked: LockedWallet, topUp: TopUp, { keyLifeMs, failure, newsCame }: Outcome): void {
  const { wallet, now } = locked;
  const answered = failure === undefined;
  const { longestWaitMs, overdueMs } = PATIENCE[topUp.status === "verified" && answered ? "verified" : "pending"];
  const waitMs = newsCame ? 0 : Math.min(waitOf(topUp, now), longestWaitMs);
  update(locked, topUp, { tries: topUp.tries + 1, nextTryAt: later(now, waitMs) });

  if (locked.topUpsStopped && topUp.sends === 0) return;
  // While the processor answers for its charge, the outcome is the processor's to give.
  const isOutcomeUnknowable = keyExpired(topUp, keyLifeMs, now) && (topUp.externalId === null || !answered);
  const alarm = isOutcomeUnknowable ? "key_expired" : now >= later(topUp.openedAt, overdueMs) ? "overdue" : null;
  if (alarm === topUp.alarm) return;
  update(locked, topUp, { alarm });
  if (alarm === null) return heal(locked, "top_up_unresolved", "The processor answers for the charge again.", topUp.id);
  raise(
    locked,
    {
      kind: "top_up_unresolved",
      fault: alarm === "overdue" ? "The processor has given no outcome" : "A person must decide",
      cause: `Top-up ${topUp.id} of ${spellAmount(topUp.amount, topUp.currency)} for wallet ${wallet.reference} has no outcome yet. ${adviceOf(topUp)}${failure ? ` The last call failed: ${excerpt(failure, 200)}` : ""}`,
      amount: topUp.amount,
    },
    topUp.id,
  );
}
