// Stripe tells of one payment through several objects, and of its refunds both one by one and as a running total.
import { createHmac } from "node:crypto";
import { happenedAt, timeOf } from "../model/calendar";
import { trueRows, type Row } from "../model/rows";
import { CURRENCY, figuresOf, hasMoved, type Event, type Movement, type Part, type Payment } from "../model/truth";
import type { World } from "../world";
import { SECRET, type Provider } from "./provider";

const CATEGORIES: Partial<Record<Row["type"], string>> = { payment: "charge", refund_reversal: "refund_failure" };
const PREFIXES = {
  payment: "ch",
  refund: "re",
  refund_reversal: "re",
  dispute: "dp",
  dispute_reversal: "dp",
  payout: "po",
  payout_reversal: "po",
  fee: "fee",
};

export const idsOf = ({ type, name, payment }: Pick<Row, "type" | "name" | "payment">) => ({
  transaction: `txn_${name}${type.endsWith("reversal") ? "back" : ""}`,
  category: CATEGORIES[type] ?? type,
  source: `${PREFIXES[type]}_${name}`,
  intent: payment && `pi_${payment}`,
  charge: payment && `ch_${payment}`,
});

const seconds = (time: Date) => Math.floor(time.getTime() / 1000);
const common = (tick: number) => ({
  created: seconds(happenedAt(tick)),
  currency: CURRENCY.toLowerCase(),
  livemode: true,
});
const linksTo = ({ name }: Payment) => ({ payment_intent: `pi_${name}`, charge: `ch_${name}` });
const metadataOf = (world: World, payment: Payment) => ({
  reference: world.orderOf(payment),
  wallet: world.reference(payment.wallet),
});

function transactionOf(row: Row) {
  const { transaction: id, category, source } = idsOf(row);
  const { amount, fee, tick } = row;
  return {
    id,
    object: "balance_transaction",
    ...common(tick),
    amount,
    fee,
    type: category,
    reporting_category: category,
    source,
  };
}

function intentOf(world: World, payment: Payment, now: number, amount: number | string = payment.amount) {
  const [hasEnded, isPaid] = [now >= payment.tick, now >= payment.tick && payment.outcome === "paid"];
  return {
    id: `pi_${payment.name}`,
    object: "payment_intent",
    ...common(payment.tick - 1),
    amount,
    amount_received: isPaid ? amount : 0,
    status: isPaid ? "succeeded" : "requires_payment_method",
    last_payment_error: hasEnded && !isPaid ? { code: "card_declined" } : null,
    latest_charge: hasEnded ? `ch_${payment.name}` : null,
    metadata: metadataOf(world, payment),
  };
}

function chargeOf(world: World, payment: Payment, now: number, amount: number | string = payment.amount) {
  const isPaid = payment.outcome === "paid";
  return {
    id: `ch_${payment.name}`,
    object: "charge",
    ...common(payment.tick),
    payment_intent: `pi_${payment.name}`,
    amount,
    amount_captured: isPaid ? amount : 0,
    amount_refunded: figuresOf(payment, now).refunded,
    captured: isPaid,
    disputed: payment.parts.some(({ kind, tick }) => kind === "dispute" && tick <= now),
    status: isPaid ? "succeeded" : "failed",
    metadata: metadataOf(world, payment),
  };
}

function partOf(world: World, payment: Payment, part: Part, now: number, amount: number | string = part.amount) {
  const stands = hasMoved(part, now);
  const object = {
    id: `${PREFIXES[part.kind]}_${part.name}`,
    object: part.kind,
    ...common(part.tick),
    ...linksTo(payment),
    amount,
  };
  if (part.kind === "refund") return { ...object, status: stands ? "succeeded" : "failed" };
  const moves = trueRows(world.truth, now).filter(({ name }) => name === part.name);
  return { ...object, status: stands ? "needs_response" : "won", balance_transactions: moves.map(transactionOf) };
}

const PART_EVENTS = {
  refund: { moved: "refund.created", undone: "refund.failed" },
  dispute: { moved: "charge.dispute.funds_withdrawn", undone: "charge.dispute.funds_reinstated" },
};

function contentOf(world: World, { type, payment, part, tick }: Event, amount: number | string) {
  if (part) {
    const name = PART_EVENTS[part.kind][type === "moved" ? "moved" : "undone"];
    return { type: name, data: { object: partOf(world, payment, part, tick, amount) } };
  }
  if (type === "restated") {
    const object = chargeOf(world, payment, tick, amount);
    const before = { amount_refunded: figuresOf(payment, tick - 1).refunded };
    const name = object.amount_refunded > before.amount_refunded ? "charge.refunded" : "charge.updated";
    return { type: name, data: { object, previous_attributes: before } };
  }
  const change = type === "begun" ? "created" : payment.outcome === "paid" ? "succeeded" : "payment_failed";
  return { type: `payment_intent.${change}`, data: { object: intentOf(world, payment, tick, amount) } };
}

/** Every object as it stands now, with each link that Quittance asks to have expanded. */
function objectsOf(world: World): { id: string; object: string; payment_intent?: string }[] {
  const { tick: now, truth } = world;
  const transactions = trueRows(truth, now)
    .filter(({ isPaid }) => isPaid)
    .map(transactionOf);
  const ofPayments = truth.payments.flatMap((payment) => {
    if (now < payment.tick) return now === payment.tick - 1 ? [intentOf(world, payment, now)] : [];
    const balance_transaction = transactions.find(({ source }) => source === `ch_${payment.name}`) ?? null;
    const charge = { ...chargeOf(world, payment, now), balance_transaction };
    const parts = payment.parts.filter(({ tick }) => tick <= now).map((part) => partOf(world, payment, part, now));
    return [{ ...intentOf(world, payment, now), latest_charge: charge }, charge, ...parts] as {
      id: string;
      object: string;
    }[];
  });
  const expanded = transactions.map((each) => ({
    ...each,
    source: ofPayments.find(({ id }) => id === each.source) ?? each.source,
  }));
  return [...ofPayments, ...expanded];
}

function signed(world: World, id: string, tick: number, content: object) {
  const envelope = { id, object: "event", api_version: "2025-03-31.basil", ...common(tick), currency: undefined };
  const body = JSON.stringify({ ...envelope, ...content });
  // Stripe minds only a signature that is too old.
  const time = seconds(timeOf(world.tick + 1));
  const signature = createHmac("sha256", SECRET).update(`${time}.${body}`).digest("hex");
  return { headers: { "stripe-signature": `t=${time},v1=${signature}` }, body };
}

export function payoutEvent(
  world: World,
  { name, tick, amount, undoneAt = tick }: Movement,
  status: "paid" | "failed",
) {
  const { source: id, transaction } = idsOf({ type: "payout", name });
  const back = status === "failed" ? idsOf({ type: "payout_reversal", name }).transaction : null;
  const links = { balance_transaction: transaction, failure_balance_transaction: back };
  const object = { id, object: "payout", ...common(tick), amount, status, ...links };
  return signed(world, `${name}-${status}`, back ? undoneAt : tick, { type: `payout.${status}`, data: { object } });
}

export const stripe: Provider = {
  source: (world) => ({ provider: "stripe", api: { baseUrl: world.outsideUrl, key: `sk_live_${world.slug}` } }),

  notify: (world, event, id, amount) => signed(world, id, event.tick, contentOf(world, event, amount)),

  answer(world, { pathname, searchParams }) {
    const [, , resource, id] = pathname.split("/");
    const objects = objectsOf(world).filter(({ object }) => `${object}s` === resource);
    if (id) return objects.find((object) => object.id === id);
    const intent = searchParams.get("payment_intent");
    return {
      object: "list",
      has_more: false,
      data: objects.filter((each) => !intent || each.payment_intent === intent),
    };
  },
};
