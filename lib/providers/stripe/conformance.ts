import type { Subject } from "../sampling/subject";
import { stripePayment } from "./sample-objects";
import { stripeEvent, stripeSigned } from "./samples";

export const subjects: Record<string, Subject> = {
  stripe: {
    provider: "stripe",
    signed: (body) => stripeSigned(body),
    missed: { official: { type: "record.payment_intent", record: stripePayment(1250, "eur").intent() } },
    paid(suffix) {
      const payment = stripePayment(1250, "eur", { suffix });
      return [
        stripeEvent("payment_intent.succeeded", payment.intent()),
        stripeEvent("charge.succeeded", payment.charge()),
        stripeEvent("checkout.session.completed", payment.session()),
        stripeEvent("invoice.paid", payment.invoiceBeforeBasil()),
        stripeEvent("invoice_payment.paid", payment.invoicePayment()),
        stripeEvent("charge.dispute.closed", payment.dispute("won", 2, 1500)),
      ];
    },
    refunded: (suffix) => [stripeEvent("refund.created", stripePayment(1250, "eur", { suffix }).refund("a", 250))],
  },
};
