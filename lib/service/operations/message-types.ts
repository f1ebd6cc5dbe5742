import { z } from "zod";
import { MODES } from "@/db/columns";
import { INVOICE_MESSAGES } from "@/lib/books/invoices/messages";
import { CASE_MESSAGES } from "@/lib/books/payments/case-messages";
import { paymentView } from "@/lib/books/payments/view";
import { WALLET_MESSAGES } from "@/lib/books/wallets/locked/messages";
import { EXCEPTION_MESSAGES } from "@/lib/oversight/teamwork/exception-messages";
import { ORIGINAL_TYPE, TEST_TYPE } from "@/lib/registers/outbox/envelope";

export interface MessageType {
  summary: string;
  /** The shape of the body's `data`, which also carries `revision`. */
  schema: z.ZodType;
}

const payment = (summary: string): MessageType => ({ summary, schema: paymentView });

/** The types that an endpoint can choose among. One that chooses none gets all but those about exceptions. */
export const BUSINESS_TYPES: Record<string, MessageType> = {
  "payment.pending": payment("A payment was started and has no outcome yet."),
  "payment.authorized": payment("Funds are reserved, but not yet captured."),
  "payment.paid": payment("The money has arrived. A payment first seen as paid sends only this."),
  "payment.failed": payment("A try at paying failed. The payment may still succeed."),
  "payment.canceled": payment("The payment was called off."),
  "payment.expired": payment("The payment was not completed in time."),
  "payment.refunded": payment("The refunded amount rose."),
  "payment.disputed": payment("The disputed amount rose."),
  "payment.updated": payment("Something else changed, such as a reference that came late."),
  ...CASE_MESSAGES,
  ...INVOICE_MESSAGES,
  ...WALLET_MESSAGES,
  ...EXCEPTION_MESSAGES,
};

export const MESSAGE_TYPES: Record<string, MessageType> = {
  ...BUSINESS_TYPES,
  [ORIGINAL_TYPE]: {
    summary: "A provider's own notification, ignored ones included. Sent only to endpoints that ask for originals.",
    schema: z.object({
      id: z.string().describe("The notification's id in Quittance."),
      source: z.string(),
      provider: z.string(),
      mode: z.enum(MODES),
      externalId: z.string().describe("The provider's id for the notification."),
      type: z.string().describe("The provider's event type."),
      paymentId: z.string().nullable(),
      body: z.string().describe("The provider's body as it came, as text."),
    }),
  },
  [TEST_TYPE]: {
    summary: "Sent when a person tests the endpoint. Acknowledge it and do nothing else.",
    schema: z.object({ endpointId: z.string() }),
  },
};
