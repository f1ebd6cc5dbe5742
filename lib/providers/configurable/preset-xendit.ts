import type { MappingInput } from "@/db/formats/mapping/schema";

export const xendit: MappingInput = {
  title: "Xendit invoices",
  verify: { method: "token", header: "x-callback-token" },
  delivery: { id: ["id", "status"], type: "status", time: "paid_at | updated", volatile: ["updated"], retryHours: 24 },
  rules: [
    {
      kind: "payment",
      note: "Invoice callbacks. Paid and settled are one payment.",
      paymentId: "id",
      amount: "amount",
      received: "paid_amount",
      fee: "fees_paid_amount",
      unit: "major",
      currency: "currency",
      status: "status",
      statuses: { PENDING: "pending", PAID: "paid", SETTLED: "paid", EXPIRED: "expired" },
      reference: "external_id",
      email: "payer_email",
      method: "payment_method",
      brand: "payment_channel",
    },
  ],
};
