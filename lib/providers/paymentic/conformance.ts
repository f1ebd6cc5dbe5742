import type { Subject } from "../sampling/subject";
import { TRANSACTION_EVENT } from "./events";
import { paymenticEvent, paymenticRefund, paymenticTransaction } from "./samples";

export const subjects: Record<string, Subject> = {
  paymentic: {
    provider: "paymentic",
    signed: (body, like) => paymenticEvent(like?.headers["x-paymentic-event"] ?? TRANSACTION_EVENT, body),
    paid: (id) => ["PAID", "PENDING"].map((status) => paymenticTransaction(id, status, "12.50", { currency: "EUR" })),
    refunded: (id) => [paymenticRefund(id, "R-1", "DONE", "2.50")],
  },
};
