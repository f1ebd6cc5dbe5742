import { describe, expect, test } from "vitest";
import { toMicros } from "@/db/micros";
import { BEFORE_BASIL, stripeEvent, stripeEventBody, stripeSigned } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startApp } from "@/testing/app";
import { after, bareSource, NOW } from "@/testing/providers";
import { readStripeObject } from "./read";
import { stripeStep, toStripeUnits } from "./units";

const { books, translate, identify, arrive, settings } = bareSource("stripe");
const p = stripePayment(10_000, "usd", { createdAt: NOW });
const event = (type, object, seconds = 0, envelope = {}) =>
  stripeEvent(type, object, { at: after(seconds), ...envelope });
const old = (type, object, seconds) => event(type, object, seconds, { version: BEFORE_BASIL });
const succeeded = event("payment_intent.succeeded", p.intent());

describe("amounts", () => {
  test.each([
    ["jpy", "500"],
    ["mga", "500"],
    ["isk", "5"],
    ["ugx", "5"],
    ["huf", "5"],
    ["kwd", "0.5"],
  ])("500 %s is %s", (currency, received) => {
    expect(books(event("payment_intent.succeeded", stripePayment(500, currency).intent())).received).toBe(received);
    expect(toStripeUnits(toMicros(received), currency.toUpperCase())).toBe(500n);
  });

  test("a fraction that Stripe cannot charge is never rounded silently", () => {
    expect([stripeStep("KWD"), stripeStep("ISK")]).toEqual([10_000n, 1_000_000n]);
    expect(() => toStripeUnits(toMicros("1.005"), "KWD")).toThrow(RangeError);
  });

  test("a 19-digit amount is an exception, and a 19-digit number elsewhere costs nothing", () => {
    const body = JSON.stringify(stripeEventBody("payment_intent.succeeded", p.intent("succeeded", { note: 1 })));
    const withLong = (field) =>
      stripeSigned(body.replace(new RegExp(`"${field}":\\d+`), `"${field}":9007199254740993001`));
    expect(() => translate(withLong("amount_received"))).toThrow(/amount_received must be a whole number/);
    expect(books(withLong("note")).received).toBe("100");
  });
});

describe("events that cannot be believed", () => {
  test.each([
    ["payment_intent.succeeded", p.intent("processing"), /status must be succeeded in/],
    ["payment_intent.succeeded", p.intent("succeeded", { amount_received: 0 }), /amount_received must be more/],
    ["payment_intent.succeeded", p.charge(), /object must be payment_intent/],
    ["payment_intent.payment_failed", p.intent(), /status must be unpaid/],
    ["payment_intent.created", p.intent("teleported"), /status must be one of/],
    ["charge.captured", p.charge({ captured: false }), /captured must be true/],
    ["charge.refunded", p.charge(), /amount_refunded must be more than zero/],
    ["refund.failed", p.refund("a", 1), /status must be failed/],
    ["charge.dispute.funds_withdrawn", p.dispute("warning_needs_response", 0), /not of an inquiry/],
    ["charge.dispute.updated", p.dispute("novel", 0), /status must be one of/],
    ["checkout.session.completed", p.session("paid", { payment_intent: null }), /payment_intent is missing/],
    ["invoice.paid", p.invoiceBeforeBasil({ payment_intent: null, charge: null }), /payment_intent is missing/],
  ])("%s, case %#", (type, object, message) => expect(() => translate(event(type, object))).toThrow(message));

  test("a thin event about money says what to change; any other is ignored", () => {
    const thin = (type) => stripeSigned({ id: "evt_1", object: "v2.core.event", type, created: NOW, livemode: true });
    expect(() => translate(thin("v1.payment_intent.succeeded"))).toThrow(/snapshot events/);
    expect(translate(thin("v1.billing.meter.no_meter_found"))).toHaveProperty("ignored");
  });
});

test.each([
  ["invoice.paid", p.invoice({ amount_paid: 0 })],
  ["invoice.paid", p.invoiceBeforeBasil({ paid_out_of_band: true })],
  ["invoice_payment.paid", p.invoicePayment({ payment: { type: "payment_record", payment_record: "pr_1" } })],
  ["checkout.session.completed", p.session("no_payment_required", { payment_intent: null })],
  ["checkout.session.expired", p.session("unpaid", { payment_intent: null })],
  ["refund.created", p.refund("a", 10_000, "succeeded", { reason: "expired_uncaptured_charge" })],
  ["topup.created", { id: "tu_1", object: "topup" }],
])("%s, case %#, brings no money", (type, object) => expect(translate(event(type, object))).toHaveProperty("ignored"));

describe("captures and refunds", () => {
  const partial = (refunded) => p.charge({ amount_captured: 7000, amount_refunded: refunded });

  test("what was not captured is no refund, in either version", () => {
    expect(books(old("charge.refunded", partial(3000)), old("charge.refunded", partial(4000), 9))).toMatchObject({
      received: "70",
      refunded: "10",
    });
    expect(books(event("charge.refunded", partial(4000)))).toMatchObject({ received: "70", refunded: "40" });
    expect(books(old("charge.refunded", partial(1000))).refunded).toBe("10");
    expect(books(event("charge.refunded", partial(10_000))).refunded).toBe("70");
  });

  test("a canceled authorisation that is reported as a refund books nothing and waits for nothing", () => {
    const charge = p.charge({ captured: false, amount_captured: 0, amount_refunded: 10_000, refunded: true });
    expect(books(old("charge.refunded", charge), old("refund.created", p.refund("a", 10_000)))).toMatchObject({
      status: "canceled",
      lines: [],
      incomplete: false,
    });
  });

  test("each capture of several counts as it comes", () => {
    const between = event(
      "payment_intent.amount_capturable_updated",
      p.intent("requires_capture", { amount_received: 3000 }),
    );
    expect(books(between).received).toBe("30");
    expect(books(between, event("payment_intent.succeeded", p.intent(), 5))).toMatchObject({
      received: "100",
      problems: [],
    });
  });

  test("a pending refund gives the same books one by one, as a total, and both ways", () => {
    const [itemised, total] = [
      event("refund.created", p.refund("a", 2500, "pending"), 5),
      event("charge.refunded", p.charge({ amount_refunded: 2500 }), 5),
    ];
    for (const told of [[itemised], [total], [itemised, total]]) expect(books(succeeded, ...told).refunded).toBe("25");
  });

  test("a total falls again after a refund failed", () => {
    const fallen = event("charge.updated", p.charge(), 9, { previous: { amount_refunded: 2500 } });
    expect(books(event("charge.refunded", p.charge({ amount_refunded: 2500 }), 5), fallen).refunded).toBe("0");
  });
});

describe("disputes", () => {
  const settledInEuros = (...changes) => ({
    balance_transactions: changes.map((change, index) => p.balanceTransaction(index, change, 0, { currency: "eur" })),
  });
  const partlyWon = { balance_transactions: [p.balanceTransaction("a", -10_000), p.balanceTransaction("b", 6000)] };

  test.each([
    ["an inquiry", "created", p.dispute("warning_needs_response", 0), "0", {}],
    ["opened, nothing taken yet", "created", p.dispute("needs_response", 0), "0", {}],
    ["withdrawn, without transactions", "funds_withdrawn", p.dispute("needs_response", 0), "100", {}],
    ["lost, without transactions", "closed", p.dispute("lost", 0), "100", {}],
    ["lost", "closed", p.dispute("lost", 1, 1500), "100", { USD: "15" }],
    ["won", "closed", p.dispute("won", 2, 1500), "0", { USD: "0" }],
    ["won in part", "closed", p.dispute("won", 0, 0, partlyWon), "40", {}],
    ["settled in another currency", "created", p.dispute("needs_response", 0, 0, settledInEuros(-9100)), "100", {}],
    ["won at another rate", "closed", p.dispute("won", 0, 0, settledInEuros(-9100, 9000)), "0", {}],
  ])("%s", (_name, change, dispute, disputed, fees) => {
    const booked = books(succeeded, event(`charge.dispute.${change}`, dispute));
    expect([booked.disputed, booked.fees]).toEqual([disputed, fees]);
  });

  test("reinstatement wins over a withdrawal of the same second", () => {
    const told = [
      event("charge.dispute.funds_reinstated", p.dispute("under_review", 1)),
      event("charge.dispute.updated", p.dispute("under_review", 1)),
    ];
    expect(books(succeeded, ...told).disputed).toBe("0");
  });
});

test("expanded links give the same ids, and the fee in the settlement currency, once", () => {
  const charge = p.charge({ balance_transaction: p.balanceTransaction("", 9100, 290, { currency: "eur" }) });
  const told = [
    event("charge.updated", { ...charge, payment_intent: p.intent() }),
    event("payment_intent.succeeded", p.intent("succeeded", { latest_charge: charge })),
  ];
  for (const one of told) expect(translate(one).payment).toMatchObject({ id: p.id, aliases: [p.chargeId] });
  expect(books(...told).fees).toEqual({ EUR: "2.9" });
});

test("metadata keys are settings, and outrank the checkout's reference and the invoice's number", () => {
  const source = bareSource("stripe", { referenceKey: "order", walletKey: "account" });
  const intent = p.intent("succeeded", {
    metadata: { order: "A", reference: "no", account: "w", quittance_top_up: "u" },
  });
  const told = [
    event("invoice.paid", p.invoiceBeforeBasil({ number: "C" }), 2),
    event("checkout.session.completed", p.session("paid", { client_reference_id: "B" }), 1),
    event("payment_intent.succeeded", intent),
  ];
  expect([1, 2].map((count) => source.books(...told.slice(0, count)).reference)).toEqual(["C", "B"]);
  expect(source.books(...told)).toMatchObject({ reference: "A", walletReference: "w", topUpKey: "u" });
});

test("a source for one connected account ignores the others", () => {
  const source = bareSource("stripe", { account: "acct_1" });
  const from = (account) => event("payment_intent.succeeded", p.intent(), 0, { account, livemode: false });
  expect(source.translate(from("acct_1")).mode).toBe("test");
  expect(source.translate(from("acct_2"))).toHaveProperty("ignored");
});

test("a resend with fresh links is the same content; another amount is not", () => {
  const contentOf = (fields) => identify(arrive(event("charge.succeeded", p.charge(fields))))[0].content;
  expect(contentOf({ receipt_url: "https://example.com/2" })).toBe(contentOf({}));
  expect(contentOf({ amount_captured: 1 })).not.toBe(contentOf({}));
});

test("a fetched object is as of its fetching, but takes effect when it was made", () => {
  const { payment } = readStripeObject(p.charge(), {
    at: after(900).getTime(),
    apiVersion: "2025-10-29.clover",
    settings,
  });
  expect(payment.facts[0]).toMatchObject({ status: "paid", at: NOW.getTime(), asOf: after(900).getTime() });
});

test("a subscription's checkout lends its reference to the payment of its invoice", async () => {
  const app = await startApp();
  const source = await app.addSource("stripe");
  const session = p.session("paid", {
    mode: "subscription",
    payment_intent: null,
    invoice: p.invoiceId,
    client_reference_id: "user-7",
  });
  for (const one of [
    event("invoice_payment.paid", p.invoicePayment()),
    event("invoice.paid", p.invoice()),
    event("checkout.session.completed", session),
  ])
    await app.deliver(source, one);
  expect(await app.list("/payments")).toMatchObject([{ externalId: p.id, reference: "user-7", received: "100.00" }]);
});
