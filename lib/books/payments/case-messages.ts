import { z } from "zod";
import { aboutPaymentView, disputeView, refundView } from "./part-views";

const fraudWarningView = aboutPaymentView.extend({
  externalId: z.string().describe("The provider's id for the warning."),
  reason: z.string().nullable().describe("The kind of fraud, in the provider's words."),
  createdAt: z.date(),
});

const doublePaymentView = aboutPaymentView.extend({
  currency: z.string(),
  amount: z.string().describe("How much the customer has paid twice."),
  first: aboutPaymentView.describe("The earlier payment of the two."),
});

export const CASE_MESSAGES = {
  "refund.failed": { summary: "A refund did not reach the customer.", schema: refundView },
  "refund.overdue": { summary: "A refund has been pending for ten days.", schema: refundView },
  "dispute.opened": {
    summary: "A payment is disputed, or a dispute that had ended is open again. Its money may not be taken yet.",
    schema: disputeView,
  },
  "dispute.updated": { summary: "An open dispute has another status or deadline.", schema: disputeView },
  "dispute.closed": { summary: "A dispute was won or lost, or ended with no ruling.", schema: disputeView },
  "fraud_warning.received": {
    summary: "The card's issuer suspects that a payment is fraud. A dispute is likely to follow.",
    schema: fraudWarningView,
  },
  "double_payment.found": {
    summary: "A second payment has the reference, amount and currency of another within a day.",
    schema: doublePaymentView,
  },
};

export type CaseMessageType = keyof typeof CASE_MESSAGES;
