import type { FraudWarningFact } from "../contract/facts";
import type { Translation } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import { createdAt, linkedId, paymentOf, type Snapshot } from "./snapshot";

/** Stripe calls a warning actionable until its charge is disputed or refunded in full. */
export function readFraudWarning(warning: Fields, { at }: Snapshot): Translation {
  const payment = paymentOf(linkedId(warning, "payment_intent"), linkedId(warning, "charge"));
  if (!payment) throw warning.invalid("charge", "an id");
  const fact: FraudWarningFact = {
    kind: "fraud_warning",
    id: warning.text("id"),
    reason: warning.optionalText("fraud_type"),
    ended: warning.values.actionable === false || undefined,
    at,
    createdAt: createdAt(warning),
  };
  return { payment: { ...payment, facts: [fact] } };
}
