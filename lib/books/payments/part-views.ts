// Refunds, disputes and fraud warnings as the API and outgoing messages show them.
import { z } from "zod";
import { MODES } from "@/db/columns";
import { DISPUTE_STATES, REFUND_STATES } from "@/db/formats/words";
import type { Payment } from "@/db/schema/payments";
import type { Dispute, Refund } from "@/db/schema/refunds-and-disputes";
import type { Source } from "@/db/schema/sources";
import { formatAmount } from "@/lib/kernel/money/amount";

/** The payment that something is about. */
export const aboutPaymentView = z.object({
  source: z.string(),
  mode: z.enum(MODES),
  paymentId: z.string(),
  paymentExternalId: z.string().describe("The provider's id for the payment."),
  reference: z.string().nullable().describe("The payment's."),
});

const partView = z.object({
  id: z.string(),
  externalId: z.string().describe("The provider's id for it. Empty where the provider states only a total."),
  ...aboutPaymentView.shape,
  currency: z.string(),
  amount: z.string(),
  moved: z.boolean().describe("Whether its money is out of the provider's balance now."),
  revision: z.int().describe("Rises with every change."),
  createdAt: z.date(),
  statusAt: z.date().describe("Since when it has its status."),
});

export const refundView = partView.extend({
  status: z.enum(REFUND_STATES),
  reason: z.string().nullable().describe("Why it failed, in the provider's words."),
  bankReference: z.string().nullable().describe("What the customer's bank can trace it by."),
});

export const disputeView = partView.extend({
  status: z
    .enum(DISPUTE_STATES)
    .describe("`withheld`: the money was taken, and the provider says no more. `closed`: it ended with no ruling."),
  reason: z.string().nullable().describe("Why the customer disputes, in the provider's words."),
  respondBy: z.date().nullable().describe("The provider's deadline for an answer."),
});

export interface Parent {
  payment: Pick<Payment, "id" | "externalId" | "reference">;
  source: Pick<Source, "slug" | "mode">;
}

export const showAboutPayment = ({ payment, source }: Parent): z.infer<typeof aboutPaymentView> => ({
  source: source.slug,
  mode: source.mode,
  paymentId: payment.id,
  paymentExternalId: payment.externalId,
  reference: payment.reference,
});

function showPart(part: Refund | Dispute, parent: Parent) {
  const { id, externalId, currency, moved, reason, revision, createdAt, statusAt } = part;
  const amount = formatAmount(part.amount, currency);
  return {
    id,
    externalId,
    ...showAboutPayment(parent),
    currency,
    amount,
    moved,
    reason,
    revision,
    createdAt,
    statusAt,
  };
}

export const showRefund = (refund: Refund, parent: Parent): z.infer<typeof refundView> => ({
  ...showPart(refund, parent),
  status: refund.status,
  bankReference: refund.bankReference,
});

export const showDispute = (dispute: Dispute, parent: Parent): z.infer<typeof disputeView> => ({
  ...showPart(dispute, parent),
  status: dispute.status,
  respondBy: dispute.respondBy,
});
