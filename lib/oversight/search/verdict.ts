// What became of a payment, in a sentence or two.
import { toMicros } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import { spellFailure } from "@/lib/books/payments/wording";
import type { Telling } from "@/lib/books/telling/matters";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import type { OpenGap } from "./open-gaps";
import type { Trouble } from "./trouble";

function describeReturns({ currency, parts, refunded, disputed }: Payment): string[] {
  const spell = (amount: bigint) => spellAmount(amount, currency ?? "");
  const refunds = parts?.refunds ?? [];
  const isPending = refunds.some(({ status }) => status === "pending");
  // Some providers take a refund's money while it is pending, and the customer does not have that yet.
  const succeeded = refunds.flatMap(({ status, amount }) => (status === "succeeded" ? toMicros(amount) : []));
  const returned = isPending ? sumOf(succeeded) : refunded;
  const last = refunds.findLastIndex(({ status }) => status === "failed");
  const isTriedAgain = refunds.slice(last + 1).some(({ status }) => status !== "canceled");
  const isUndecided = parts?.disputes.some(({ status }) => status === "needs_response" || status === "under_review");
  return [
    returned > 0n && `${spell(returned)} refunded`,
    isPending && "a refund is pending",
    last >= 0 && (isTriedAgain ? "an earlier refund failed" : "a refund failed"),
    disputed > 0n ? `${spell(disputed)} disputed` : isUndecided && "a dispute is open",
  ].filter((phrase) => typeof phrase === "string");
}

/** What may show that the books are behind. */
export interface Doubts {
  troubles: Trouble[];
  gaps: OpenGap[];
}

function describeDoubts({ troubles, gaps }: Doubts): string | undefined {
  const open = troubles.filter((trouble) => trouble.open);
  if (gaps.some(({ isOwn }) => !isOwn)) return "a provider's records have another payment for this order";
  if (gaps.some(({ kind }) => kind === "refund_differs")) return "the provider's records differ on its refunds";
  if (gaps.some(({ kind }) => kind !== "fee_differs")) return "the provider's records differ";
  if (open.some(({ kind }) => kind !== "rejected")) return "a notification about it needs a person";
  return open.length > 0 ? "a request that names it failed verification" : undefined;
}

/** It never says that no money has arrived while something that may say otherwise is unread. */
export function describeBooking(payment: Payment, doubts: Doubts): string {
  if (!payment.status) return "Only news about it has come, not the payment itself.";
  const doubt = describeDoubts(doubts);
  if (payment.received > 0n) {
    const booked = ["Arrived and booked", ...describeReturns(payment)].join(", ");
    return doubt ? `${booked}, but ${doubt}.` : `${booked}.`;
  }
  if (doubt) return `No money is booked, but ${doubt}: it may have been paid.`;
  const failure = payment.particulars?.failure;
  return failure ? `No money has arrived. Declined: ${spellFailure(failure)}` : "No money has arrived.";
}

export function describeTelling(tellings: Telling[]): string {
  const has = (...states: Telling["state"][]) => tellings.some(({ state }) => states.includes(state));
  if (has("undelivered")) return "Could not be passed on.";
  if (has("never_sent")) return has("delivered") ? "A message about it was never sent." : "Never passed on.";
  if (has("queued", "retrying")) return "Waiting to be passed on.";
  return has("delivered") ? "Passed on." : "Sent to no endpoint.";
}
