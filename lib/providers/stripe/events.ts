import type { READERS } from "./read";

type ObjectType = keyof typeof READERS;

const about = (object: ObjectType, prefix: string, changes: string) =>
  changes.split(" ").map((change) => [`${prefix}.${change}`, object] as const);

/** The events that matter to the ledger, each with the type of object that it carries. */
export const EVENT_OBJECTS = new Map<string, ObjectType>([
  ...about("payment_intent", "payment_intent", "succeeded payment_failed canceled processing created"),
  ...about("payment_intent", "payment_intent", "requires_action amount_capturable_updated partially_funded"),
  ...about("charge", "charge", "succeeded captured refunded failed expired pending updated"),
  ...about("refund", "refund", "created updated failed"),
  ...about("refund", "charge.refund", "updated"),
  ...about("dispute", "charge.dispute", "created updated closed funds_withdrawn funds_reinstated"),
  ...about("radar.early_fraud_warning", "radar.early_fraud_warning", "created updated"),
  ...about("checkout.session", "checkout.session", "completed async_payment_succeeded async_payment_failed expired"),
  ...about("invoice", "invoice", "paid payment_succeeded"),
  ...about("invoice_payment", "invoice_payment", "paid"),
  ...about("payout", "payout", "created updated paid failed canceled"),
]);
