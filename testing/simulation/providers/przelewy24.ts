import { hash } from "node:crypto";
import { happenedAt } from "../model/calendar";
import { CURRENCY, hasMoved, type Payment } from "../model/truth";
import type { World } from "../world";
import { SECRET, type Provider } from "./provider";

const POS = 12345;
const HOUR_MS = 3_600_000;

const idOf = (name: string) => name.replace("p", "700");
/** The histories are played in winter, when Warsaw is an hour ahead. */
const local = (tick: number) => new Date(+happenedAt(tick) + HOUR_MS).toISOString().slice(0, 19).replace("T", " ");

/** Every payment of a history is paid, so one that Quittance never heard of was verified by the shop. */
const transaction = (world: World, payment: Payment) => ({
  orderId: Number(idOf(payment.name)),
  sessionId: world.orderOf(payment),
  amount: payment.amount,
  currency: CURRENCY,
  status: 2,
  date: local(payment.tick),
});

function history(world: World, paid: Payment[]) {
  return paid.flatMap((payment) => {
    const { amount, currency, ...details } = transaction(world, payment);
    const fees = { fee: payment.fee, settledAmount: amount - payment.fee };
    const refunds = payment.parts
      .filter(({ tick }) => tick <= world.tick)
      .map((part) => {
        const status = hasMoved(part, world.tick) ? 1 : 4;
        const times = { dateIn: local(part.tick), dateOut: local(status === 1 ? part.tick : (part.undoneAt ?? 0)) };
        const own = { orderId: details.orderId, requestId: part.name, status, ...times };
        return { type: "refund", amount: part.amount, currency, details: own };
      });
    return [{ type: "transaction", amount, currency, details: { ...details, ...fees } }, ...refunds];
  });
}

export const przelewy24: Provider = {
  idOf,

  source: (world) => ({
    provider: "przelewy24",
    api: { baseUrl: `${world.outsideUrl}/${world.slug}`, pointId: String(POS), key: "key" },
    settings: { history: "enabled" },
  }),

  notify(world, { payment, part, type }, _id, amount) {
    const { orderId, sessionId, currency } = transaction(world, payment);
    const signed = part
      ? {
          orderId,
          sessionId,
          refundsUuid: part.name,
          merchantId: POS,
          amount,
          currency,
          status: type === "moved" ? 0 : 1,
        }
      : {
          merchantId: POS,
          posId: POS,
          sessionId,
          amount,
          originAmount: amount,
          currency,
          orderId,
          methodId: 25,
          statement: "p24",
        };
    const sign = hash("sha384", JSON.stringify({ ...signed, crc: SECRET }));
    return { headers: {}, body: JSON.stringify({ ...signed, requestId: part?.name, sign }) };
  },

  answer(world, { pathname }) {
    const paid = world.truth.payments.filter(({ tick }) => tick <= world.tick);
    if (pathname.endsWith("/verify")) return { data: { status: "success" } };
    if (pathname.endsWith("/history")) return { data: history(world, paid) };
    const payment = paid.findLast((one) => pathname.endsWith(`/${world.orderOf(one)}`));
    return payment && { data: transaction(world, payment) };
  },
};
