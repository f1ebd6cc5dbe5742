import { describe, expect, test } from "vitest";
import { toDecimal } from "@/db/micros";
import { derivePayment } from "@/lib/books/payments/derive";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { serve } from "@/testing/loopback";
import { paymenticApi, paymenticError } from "@/tools/fake-providers/paymentic-api";
import { stripeApi, stripeError } from "@/tools/fake-providers/stripe-api";
import { paymenticRecords } from "./paymentic/records";
import { stripeRecords } from "./stripe/records";

const DAY = { from: new Date("2026-12-01T00:00:00Z"), to: new Date("2026-12-02T00:00:00Z") };
const NOON = "2026-12-01T12:00:00Z";
const EARLIER = "2026-11-20T12:00:00Z";
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

async function connectTo(api, key, mode = "live") {
  const pauses = [];
  const pause = async (ms) => void pauses.push(ms);
  const now = () => new Date("2026-12-10T00:00:00Z");
  return {
    baseUrl: await serve(api.listener),
    key,
    pointId: "5a3c90de",
    mode,
    settings: {},
    fetch,
    now,
    pause,
    pauses,
  };
}

async function collect(pages) {
  const records = [];
  for await (const page of pages) records.push(...page);
  return records;
}

function summary({ reading }) {
  const { status, currency, received, refunded, disputed, fees } = derivePayment(reading.payment.facts);
  const charged = [...fees].map(([code, fee]) => `${toDecimal(fee)} ${code}`);
  return [status, currency, ...[received, refunded, disputed].map((amount) => toDecimal(amount)), ...charged].join(" ");
}

describe("Paymentic's records", () => {
  const paid = (id, fields?) => ({ id, status: "PAID", amount: "10.00", createdAt: NOON, paidAt: NOON, ...fields });
  const known = async (ids) => new Map(ids.map((id) => [id, "PLN"]));
  const pull = async (api, currencies = known) =>
    collect(paymenticRecords.list(await connectTo(api, "sample-key"), DAY, currencies));

  test("what was created or paid in the range comes once, across pages, without the range's end", async () => {
    const inside = [...times(230, (index) => paid(`T${index}`)), paid("LATE", { createdAt: EARLIER })];
    const end = DAY.to.toISOString();
    const api = paymenticApi([...inside, paid("END", { createdAt: end, paidAt: end })]);
    expect((await pull(api)).map(({ recordId }) => recordId)).toEqual(inside.map(({ id }) => id));
    expect(api.calls).toHaveLength(1 + 3 + 3 + 4);
  });

  test("the currency of an unknown payment is asked for, and the commission is its fee", async () => {
    const api = paymenticApi([paid("A", { currency: "EUR", commission: "0.19" })]);
    expect((await pull(api, async () => new Map())).map(summary)).toEqual(["paid EUR 10 0 0 0.19 EUR"]);
  });

  test("throttling, a server error and a cut connection are waited out", async () => {
    const api = paymenticApi([paid("A")]);
    const faults = {
      2: { ...paymenticError(429, "SLOW_DOWN"), headers: { "retry-after": "7" } },
      3: paymenticError(503, "SERVICE_UNAVAILABLE"),
      4: "drop",
    };
    api.interfere = (_, call) => faults[call];
    const access = await connectTo(api, "sample-key");
    expect(await collect(paymenticRecords.list(access, DAY, known))).toHaveLength(1);
    expect(access.pauses.filter((ms) => ms > 50)).toEqual([7000, 1000, 2000]);
  });

  test("rows that shift between pages are found by a second pass; rows that never come fail the pull", async () => {
    const rows = times(150, (index) => paid(`T${index}`));
    const api = paymenticApi(rows);
    api.interfere = (_, call) => void (call === 3 && rows.reverse());
    expect(await pull(api)).toHaveLength(150);
    const short = { status: 200, body: { data: [], pagination: { total: 150, totalPages: 2 } } };
    api.interfere = (url) => (url.searchParams.get("page[number]") === "2" ? short : undefined);
    await expect(pull(api)).rejects.toThrow("counts 150 transactions, but its pages gave 100");
  });

  test.each([
    ["a refused key", paymenticApi([], { key: "other" }), "answered 401: UNAUTHORIZED. Check the source's API key."],
    ["a sandbox key", paymenticApi([], { environment: "sandbox" }), "but this is a live source"],
    ["an unknown status", paymenticApi([paid("A", { status: "ODD" })]), "transaction A cannot be read: status"],
  ])("%s fails the pull", (_, api, cause) => expect(pull(api)).rejects.toThrow(cause));

  test("a refund is looked up by its id", async () => {
    const access = await connectTo(
      paymenticApi([paid("A", { refunds: [{ id: "R", status: "DONE", amount: "4.00" }] })]),
      "sample-key",
    );
    const { reading } = await paymenticRecords.findRefund(access, "A", "R");
    expect(reading.payment).toMatchObject({ id: "A", facts: [{ kind: "refund", id: "R", amount: "4", moved: true }] });
    expect(await paymenticRecords.findRefund(access, "A", "other")).toBeUndefined();
    expect(await paymenticRecords.findPayment(access, "B")).toBeUndefined();
  });
});

describe("Stripe's records", () => {
  const seconds = (time) => Date.parse(time) / 1000;
  const payment = (amount, time = NOON, currency = "usd") =>
    stripePayment(amount, currency, { createdAt: new Date(time) });
  const charged = (p, amount, fields?) =>
    p.balanceTransaction("", amount, 30, { source: p.chargeId, reporting_category: "charge", ...fields });
  const pull = async (api, key = "sk_live_sample") => collect(stripeRecords.list(await connectTo(api, key), DAY));

  test("plain payments come with their fees, at a few calls a hundred", async () => {
    const api = stripeApi(times(250, () => payment(1000)).flatMap((p) => [p.intent(), p.charge(), charged(p, 1000)]));
    expect((await pull(api)).map(summary)).toEqual(times(250, () => "paid USD 10 0 0 0.3 USD"));
    expect(api.calls).toHaveLength(4 + 3 * 3);
  });

  test("an older payment is found through its refund or dispute, and a charge may stand alone", async () => {
    const [refunded, disputed, alone] = [payment(5000, EARLIER), payment(700, EARLIER), payment(300)];
    const inRange = { created: seconds(NOON) };
    const api = stripeApi([
      ...[refunded.intent(), refunded.charge({ amount_refunded: 1500 }), charged(refunded, 5000)],
      ...[refunded.refund("a", 500), refunded.refund("b", 1000, "succeeded", inRange)],
      ...[disputed.intent(), disputed.charge({ disputed: true }), disputed.dispute("lost", 1, 1500, inRange)],
      alone.charge({ payment_intent: null }),
    ]);
    expect(Object.fromEntries((await pull(api)).map((record) => [record.recordId, summary(record)]))).toEqual({
      [refunded.id]: "paid USD 50 15 0 0.3 USD",
      [disputed.id]: "paid USD 7 0 7 15 USD",
      [alone.chargeId]: "paid USD 3 0 0",
    });
  });

  test("payouts, account fees and conversions are movements, and they tie out to the balance", async () => {
    const p = payment(10_000, NOON, "eur");
    const other = (name, amount, reporting_category) =>
      p.balanceTransaction(name, amount, 0, { currency: "usd", reporting_category });
    const api = stripeApi([
      ...[p.intent(), p.charge(), charged(p, 10_800, { currency: "usd", exchange_rate: 1.08 })],
      ...[other("out", -9000, "payout"), other("radar", -200, "fee"), other("odd", 50, "other_adjustment")],
    ]);
    const movements = (await pull(api)).flatMap(({ reading }) => reading.movements ?? []);
    expect(movements.map(({ kind, amount, currency }) => `${kind} ${amount} ${currency}`).sort()).toEqual([
      "adjustment -0.5 USD",
      "conversion -108 USD",
      "conversion 100 EUR",
      "fee 2 USD",
      "payout 90 USD",
    ]);
    expect(await stripeRecords.balance(await connectTo(api, "sk_live_sample"))).toEqual({ USD: "16.2" });
  });

  test("throttling is waited out, and a lasting failure on a later page fails the pull", async () => {
    const api = stripeApi(times(120, () => payment(100).intent("processing", { latest_charge: null })));
    api.interfere = (_, call) => (call <= 2 ? stripeError(429, "rate_limit") : undefined);
    expect(await pull(api)).toHaveLength(120);
    api.interfere = (url) => (url.searchParams.has("starting_after") ? stripeError(500) : undefined);
    await expect(pull(api)).rejects.toThrow("Stripe answered 500");
  });

  test("a wrong key and a key of the other mode are named, without the key", async () => {
    await expect(pull(stripeApi([]), "sk_live_wrong")).rejects.toThrow("401: the key is not valid. Check");
    const api = stripeApi([payment(100).intent()], { key: "sk_test_sample" });
    await expect(pull(api, "sk_test_sample")).rejects.toThrow("Stripe's test mode, but this is a live source");
  });

  test("a payment is looked up by its charge too, and its client secret is not kept", async () => {
    const p = payment(100);
    const access = await connectTo(
      stripeApi([p.intent("succeeded", { client_secret: "hush" }), p.charge()]),
      "sk_live_sample",
    );
    const record = await stripeRecords.findPayment(access, p.chargeId);
    expect(record.reading.payment).toMatchObject({ id: p.id, aliases: [p.chargeId] });
    expect(JSON.stringify(record)).not.toContain("hush");
    expect(await stripeRecords.findPayment(access, "pi_unknown")).toBeUndefined();
  });
});
