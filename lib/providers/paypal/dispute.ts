import type { DisputeState } from "@/db/formats/words";
import type { Fact, PartFact, PaymentNews } from "../contract/facts";
import { detailFacts } from "../toolkit/details";
import type { Fields } from "../toolkit/fields";
import { MONEY_STAGE } from "./refund";
import { moneyOf, timeOf } from "./values";

const STATUSES: Record<string, DisputeState | "resolved"> = {
  OPEN: "needs_response",
  WAITING_FOR_SELLER_RESPONSE: "needs_response",
  WAITING_FOR_BUYER_RESPONSE: "under_review",
  UNDER_REVIEW: "under_review",
  OTHER: "under_review",
  RESOLVED: "resolved",
};

/** Where PayPal paid one side itself, or decided nothing, only a reversal or its records say what moved. */
const OUTCOMES: Record<string, DisputeState> = {
  RESOLVED_BUYER_FAVOUR: "lost",
  ACCEPTED: "lost",
  RESOLVED_SELLER_FAVOUR: "won",
  CANCELED_BY_BUYER: "won",
  DENIED: "won",
  RESOLVED_WITH_PAYOUT: "closed",
  NONE: "closed",
};

/** An appeal opens a resolved dispute again, so no state is final and they are ordered by time alone. */
export function readDispute(dispute: Fields, sentAt: number): PaymentNews {
  const [transaction, ...others] = dispute.objects("disputed_transactions");
  if (!transaction || others.length > 0) throw dispute.invalid("disputed_transactions", "a list of one payment");
  const status = dispute.word("status", STATUSES);
  const outcome = status === "resolved" ? dispute.object("dispute_outcome") : undefined;
  const state = status === "resolved" ? dispute.object("dispute_outcome").word("outcome_code", OUTCOMES) : status;
  const createdAt = timeOf(dispute, "create_time");
  const at = timeOf(dispute, "update_time") ?? sentAt;
  const claimed = moneyOf(dispute.object("dispute_amount"));
  const fact: PartFact = {
    kind: "dispute",
    id: dispute.text("dispute_id"),
    ...claimed,
    moved: false,
    stage: 0,
    progress: 0,
    moneyApart: true,
    state,
    status: outcome?.text("outcome_code") ?? dispute.text("status"),
    reason: dispute.optionalText("reason"),
    respondBy: timeOf(dispute, "seller_response_due_date"),
    at,
  };
  // The outcome is a fact of its own, so that its money is dated by it and not by the dispute's opening.
  const facts: Fact[] = [{ ...fact, createdAt }];
  if (state === "won") facts.push({ ...fact, stage: MONEY_STAGE });
  if (state === "lost") {
    const refunded = outcome?.optionalObject("amount_refunded");
    facts.push({ ...fact, ...(refunded && moneyOf(refunded)), stage: MONEY_STAGE, moved: true });
  }
  facts.push(
    ...detailFacts({ customerName: transaction.optionalObject("buyer")?.optionalText("name"), at: createdAt ?? at }),
  );
  return { id: transaction.text("seller_transaction_id"), facts };
}
