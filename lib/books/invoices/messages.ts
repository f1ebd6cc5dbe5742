import { invoiceView } from "./view";

export const INVOICE_MESSAGES = {
  "invoice.paid": {
    summary: "An invoice was paid in full. Sent once, even if a refund reopens it.",
    schema: invoiceView,
  },
};
