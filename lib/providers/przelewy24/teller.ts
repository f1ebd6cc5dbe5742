import type { Teller } from "../sampling/teller";
import { paymentNotification, przelewy24Refund, przelewy24Transaction, refundNotification } from "./samples";

const numberFrom = (hex: string) => String(Number.parseInt(hex, 16));

/** Przelewy24 notifies only payments that succeed, and no disputes. */
export const przelewy24Teller: Teller = {
  currencies: ["PLN"],
  endings: ["paid", "partly_refunded", "refunded"],

  mangled(id) {
    const signed = paymentNotification(
      przelewy24Transaction(4200, {
        id: numberFrom(id.slice(0, 10)),
        sessionId: `order/${id.slice(10)}`,
        currency: "PLX",
      }),
    );
    return (crc) => ({ ...signed(crc), answer: undefined });
  },

  tell({ amount, fee, refunds, currency, reference, at, random }) {
    const own = { id: numberFrom(random.hex(10)), sessionId: reference, currency, fee };
    const transaction = przelewy24Transaction(amount, own, at(0));
    const returned = refunds.map((size, index) =>
      przelewy24Refund(transaction, size, { id: numberFrom(random.hex(7)), requestId: random.hex(12) }, at(2 + index)),
    );
    return {
      externalId: transaction.id,
      fee: 0,
      notifications: [paymentNotification(transaction), ...returned.map((refund) => refundNotification(refund))],
      records: () => ({ objects: [transaction, ...returned] }),
    };
  },
};
