import type { SettlementRow } from "../sampling/official";
import type { Teller } from "../sampling/teller";
import { newOrderId, payuOrder } from "./samples";

export const payuTeller: Teller = {
  currencies: ["PLN", "PLN", "EUR"],
  // An order that is not paid is canceled, and never fails.
  endings: ["paid", "partly_refunded", "refunded"],
  mangled: (id) =>
    payuOrder(4200, "PLX", { id: id.toUpperCase(), paymentId: "1", at: new Date(0) }).notification("COMPLETED"),

  tell({ amount, fee, refunds, currency, reference, at, random }) {
    const newNumber = () => String(5e9 + random.below(1e9));
    const order = payuOrder(amount, currency, {
      id: newOrderId(random.hex),
      paymentId: newNumber(),
      reference,
      at: at(0),
    });
    const notifications = [order.notification("PENDING"), order.notification("COMPLETED", at(1))];
    const objects = [order.record("COMPLETED")];
    const row = (type: string, gross: number, step: number): SettlementRow => ({
      type,
      id: order.paymentId,
      partId: order.paymentId,
      reference,
      at: at(step),
      currency,
      gross,
      fee: 0,
    });
    const settlements = [row("t", amount, 1), row("r", -fee, 1)];
    for (const [index, size] of refunds.entries()) {
      const [id, step] = [newNumber(), index + 2];
      notifications.push(order.refundNotification(id, size, "FINALIZED", at(step)));
      objects.push(order.refundRecord(id, size, "FINALIZED", at(step)));
      settlements.push({ ...row("c", -size, step), partId: id });
    }
    objects.push(...settlements.map((one) => ({ object: "payu.row", id: `${one.type}:${one.partId}`, row: one })));
    return { externalId: order.id, fee: 0, notifications, records: () => ({ objects }) };
  },
};
