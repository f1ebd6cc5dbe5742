import { createHmac } from "node:crypto";
import { happenedAt } from "../model/calendar";
import { decimal } from "../model/cents";
import { CURRENCY, hasMoved, type Event, type Part, type Payment } from "../model/truth";
import type { World } from "../world";
import { SECRET, type Provider } from "./provider";

const idOf = (name: string) => `tr_${name}`;
const money = (amount: number | string) => ({
  currency: CURRENCY,
  value: typeof amount === "number" ? decimal(amount) : amount,
});
const page = (name: string, items: object[]) => ({ _embedded: { [name]: items }, _links: { next: null } });

function paymentAt(world: World, payment: Payment, tick: number) {
  const status = tick < payment.tick ? "open" : payment.outcome === "paid" ? "paid" : "failed";
  const begun = payment.parts.filter((part) => part.tick <= tick);
  return {
    id: idOf(payment.name),
    status,
    amount: money(payment.amount),
    metadata: { order_id: world.reference(payment.invoice), wallet: world.reference(payment.wallet) },
    createdAt: happenedAt(payment.tick - 1),
    [`${status}At`]: status === "open" ? undefined : happenedAt(payment.tick),
    _links: Object.fromEntries(begun.map(({ kind }) => [kind === "refund" ? "refunds" : "chargebacks", {}])),
  };
}

function partAt(payment: Payment, part: Part, tick: number) {
  const stands = hasMoved(part, tick);
  return {
    id: part.name,
    paymentId: idOf(payment.name),
    amount: money(part.amount),
    createdAt: happenedAt(part.tick),
    ...(part.kind === "refund"
      ? { status: stands ? "refunded" : "failed" }
      : { reversedAt: stands ? null : happenedAt(part.undoneAt ?? tick) }),
  };
}

function typeOf({ part, type }: Event, status: string): string {
  if (part?.kind === "dispute") return type === "moved" ? "chargeback.received" : "chargeback.reversed";
  return part ? `refund.${status}` : `payment.${status === "open" ? "pending" : status}`;
}

export const mollie: Provider = {
  idOf,

  // Its payouts come from the statements, which write one that fails as two rows.
  source: (world) => ({
    provider: "mollie",
    api: { baseUrl: `${world.outsideUrl}/${world.slug}`, key: "live_key" },
    settings: { leavesPayouts: true },
  }),

  // Every other payment has a webhookUrl. Only a signed event can be untrue, since a classic call says nothing.
  notify(world, event, id, amount) {
    const { payment, part, tick } = event;
    const isTrue = id === event.name && amount === (part ?? payment).amount;
    if (isTrue && Number(payment.name.slice(1)) % 2 === 1) return { headers: {}, body: `id=${idOf(payment.name)}` };
    const entity = { ...(part ? partAt(payment, part, tick) : paymentAt(world, payment, tick)), amount: money(amount) };
    const type = typeOf(event, "status" in entity ? String(entity.status) : "");
    const body = JSON.stringify({ id, type, entityId: entity.id, createdAt: happenedAt(tick), _embedded: { entity } });
    return { headers: { "x-mollie-signature": createHmac("sha256", SECRET).update(body).digest("hex") }, body };
  },

  answer(world, { pathname }) {
    const [, , name = "", id, inner] = pathname.split("/");
    const begun = world.truth.payments.filter(({ tick }) => tick - 1 <= world.tick);
    const chosen = begun.filter((payment) => !id || idOf(payment.name) === id);
    const list = inner ?? name;
    if (list === "payments") {
      const payments = chosen.map((payment) => paymentAt(world, payment, world.tick));
      return id ? payments[0] : page(list, payments);
    }
    const isListed = (part: Part) => part.tick <= world.tick && (part.kind === "refund") === (list === "refunds");
    return page(
      list,
      chosen.flatMap((payment) => payment.parts.filter(isListed).map((part) => partAt(payment, part, world.tick))),
    );
  },
};
