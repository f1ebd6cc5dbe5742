import type { SimulatedNotification } from "../sampling/notification";
import type { Subject } from "../sampling/subject";
import { mollieCall, mollieEvent, molliePart, molliePayment, mollieSigned } from "./samples";

const AT = new Date("2026-03-02T09:00:00Z");

const paymentOf = (id: string) => molliePayment("12.50", { id: `tr_${id}`, metadata: { order_id: `order-${id}` } }, AT);
const refundOf = (id: string) =>
  molliePart("refund", paymentOf(id), "2.50", { id: `re_${id}`, status: "refunded" }, AT);

/** A simple event is answered as the classic call about its payment is. */
const answeredAs =
  (event: SimulatedNotification, call: SimulatedNotification): SimulatedNotification =>
  (secret) => ({ ...event(secret), answer: call(secret).answer });

/** The classic call has no signature to hold to these rules, and has tests of its own. */
export const subjects: Record<string, Subject> = {
  mollie: {
    provider: "mollie",
    signed: (body) => mollieSigned(body),
    missed: { payment: { externalId: "tr_P1", reference: null, currency: "EUR" } },
    paid: (id) => [
      mollieEvent("payment.paid", paymentOf(id), { at: AT }),
      answeredAs(mollieEvent("payment.paid", paymentOf(id), { simple: true, at: AT }), mollieCall(paymentOf(id))),
    ],
    refunded: (id) => [
      mollieEvent("refund.refunded", refundOf(id), { at: AT }),
      answeredAs(
        mollieEvent("refund.refunded", refundOf(id), { simple: true, at: AT }),
        mollieCall(paymentOf(id), refundOf(id)),
      ),
    ],
    records: (id) => [paymentOf(id), refundOf(id)],
  },
};
