import type { SimulatedObject } from "../sampling/official";
import { fromHundredths } from "../sampling/plot";
import type { Teller } from "../sampling/teller";
import { mollieCall, mollieEvent, molliePart, molliePayment, money } from "./samples";

/** A payment that fails stays failed at Mollie, so none is `retried`. */
export const mollieTeller: Teller = {
  currencies: ["EUR"],
  endings: ["paid", "failed", "partly_refunded", "refunded", "dispute_lost", "dispute_won"],

  mangled(id, live) {
    const fields = { id: `tr_${id.slice(0, 10)}`, mode: live ? "live" : "test", amount: money("42.00", "EUX") };
    return mollieEvent("payment.paid", molliePayment("42.00", fields));
  },

  tell({ ending, amount, fee, refunds, currency, reference, live, at, random }) {
    const value = (hundredths: number) => Number(fromHundredths(hundredths)).toFixed(2);
    const outcome =
      ending === "failed"
        ? {
            status: "failed",
            failedAt: at(1).toISOString(),
            method: "creditcard",
            details: { failureReason: "insufficient_funds" },
          }
        : { paidAt: at(1).toISOString(), details: { consumerName: "S. de Vries" }, fee: value(fee) };
    const own = { id: `tr_${random.hex(10)}`, mode: live ? "live" : "test", metadata: { order_id: reference } };
    const payment = molliePayment("", { ...own, amount: money(value(amount), currency), ...outcome }, at(0));
    const notifications = [mollieCall(payment)];
    const parts: SimulatedObject[] = [];
    for (const [index, refund] of refunds.entries()) {
      parts.push(
        molliePart("refund", payment, value(refund), { id: `re_${random.hex(10)}`, status: "refunded" }, at(2 + index)),
      );
      notifications.push(mollieCall(payment, ...parts));
    }
    if (ending.startsWith("dispute")) {
      const chargeback = molliePart("chargeback", payment, value(amount), { id: `chb_${random.hex(10)}` }, at(2));
      notifications.push(mollieCall(payment, chargeback));
      parts.push(ending === "dispute_won" ? { ...chargeback, reversedAt: at(3).toISOString() } : chargeback);
      if (ending === "dispute_won") notifications.push(mollieCall(payment, ...parts));
    }
    return { externalId: payment.id, fee: 0, notifications, records: () => ({ objects: [payment, ...parts] }) };
  },
};
