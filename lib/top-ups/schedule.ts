import type { TopUp } from "@/db/schema/wallets-top-ups";
import { DAY_MS, HOUR_MS, later, MINUTE_MS, SECOND_MS } from "@/lib/durations";
import { spellAmount } from "@/lib/money/amount";
import { excerpt } from "@/lib/text";
import { raise, type Book } from "@/lib/wallets/book";
import { update } from "./state";

/** Sending stops this long before the processor may forget the key. */
const KEY_MARGIN_MS = HOUR_MS;
const FIRST_WAIT_MS = 5 * SECOND_MS;

/** A bank debit is verified for days, and processors ration lookups. */
const PATIENCE = {
  pending: { longestWaitMs: 30 * MINUTE_MS, overdueMs: 15 * MINUTE_MS },
  verified: { longestWaitMs: 4 * HOUR_MS, overdueMs: 7 * DAY_MS },
};

/** Counted from the opening, since a restored backup may have lost the record of a call. */
export const sendUntil = ({ openedAt }: TopUp, keyLifeMs: number): Date => later(openedAt, keyLifeMs - KEY_MARGIN_MS);

export const keyExpired = (topUp: TopUp, keyLifeMs: number, now: Date): boolean => now >= sendUntil(topUp, keyLifeMs);

interface Outcome {
  keyLifeMs: number;
  failure: string | undefined;
  /** A notification changed the top-up during the try. */
  newsCame: boolean;
}

/** Sets when an open top-up is tried next, and tells a person once it is overdue and once it is theirs to decide. */
export function scheduleNextTry(book: Book, topUp: TopUp, { keyLifeMs, failure, newsCame }: Outcome): void {
  const { wallet, now } = book;
  const { longestWaitMs, overdueMs } = PATIENCE[topUp.status === "verified" ? "verified" : "pending"];
  const waitMs = newsCame ? 0 : Math.min(FIRST_WAIT_MS * 2 ** topUp.tries, longestWaitMs);
  update(book, topUp, { tries: topUp.tries + 1, nextTryAt: later(now, waitMs) });

  const heldByStop = book.topUpsStopped && topUp.sends === 0;
  if (heldByStop || now < later(topUp.openedAt, overdueMs)) return;
  const alarm = topUp.externalId === null && keyExpired(topUp, keyLifeMs, now) ? "key_expired" : "overdue";
  if (alarm === topUp.alarm) return;
  update(book, topUp, { alarm });
  const advice =
    alarm === "key_expired"
      ? "The processor may have forgotten its key, so it will not be sent again. If the processor shows no charge for it, give it up on the wallet's page."
      : "It is still being looked up, and no other top-up opens meanwhile.";
  raise(
    book,
    {
      kind: "top_up_unresolved",
      cause: `Top-up ${topUp.id} of ${spellAmount(topUp.amount, topUp.currency)} for wallet ${wallet.reference} has no outcome yet. ${advice}${failure ? ` The last call failed: ${excerpt(failure, 200)}` : ""}`,
      amount: topUp.amount,
    },
    topUp.id,
  );
}
