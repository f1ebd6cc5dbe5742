import type { MappingInput } from "@/db/formats/mapping/schema";

const money = { paymentId: "transaction_id", unit: "major", currency: "currency | =IDR" } as const;
const gross = { ...money, amount: "gross_amount", status: "transaction_status" };
const each = <Meaning extends string>(words: string[], meaning: Meaning) =>
  Object.fromEntries(words.map((word) => [word, meaning]));

const PAID = ["capture", "settlement", "refund", "partial_refund"];
const ENDED = ["deny", "cancel", "expire", "failure"];
const OPEN = ["pending", "authorize"];

/** The signature leaves out the status, so only the record that Midtrans gives when asked is read. */
export const midtrans: MappingInput = {
  title: "Midtrans",
  verify: {
    method: "hash",
    algorithm: "sha512",
    signature: "signature_key",
    signed: "{field:order_id}{field:status_code}{field:gross_amount}{secret}",
  },
  fetch: {
    use: "supplies",
    id: "transaction_id",
    baseUrl: "https://api.midtrans.com",
    testBaseUrl: "https://api.sandbox.midtrans.com",
    path: "/v2/{id}/status",
    auth: "basic",
    confirms: [{ path: "order_id" }],
    unknownWhen: { path: "status_code", is: ["404"] },
    needs: "transaction_status",
  },
  delivery: {
    id: ["transaction_id", "transaction_status"],
    type: "transaction_status",
    time: "refunds[-1].created_at | settlement_time | transaction_time",
    timeOffset: "+07:00",
    retryHours: 6,
  },
  rules: [
    {
      kind: "payment",
      note: "The money is booked as a capture, since Midtrans can undo it. A chargeback has no documented amount, and goes to a person.",
      ...gross,
      statuses: {
        ...each([...OPEN, ...PAID], "pending"),
        deny: "failed",
        failure: "failed",
        cancel: "canceled",
        expire: "expired",
      },
      reference: "order_id",
      method: "payment_type",
      brand: "bank",
      last4: "masked_card",
      failureCode: "channel_response_code",
      failureMessage: "channel_response_message",
    },
    {
      kind: "capture",
      note: "Paid, unless the fraud check holds it.",
      when: [{ path: "fraud_status | =accept", is: ["accept"] }],
      ...gross,
      id: "=payment",
      statuses: { ...each(PAID, "moved"), ...each([...OPEN, ...ENDED], "ignore") },
    },
    {
      kind: "capture",
      note: "A captured card can be cancelled, and a settled transfer denied.",
      ...gross,
      id: "=payment",
      statuses: { ...each(ENDED, "undone"), ...each([...OPEN, ...PAID], "ignore") },
    },
    {
      kind: "refund",
      note: "All that was refunded so far.",
      types: ["refund", "partial_refund"],
      ...money,
      id: "=total",
      amount: "refund_amount",
      status: "=moved",
    },
  ],
};
