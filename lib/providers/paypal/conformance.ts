import type { Subject } from "../sampling/subject";
import { paypalPayment } from "./sample-objects";
import { paypalEvent, paypalSigned } from "./samples";

const PAID_AT = new Date("2026-03-02T10:00:00Z");
const paymentOf = (id: string) => paypalPayment(1250, "EUR", { id, fee: 60, reference: `order-${id}`, at: PAID_AT });

export const subjects: Record<string, Subject> = {
  paypal: {
    provider: "paypal",
    signed: (body) => paypalSigned(body),
    paid(id) {
      const payment = paymentOf(id);
      return [
        paypalEvent("PAYMENT.CAPTURE.COMPLETED", payment.capture()),
        paypalEvent("PAYMENT.CAPTURE.PENDING", payment.capture("PENDING")),
        paypalEvent("CHECKOUT.ORDER.APPROVED", payment.order()),
        paypalEvent(
          "CUSTOMER.DISPUTE.RESOLVED",
          payment.dispute(`PP-D-${id}`, PAID_AT, { outcome: "RESOLVED_SELLER_FAVOUR" }),
        ),
      ];
    },
    refunded: (id) => [paypalEvent("PAYMENT.CAPTURE.REFUNDED", paymentOf(id).refund(`R${id}`, 250))],
  },
};
