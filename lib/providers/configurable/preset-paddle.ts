import type { MappingInput } from "@/db/formats/mapping/schema";

const transaction = {
  kind: "payment",
  paymentId: "data.id",
  amount: "data.details.totals.grand_total",
  unit: "minor",
  currency: "data.currency_code",
  fee: "data.details.totals.fee",
  tax: "data.details.totals.grand_total_tax | data.details.totals.tax",
  reference: "data.custom_data.reference | data.invoice_number",
  wallet: "data.custom_data.wallet",
  customerId: "data.customer_id",
  metadata: "data.custom_data",
  // Paddle lists the latest try first.
  customerName: "data.payments[0].method_details.card.cardholder_name",
  method: "data.payments[0].method_details.type",
  brand: "data.payments[0].method_details.card.type",
  last4: "data.payments[0].method_details.card.last4",
  failureCode: "data.payments[0].error_code",
} as const;

const TRANSACTION_TYPES = ["billed", "paid", "completed", "past_due", "canceled"].map((word) => `transaction.${word}`);
const ADJUSTMENT_TYPES = ["adjustment.created", "adjustment.updated"];

const adjustment = {
  types: ADJUSTMENT_TYPES,
  paymentId: "data.transaction_id",
  id: "data.id",
  amount: "data.totals.total",
  unit: "minor",
  currency: "data.currency_code",
  status: "data.status",
  statuses: { pending_approval: "pending", approved: "moved", rejected: "undone", reversed: "undone" },
} satisfies Partial<NonNullable<MappingInput["rules"]>[number]>;

const action = (...is: string[]) => [{ path: "data.action", is }];

const TAKING_BACK = action("refund", "chargeback", "chargeback_warning");
const isStated = (path: string) => ({ path, is: [] });
const RETAINED_FEE = "data.totals.retained_fee";
const CHARGEBACK_FEE = "data.payout_totals.chargeback_fee.amount";

const adjustmentFee = (label: string, amount: string, needs = amount) => ({
  ...adjustment,
  kind: "fee" as const,
  label,
  amount,
  when: [...TAKING_BACK, isStated(needs)],
});

export const paddle: MappingInput = {
  title: "Paddle Billing",
  verify: {
    method: "hmac",
    signature: "header:paddle-signature",
    separator: ";",
    prefix: "h1=",
    timestamp: "header:paddle-signature",
    timestampPrefix: "ts=",
    signed: "{timestamp}:{body}",
  },
  delivery: { id: ["event_id"], type: "event_type", time: "occurred_at", volatile: ["notification_id"] },
  rules: [
    {
      ...transaction,
      note: "Paid and completed are one payment.",
      types: TRANSACTION_TYPES,
      status: "data.status",
      statuses: { billed: "pending", paid: "paid", completed: "paid", past_due: "failed", canceled: "canceled" },
    },
    { ...transaction, note: "A failed try.", types: ["transaction.payment_failed"], status: "=failed" },
    {
      kind: "ignore",
      note: "A change of card, a free trial, or a sale that credit paid for: no money moves.",
      types: [...TRANSACTION_TYPES, "transaction.payment_failed"],
      when: [{ path: transaction.amount, is: ["0"] }],
    },
    {
      kind: "fee",
      note: "Paddle keeps the tax, so it leaves the balance.",
      types: ["transaction.paid", "transaction.completed"],
      when: [isStated(transaction.tax)],
      paymentId: transaction.paymentId,
      id: "=tax",
      amount: transaction.tax,
      unit: "minor",
      currency: transaction.currency,
      status: "=moved",
    },
    { ...adjustment, kind: "refund", note: "Refunds.", when: action("refund") },
    {
      ...adjustment,
      kind: "dispute",
      note: "Chargebacks.",
      when: action("chargeback", "chargeback_warning"),
      states: { rejected: "closed" },
      reason: "data.reason",
    },
    { ...adjustmentFee("tax", "data.totals.tax"), note: "Paddle itself gives the tax back.", negative: true },
    {
      ...adjustmentFee("fee", "data.totals.fee", RETAINED_FEE),
      note: "The fee on what goes back, where Paddle says how much of it is retained.",
      negative: true,
    },
    { ...adjustmentFee("retained", RETAINED_FEE), note: "What Paddle retains of that fee." },
    {
      ...adjustmentFee("chargeback", CHARGEBACK_FEE),
      note: "A chargeback's own fee, in the payout's currency. It stays if the chargeback is reversed.",
      currency: "data.payout_totals.currency_code",
      statuses: { ...adjustment.statuses, reversed: "moved" },
    },
    {
      kind: "ignore",
      note: "Credits move no cash, and a reversal also marks the adjustment that it undoes as reversed.",
      types: ADJUSTMENT_TYPES,
      when: action("credit", "credit_reverse", "chargeback_reverse", "chargeback_warning_reverse"),
    },
  ],
};
