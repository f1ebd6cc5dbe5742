import type { PartFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import { amountOf, createdAt, expectOfEvent, feesOf, linkedId, paymentOf, type Snapshot } from "./snapshot";

const UNDONE = 3;
const STAGES = { requires_action: 0, pending: 1, succeeded: 2, failed: UNDONE, canceled: UNDONE };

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
