import type { Subject } from "../sampling/subject";
import {
  paymentNotification,
  przelewy24Refund,
  przelewy24Signed,
  przelewy24Transaction,
  refundNotification,
} from "./samples";
import { fieldsIn } from "./signature";

const AT = new Date("2026-03-02T09:00:00Z");

const transactionOf = (name: string) =>
  przelewy24Transaction(1250, { id: `70${name.replace(/\D/g, "")}`, sessionId: `order-${name}`, currency: "EUR" }, AT);
const refundOf = (name: string) =>
  przelewy24Refund(transactionOf(name), 250, { id: `80${name.replace(/\D/g, "")}`, requestId: `refund-${name}` }, AT);

export const subjects: Record<string, Subject> = {
  przelewy24: {
    provider: "przelewy24",
    signedOdd: ({ body }, spoil) => przelewy24Signed(spoil(fieldsIn(body) ?? {})),
    missed: { payment: { externalId: "701", reference: "order-1", currency: "EUR" } },
    paid: (name) => [paymentNotification(transactionOf(name))],
    refunded: (name) => [refundNotification(refundOf(name))],
    records: (name) => [transactionOf(name), refundOf(name)],
  },
};
