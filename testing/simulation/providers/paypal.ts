import { crc32 } from "node:zlib";
import { sampleCertificate, signAsSample } from "../installation";
import { happenedAt } from "../model/calendar";
import { decimal } from "../model/cents";
import { trueRows, type Row } from "../model/rows";
import { CURRENCY, type Event, type Part, type Payment } from "../model/truth";
import type { World } from "../world";
import { SECRET, type Provider } from "./provider";

const money = (amount: number | string) => ({
  currency_code: CURRENCY,
  value: typeof amount === "number" ? decimal(amount) : amount,
});

const CODES: Record<Row["type"], string> = {
  payment: "T0006",
  refund: "T1107",
  refund_reversal: "T1107",
  dispute: "T1201",
  dispute_reversal: "T1202",
  payout: "T0400",
  payout_reversal: "T1101",
  fee: "T0100",
};

/** What undoes a row has an id of its own, and names that row. */
export function paypalIdsOf({ type, name, payment }: Row) {
  const undoes = type.endsWith("_reversal");
  return {
    code: CODES[type],
    id: undoes ? `${name}back` : name,
    reference: undoes ? name : type === "payment" ? undefined : payment,
  };
}

function capture(world: World, payment: Payment, tick: number, statesFee = true) {
  const status = tick < payment.tick ? "PENDING" : payment.outcome === "paid" ? "COMPLETED" : "DECLINED";
  const hasFee = status === "COMPLETED" && statesFee && payment.fee > 0;
  return {
    id: payment.name,
    status,
    amount: money(payment.amount),
    invoice_id: world.reference(payment.invoice),
    seller_receivable_breakdown: hasFee ? { paypal_fee: money(payment.fee) } : undefined,
    create_time: happenedAt(payment.tick - 1),
    update_time: happenedAt(Math.min(tick, payment.tick)),
  };
}

const wonCase = (payment: Payment, { name, tick, undoneAt = tick }: Part, amount: number | string) => ({
  dispute_id: `case${name}`,
  disputed_transactions: [{ seller_transaction_id: payment.name }],
  status: "RESOLVED",
  dispute_outcome: { outcome_code: "RESOLVED_SELLER_FAVOUR" },
  dispute_amount: money(amount),
  create_time: happenedAt(tick),
  update_time: happenedAt(undoneAt),
});

function eventOf(world: World, { payment, part, type, tick }: Event, amount: number | string): [string, object] {
  if (!part) {
    const resource = { ...capture(world, payment, tick, payment.notifiesFee), amount: money(amount) };
    return [`PAYMENT.CAPTURE.${resource.status}`, resource];
  }
  if (part.kind === "dispute" && type === "undone")
    return ["CUSTOMER.DISPUTE.RESOLVED", wonCase(payment, part, amount)];
  const links = [{ rel: "up", href: `/v2/payments/captures/${payment.name}` }];
  const resource = { id: part.name, status: "COMPLETED", amount: money(amount), links, create_time: happenedAt(tick) };
  return [`PAYMENT.CAPTURE.${part.kind === "refund" ? "REFUNDED" : "REVERSED"}`, resource];
}

function search(world: World, query: URLSearchParams) {
  const [from = 0, to = 0] = ["start_date", "end_date"].map((name) => Date.parse(query.get(name) ?? ""));
  const rows = trueRows(world.truth, world.tick).flatMap((row) => {
    const [{ code, id, reference }, at] = [paypalIdsOf(row), happenedAt(row.tick)];
    if (!row.isPaid || +at < from || +at > to || (query.get("transaction_id") ?? id) !== id) return [];
    const transaction_info = {
      transaction_id: id,
      paypal_reference_id: reference,
      transaction_event_code: code,
      transaction_initiation_date: at,
      transaction_amount: money(row.amount),
      fee_amount: money(-row.fee),
      transaction_status: "S",
      invoice_id: world.reference(row.invoice),
    };
    return { transaction_info };
  });
  return { transaction_details: rows, total_items: rows.length, total_pages: 1 };
}

export const paypal: Provider = {
  source: (world) => ({
    provider: "paypal",
    api: { baseUrl: `${world.outsideUrl}/${world.slug}`, clientId: "app", key: "secret" },
  }),

  notify(world, event, id, amount) {
    const [event_type, resource] = eventOf(world, event, amount);
    const time = happenedAt(event.tick).toISOString();
    const body = JSON.stringify({ id: `WH-${id}`, event_type, create_time: time, resource });
    const headers = {
      "paypal-transmission-id": id,
      "paypal-transmission-time": time,
      "paypal-transmission-sig": signAsSample(Buffer.from(`${id}|${time}|${SECRET}|${crc32(body)}`)).toString("base64"),
      "paypal-cert-url": `${world.outsideUrl}/v1/notifications/certs/CERT-${world.slug}`,
    };
    return { headers, body };
  },

  answer(world, { pathname, searchParams }) {
    if (pathname.includes("/certs/")) return sampleCertificate();
    if (pathname.endsWith("/token")) return { access_token: "token", expires_in: 32_400 };
    if (pathname.endsWith("/transactions")) return search(world, searchParams);
    if (pathname.endsWith("/disputes")) return { items: [] };
    const payment = world.truth.payments.find(
      ({ name, tick }) => pathname.endsWith(`/captures/${name}`) && tick - 1 <= world.tick,
    );
    return payment && capture(world, payment, world.tick);
  },
};
