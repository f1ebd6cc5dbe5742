import { createHmac } from "node:crypto";
import { happenedAt } from "../model/calendar";
import { decimal } from "../model/cents";
import { CURRENCY, hasMoved, type Payment } from "../model/truth";
import type { World } from "../world";
import { SECRET, type Provider } from "./provider";

function transaction(world: World, payment: Payment, tick: number) {
  const status = tick < payment.tick ? "PENDING" : payment.outcome === "paid" ? "PAID" : "FAILED";
  return {
    status,
    amount: decimal(payment.amount),
    currency: CURRENCY,
    commission: status === "PAID" && payment.fee > 0 ? decimal(payment.fee) : null,
    externalReferenceId: world.reference(payment.invoice) ?? null,
  };
}

function record(world: World, payment: Payment) {
  const stated = transaction(world, payment, world.tick);
  const paidAt = stated.status === "PAID" ? happenedAt(payment.tick) : null;
  return { ...stated, id: payment.name, createdAt: happenedAt(payment.tick - 1), paidAt };
}

export const paymentic: Provider = {
  source: (world) => ({
    provider: "paymentic",
    api: { baseUrl: world.outsideUrl, key: `key_${world.slug}`, pointId: "point" },
  }),

  notify(world, { payment, part, type, tick }, id, stated) {
    const event = `PAYMENT.${part ? "REFUND" : "TRANSACTION"}_STATUS_CHANGED`;
    const fields = part
      ? { refundId: part.name, status: type === "moved" ? "DONE" : "REJECTED" }
      : { ...transaction(world, payment, tick), ...(!payment.notifiesFee && { commission: null }) };
    const amount = typeof stated === "number" ? decimal(stated) : stated;
    const body = JSON.stringify({ transactionId: payment.name, ...fields, amount });
    const time = happenedAt(tick).toISOString();
    const headers = {
      "user-agent": "Paymentic/1.2",
      "x-paymentic-event": event,
      "x-paymentic-notification-id": id,
      "x-paymentic-time": time,
      "x-paymentic-signature": createHmac("sha512", SECRET)
        .update(`${event}|1.2|${body}|${id}|${time}`)
        .digest("base64"),
    };
    return { headers, body };
  },

  answer(world, { pathname, searchParams }) {
    if (pathname.endsWith("/ping")) return { data: { environment: "production" } };
    const [, id, refundId] = /\/transactions(?:\/(\w+))?(?:\/refunds\/(\w+))?$/.exec(pathname) ?? [];
    const begun = world.truth.payments.filter(({ tick }) => tick - 1 <= world.tick);
    if (!id) {
      const records = begun.map((payment) => record(world, payment));
      const data = records.filter(({ paidAt }) => paidAt !== null || !searchParams.has("filter[paidAt]"));
      return { data, pagination: { total: data.length, totalPages: 1 } };
    }
    const payment = begun.find(({ name }) => name === id);
    if (!refundId) return payment && { data: record(world, payment) };
    const refund = payment?.parts.find(({ name, tick }) => name === refundId && tick <= world.tick);
    const status = refund && hasMoved(refund, world.tick) ? "DONE" : "REJECTED";
    return refund && { data: { status, amount: decimal(refund.amount) } };
  },
};
