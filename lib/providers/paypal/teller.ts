import type { SimulatedNotification } from "../sampling/notification";
import type { SimulatedObject } from "../sampling/official";
import type { Teller } from "../sampling/teller";
import { paypalPayment, paypalRecord } from "./sample-objects";
import { newPaypalId, paypalEvent } from "./samples";

export const paypalTeller: Teller = {
  currencies: ["EUR", "EUR", "USD"],
  endings: ["paid", "failed", "partly_refunded", "refunded", "dispute_lost", "dispute_won"],
  mangled: (id) =>
    paypalEvent(
      "PAYMENT.CAPTURE.COMPLETED",
      paypalPayment(4200, "EUX", { id: id.slice(0, 17).toUpperCase(), at: new Date(0) }).capture(),
      { id },
    ),

  tell({ ending, amount, fee, refunds, currency, reference, at, random }) {
    const payment = paypalPayment(amount, currency, { id: newPaypalId(random.hex), fee, reference, at: at(0) });
    const notifications: SimulatedNotification[] = [];
    const objects: SimulatedObject[] = [];
    const told = { externalId: payment.id, notifications, records: () => ({ objects }) };
    const say = (step: number, type: string, resource: object) =>
      notifications.push(paypalEvent(type, resource, { id: random.hex(32), at: at(step) }));

    say(0, "CHECKOUT.ORDER.APPROVED", payment.order());
    const status = ending === "failed" ? "DECLINED" : "COMPLETED";
    say(0, `PAYMENT.CAPTURE.${status}`, payment.capture(status));
    objects.push(paypalRecord("capture", payment.id, payment.capture(status)));
    if (ending === "failed") return { ...told, fee: 0 };
    objects.push(payment.row());

    for (const [index, size] of refunds.entries()) {
      const refund = payment.refund(newPaypalId(random.hex), size, at(index + 1));
      say(index + 1, "PAYMENT.CAPTURE.REFUNDED", refund);
      objects.push(
        paypalRecord("refund", refund.id, refund),
        payment.partRow("T1107", refund.id, -size, at(index + 1)),
      );
    }
    if (ending.startsWith("dispute")) {
      const [id, reversalId] = [`PP-D-${random.below(1e8)}`, newPaypalId(random.hex)];
      const outcome = ending === "dispute_won" ? "RESOLVED_SELLER_FAVOUR" : "RESOLVED_BUYER_FAVOUR";
      const resolved = payment.dispute(id, at(1), { outcome, updatedAt: at(3) });
      say(1, "CUSTOMER.DISPUTE.CREATED", payment.dispute(id, at(1)));
      say(2, "PAYMENT.CAPTURE.REVERSED", payment.refund(reversalId, amount, at(2)));
      say(3, "CUSTOMER.DISPUTE.RESOLVED", resolved);
      objects.push(paypalRecord("dispute", id, resolved), payment.partRow("T1201", reversalId, -amount, at(2)));
      if (ending === "dispute_won") objects.push(payment.partRow("T1202", newPaypalId(random.hex), amount, at(3)));
    }
    return { ...told, fee };
  },
};
