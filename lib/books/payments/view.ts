import { z } from "zod";
import { MODES } from "@/db/columns";
import { toMicros } from "@/db/micros";
import { PAYMENT_STATUSES, type Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { formatAmount } from "@/lib/kernel/money/amount";

/** A payment as the API and outgoing messages show it. */
export const paymentView = z.object({
  id: z.string(),
  source: z.string(),
  mode: z.enum(MODES),
  externalId: z.string().describe("The provider's id for it."),
  reference: z.string().nullable(),
  status: z.enum(PAYMENT_STATUSES).describe("Refunds and disputes change the amounts, not the status."),
  currency: z.string(),
  amount: z.string(),
  received: z.string(),
  refunded: z.string(),
  disputed: z.string(),
  fees: z.array(z.object({ currency: z.string(), amount: z.string() })),
  mergedInto: z.string().nullable().describe("The payment that this record turned out to be a part of."),
  revision: z.int().describe("Rises with every change."),
  createdAt: z.date(),
  paidAt: z.date().nullable(),
});

export function showPayment(payment: Payment, source: Pick<Source, "slug" | "mode">): z.infer<typeof paymentView> {
  const { id, externalId, reference, mergedInto, revision, createdAt, paidAt } = payment;
  const currency = payment.currency ?? "";
  return {
    id,
    source: source.slug,
    mode: source.mode,
    externalId,
    reference,
    status: payment.status ?? "pending",
    currency,
    amount: formatAmount(payment.amount, currency),
    received: formatAmount(payment.received, currency),
    refunded: formatAmount(payment.refunded, currency),
    disputed: formatAmount(payment.disputed, currency),
    fees: Object.entries(payment.fees ?? {}).map(([currency, fee]) => ({
      currency,
      amount: formatAmount(toMicros(fee), currency),
    })),
    mergedInto,
    revision,
    createdAt,
    paidAt,
  };
}
