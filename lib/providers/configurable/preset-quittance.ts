// Each message carries the payment's whole state. Its amounts are read as running totals in order of revision, so
// that they follow the other installation down as well as up.
import type { MappingInput } from "@/db/formats/mapping/schema";

const types = "pending authorized paid failed canceled expired refunded disputed updated"
  .split(" ")
  .map((change) => `payment.${change}`);

const payment = { types, paymentId: "data.id", unit: "major", currency: "data.currency" } as const;
const total = { ...payment, id: "=total", status: "=moved", revision: "data.revision" } as const;

const fee = (index: number) => ({
  ...total,
  kind: "fee" as const,
  note: index === 0 ? "Fees." : "Fees in a second currency.",
  id: `=fees ${index + 1}`,
  amount: `data.fees[${index}].amount | =0`,
  currency: `data.fees[${index}].currency | data.currency`,
});

/** A top-up and the payment that settled it are the same money, so both go by the payment's id. */
const topUp = {
  types: ["top_up.settled"],
  paymentId: "data.paymentId",
  amount: "data.amount",
  unit: "major" as const,
  currency: "data.currency",
};

export const quittance: MappingInput = {
  title: "Another Quittance",
  verify: { method: "standard" },
  delivery: { type: "type", time: "timestamp", testWhen: { path: "data.mode", is: ["test"] }, retryHours: 17 },
  rules: [
    {
      ...payment,
      kind: "payment",
      note: "The payment. It becomes paid through the next rule, which can also take money back.",
      amount: "data.amount",
      status: "data.status",
      statuses: {
        pending: "pending",
        authorized: "authorized",
        paid: "authorized",
        failed: "failed",
        canceled: "canceled",
        expired: "expired",
      },
      reference: "data.reference",
      email: "data.customer.email",
      customerName: "data.customer.name",
      customerId: "data.customer.externalId",
      metadata: "data.metadata",
      method: "data.method.type",
      brand: "data.method.brand",
      last4: "data.method.last4",
      failureCode: "data.failure.code",
      failureMessage: "data.failure.message",
    },
    { ...total, kind: "capture", note: "All that was received.", amount: "data.received" },
    { ...total, kind: "refund", note: "All that was refunded.", amount: "data.refunded" },
    { ...total, kind: "dispute", note: "All that is disputed.", amount: "data.disputed" },
    fee(0),
    fee(1),
    {
      ...topUp,
      kind: "payment",
      note: "A top-up, with its UUID as the reference.",
      status: "=authorized",
      reference: "data.key",
    },
    { ...topUp, kind: "capture", note: "A top-up's money.", id: "=total", status: "=moved" },
  ],
};
