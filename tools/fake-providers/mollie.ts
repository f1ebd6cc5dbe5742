// Mollie's API: payments with their parts, payouts and settlements, and balance transactions that follow from those.
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { sumOf } from "@/lib/kernel/money/amount";
import { money, SAMPLE_PROFILE, shown } from "@/lib/providers/mollie/samples";
import type { SimulatedObject } from "@/lib/providers/sampling/official";
import { simulatedApi, type ApiReply } from "./api-replies";

const MAX_LIMIT = 250;
const PARTS = ["refund", "chargeback", "capture"];

export const MOLLIE_KEYS = { live: "live_sample", test: "test_sample", token: "access_sample" };

export const mollieError = (status: number, detail: string, headers?: Record<string, string>): ApiReply => ({
  status,
  headers,
  body: { status, title: "Error", detail },
});

type Money = { currency: string; value: string };
const amountOf = (object: SimulatedObject, name = "amount") => toMicros((object[name] as Money).value);
const euros = (amount: Micros) => money(toDecimal(amount, 2));
const hasEnded = ({ status }: SimulatedObject) => status === "failed" || status === "canceled";

/** The balance is in euros. An object in another currency gives its `settlementAmount`. */
function transactionsOf(object: SimulatedObject): SimulatedObject[] {
  const { id, paymentId = id, status } = object;
  if (object.object === "balance_transaction") return [object];
  if (!object.amount) return [];
  const stated = amountOf(object, ["settlementAmount", "amountCaptured"].find((name) => object[name]) ?? "amount");
  const size = stated < 0n ? -stated : stated;
  const one = (type: string, amount: Micros, createdAt: unknown, context: object, fee = "0") => ({
    object: "balance_transaction",
    id: `baltr_${id}_${type}`,
    type,
    createdAt,
    initialAmount: euros(amount),
    deductions: euros(-toMicros(fee)),
    deductionDetails: { fees: euros(-toMicros(fee)) },
    resultAmount: euros(amount - toMicros(fee)),
    context: { [type]: context },
  });
  const fee = object.fee as string | undefined;
  if (object.object === "payment")
    return status === "paid" ? [one("payment", size, object.paidAt, { paymentId }, fee)] : [];
  if (object.object === "payout")
    return hasEnded(object) ? [] : [one("outgoing-transfer", -size, object.createdAt, {})];
  if (object.object === "refund")
    return hasEnded(object) || status === "queued"
      ? []
      : [one("refund", -size, object.createdAt, { paymentId, refundId: id }, fee)];
  if (object.object !== "chargeback") return [];
  const context = { paymentId, chargebackId: id };
  const reversal = object.reversedAt ? [one("chargeback-reversal", size, object.reversedAt, context)] : [];
  return [one("chargeback", -size, object.createdAt, context, fee), ...reversal];
}

function page(name: string, objects: SimulatedObject[], url: URL, show: (one: SimulatedObject) => object): ApiReply {
  const [from, limit] = [url.searchParams.get("from"), Number(url.searchParams.get("limit") ?? 50)];
  if (!(limit >= 1 && limit <= MAX_LIMIT)) return mollieError(400, "The limit must be between 1 and 250.");
  const sorted = objects.toSorted((a, b) => Date.parse(String(b.createdAt)) - Date.parse(String(a.createdAt)));
  const start = from ? sorted.findIndex(({ id }) => id === from) : 0;
  if (start < 0) return mollieError(400, "Invalid cursor value.");
  const [items, next] = [sorted.slice(start, start + limit), sorted[start + limit]];
  const href = next && `https://api.mollie.com/v2${url.pathname}?from=${next.id}&limit=${limit}`;
  const body = {
    count: items.length,
    _embedded: { [name]: items.map(show) },
    _links: { next: href ? { href } : null },
  };
  return { status: 200, body };
}

export function mollieAccount() {
  const objects: SimulatedObject[] = [];
  const all = (kind: string) => objects.filter(({ object }) => object === kind);
  const partsOf = (kind: string, paymentId: string) => all(kind).filter((part) => part.paymentId === paymentId);

  function showPayment(payment: SimulatedObject, embed: string[] = []) {
    const { currency } = payment.amount as Money;
    const total = (parts: SimulatedObject[]) => money(toDecimal(sumOf(parts.map((one) => amountOf(one))), 2), currency);
    const standing = partsOf("chargeback", payment.id).filter(({ reversedAt }) => !reversedAt);
    const present = PARTS.filter((kind) => partsOf(kind, payment.id).length > 0);
    const embedded = present.filter((kind) => embed.includes(`${kind}s`));
    return {
      ...(payment.status === "paid" && {
        amountRefunded: total(partsOf("refund", payment.id).filter((one) => !hasEnded(one))),
      }),
      ...(standing.length > 0 && { amountChargedBack: total(standing) }),
      ...shown(payment),
      _embedded: Object.fromEntries(embedded.map((kind) => [`${kind}s`, partsOf(kind, payment.id).map(shown)])),
      _links: Object.fromEntries(present.map((kind) => [`${kind}s`, { href: `/payments/${payment.id}/${kind}s` }])),
    };
  }

  function balance(url: URL, isList: boolean): ApiReply {
    const transactions = objects.flatMap(transactionsOf);
    if (!isList) return page("balance_transactions", transactions, url, shown);
    const availableAmount = euros(sumOf(transactions.map((one) => amountOf(one, "resultAmount"))));
    const primary = { object: "balance", id: "bal_sample", currency: "EUR", availableAmount, pendingAmount: euros(0n) };
    return page("balances", [primary], url, shown);
  }

  const api = simulatedApi((url, { headers }) => {
    const { searchParams } = url;
    const key = headers.authorization?.replace("Bearer ", "") ?? "";
    if (!Object.values(MOLLIE_KEYS).includes(key))
      return mollieError(401, "Missing authentication, or failed to authenticate");
    const hasToken = key === MOLLIE_KEYS.token;
    if (!hasToken && (searchParams.has("testmode") || searchParams.has("profileId")))
      return mollieError(400, "An API key takes neither testmode nor profileId.");
    const [name = "", id, inner] = url.pathname.replace(/^(\/v2)?\//, "").split("/");
    if (!hasToken && (name === "balances" || name === "settlements"))
      return mollieError(403, "This needs an access token.");
    if (name === "balances") return balance(url, !id);

    const mode = key === MOLLIE_KEYS.test || searchParams.get("testmode") === "true" ? "test" : "live";
    const profile = hasToken ? searchParams.get("profileId") : SAMPLE_PROFILE;
    if (!id && !profile && ["payments", "refunds", "chargebacks"].includes(name))
      return mollieError(422, "A profileId is required.");
    const visible = all(name.slice(0, -1)).filter(
      (one) => (one.mode ?? mode) === mode && (!profile || (one.profileId ?? profile) === profile),
    );
    const show =
      name === "payments" ? (one: SimulatedObject) => showPayment(one, searchParams.get("embed")?.split(",")) : shown;
    if (!id) return page(name, visible, url, show);
    const object = visible.find((one) => one.id === id);
    if (!object) return mollieError(404, `No entity exists with token ${id}.`);
    if (!inner) return { status: 200, body: show(object) };
    const within = all(inner.slice(0, -1)).filter((one) => one.paymentId === id || one.settlementId === id);
    return page(inner, within, url, shown);
  });

  return { api, objects, listener: api.listener, credentials: { key: MOLLIE_KEYS.token, pointId: SAMPLE_PROFILE } };
}
