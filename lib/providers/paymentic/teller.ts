import { fromHundredths } from "../sampling/plot";
import type { Teller } from "../sampling/teller";
import { paymenticRefund, paymenticTransaction } from "./samples";

export const paymenticTeller: Teller = {
  currencies: ["PLN", "PLN", "EUR"],
  endings: ["paid", "retried", "failed", "partly_refunded", "refunded"],
  troubles: ["refund_failed", "refund_pending"],
  mangled: (id) =>
    paymenticTransaction(id.slice(0, 14).toUpperCase(), "PAID", "42.00", { currency: "PLX" }, { id: `01${id}` }),
  tell({ ending, amount, fee, refunds, currency, reference, at, random }) {
    const newId = (...groups: number[]) => groups.map(random.hex).join("-").toUpperCase();
    const id = newId(4, 3, 3, 4);
    let step = 0;
    const envelope = () => ({ id: `01${random.hex(24)}`, at: at(step++) });
    const change = (status: string, commission: string | null = null) =>
      paymenticTransaction(
        id,
        status,
        fromHundredths(amount),
        { currency, commission, externalReferenceId: reference },
        envelope(),
      );
    const notifications = [change("PENDING")];
    if (ending === "failed" || ending === "retried") notifications.push(change("FAILED"));
    if (ending !== "failed") notifications.push(change("PAID", fromHundredths(fee)));
    const paidAt = ending === "failed" ? null : at(step - 1).toISOString();
    const known: { id: string; status: string; amount: string }[] = [];
    for (const refund of refunds) {
      const refundId = newId(3, 3, 3);
      known.push({ id: refundId, status: "DONE", amount: fromHundredths(refund) });
      for (const status of ["PENDING", "DONE"])
        notifications.push(paymenticRefund(id, refundId, status, fromHundredths(refund), envelope()));
    }
    if (ending === "refund_failed" || ending === "refund_pending") {
      const status = ending === "refund_failed" ? "REJECTED" : "PENDING";
      const refund = { id: newId(3, 3, 3), status, amount: fromHundredths(amount) };
      known.push(refund);
      notifications.push(paymenticRefund(id, refund.id, status, refund.amount, envelope()));
    }
    const transaction = () => ({
      id,
      status: paidAt ? "PAID" : "FAILED",
      amount: fromHundredths(amount),
      currency,
      commission: paidAt && fromHundredths(fee),
      externalReferenceId: reference,
      createdAt: at(0).toISOString(),
      paidAt,
      refunds: known,
    });
    return { externalId: id, fee: paidAt ? fee : 0, notifications, records: () => ({ transactions: [transaction()] }) };
  },
};
