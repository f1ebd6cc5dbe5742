import type { RefundState } from "@/db/formats/words";
import type { PartFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import { amountOf, createdAt, expectOfEvent, feesOf, linkedId, paymentOf, type Snapshot } from "./snapshot";

const UNDONE = 3;
const STAGES = { requires_action: 0, pending: 1, succeeded: 2, failed: UNDONE, canceled: UNDONE };
const STATES: Record<keyof typeof STAGES, RefundState> = {
  requires_action: "pending",
  pending: "pending",
  succeeded: "succeeded",
  failed: "failed",
  canceled: "canceled",
};

/** The details stand under the name of their type, such as `card`. */
function bankReferenceOf(refund: Fields): string | undefined {
  const destination = refund.optionalObject("destination_details");
  return destination?.optionalObject(destination.optionalText("type") ?? "")?.optionalText("reference");
}

/** Stripe takes the money, and raises the charge's running total, when a refund is made and not when it succeeds. */
export function refundFacts(refund: Fields, at: number): PartFact[] {
  const stage = refund.word("status", STAGES);
  const currency = refund.currency();
  return [
    {
      kind: "refund",
      id: refund.text("id"),
      amount: amountOf(refund, "amount", currency),
      currency,
      moved: stage !== UNDONE,
      stage,
      status: refund.text("status"),
      state: refund.word("status", STATES),
      reason: refund.optionalText("failure_reason"),
      bankReference: bankReferenceOf(refund),
      at,
      createdAt: createdAt(refund),
    },
    ...feesOf(refund.optionalObject("balance_transaction"), at),
    ...feesOf(refund.optionalObject("failure_balance_transaction"), at),
  ];
}

export function readRefund(refund: Fields, snapshot: Snapshot): Translation {
  if (snapshot.event === "refund.failed") expectOfEvent(refund, "status", "failed", snapshot);
  if (refund.values.reason === "expired_uncaptured_charge")
    return { ignored: "This releases an authorisation that expired. No money had come." };
  const facts = refundFacts(refund, snapshot.at);
  const payment = paymentOf(linkedId(refund, "payment_intent"), linkedId(refund, "charge"));
  if (payment) return { payment: { ...payment, facts } };
  if (refund.values.charge !== null) throw refund.invalid("charge", "an id");
  return { ignored: "This refunds a customer's cash balance, not a payment." };
}
