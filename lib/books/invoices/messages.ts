import { invoiceView } from "./view";

export const INVOICE_MESSAGES = {
  "invoice.paid": {
    summary: "An invoice was paid in full. Sent once, even if a refund reopens it.",
    schema: invoiceView,
  },
  "invoice.written_off": {
    summary: "What was still owed on an invoice was written off.",
    schema: invoiceView,
  },
  "invoice.updated": {
    summary: "An invoice that was paid or written off is owed again, or one that had reopened is paid again.",
    schema: invoiceView,
  },
};

export type InvoiceMessageType = keyof typeof INVOICE_MESSAGES;
