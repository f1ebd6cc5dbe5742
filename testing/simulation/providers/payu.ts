import { hash } from "node:crypto";
import { happenedAt } from "../model/calendar";
import { CURRENCY, hasMoved, type Part, type Payment } from "../model/truth";
import type { World } from "../world";
import { SECRET, type Provider } from "./provider";

function order(world: World, payment: Payment, tick: number) {
  return {
    orderId: payment.name,
    extOrderId: world.reference(payment.invoice),
    orderCreateDate: happenedAt(payment.tick - 1),
    currencyCode: CURRENCY,
    totalAmount: String(payment.amount),
    status: tick < payment.tick ? "PENDING" : "COMPLETED",
  };
}

const refund = (part: Part, tick: number) => ({
  refundId: part.name,
  amount: String(part.amount),
  currencyCode: CURRENCY,
  status: hasMoved(part, tick) ? "FINALIZED" : "CANCELED",
  refundDate: happenedAt(part.tick),
  statusDateTime: happenedAt(hasMoved(part, tick) ? part.tick : (part.undoneAt ?? tick)),
});

export const payu: Provider = {
  source: (world) => ({
    provider: "payu",
    api: { baseUrl: `${world.outsideUrl}/${world.slug}`, clientId: "pos", key: "secret" },
  }),

  // A notification has no id: its record and status stand for one.
  notify(world, { payment, part, tick }, _id, amount) {
    const body = JSON.stringify(
      part
        ? { orderId: payment.name, refund: { ...refund(part, tick), amount: String(amount) } }
        : {
            order: { ...order(world, payment, tick), totalAmount: String(amount) },
            localReceiptDateTime: happenedAt(tick),
          },
    );
    return { headers: { "openpayu-signature": `signature=${hash("md5", body + SECRET)};algorithm=MD5` }, body };
  },

  answer(world, { pathname }) {
    if (pathname.endsWith("/authorize")) return { access_token: "token", expires_in: 43_199 };
    const [, id, refunds] = /\/orders\/(\w+)(\/refunds)?$/.exec(pathname) ?? [];
    const payment = world.truth.payments.find(({ name, tick }) => name === id && tick - 1 <= world.tick);
    if (!payment || !refunds) return payment && { orders: [order(world, payment, world.tick)] };
    return payment.parts.filter(({ tick }) => tick <= world.tick).map((part) => refund(part, world.tick));
  },
};
