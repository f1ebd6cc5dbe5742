import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { molliePayment } from "@/lib/providers/mollie/samples";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { PROVIDERS } from "@/lib/providers/registry";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEventBody, stripeSigned } from "@/lib/providers/stripe/samples";
import { stripeRecordsOf } from "@/lib/providers/stripe/teller";
import { connectSource } from "@/testing/fake-account";
import { addHandler, addStripeHandler } from "@/testing/handlers";
import { serve } from "@/testing/loopback";
import { acknowledge } from "@/testing/outbox";
import { csv, NOON, NOW, row, startReconciling, transactionAt } from "@/testing/reconciliation";
import { stripeApi, stripeError } from "@/tools/fake-providers/stripe-api";
import { submitRecords } from "../inbox/submit";

const BEFORE = "2026-12-01T06:00:00Z";
const at = new Date(NOON);

async function bookAll(app, source, content?) {
  const { gaps } = await app.reconcile(source, content);
  await app.apply(...gaps.filter(({ status }) => status === "open"));
  await app.work();
}

/** A Stripe account with one payment at noon, and a handler that was added that morning. */
async function startWithStripe({ refunds = [], now = NOW } = {}) {
  const app = await startReconciling({ now: BEFORE });
  const payment = stripePayment(5000, "usd", { createdAt: at });
  const events = [
    stripeEventBody("payment_intent.succeeded", payment.intent(), { at }),
    stripeEventBody("checkout.session.completed", payment.session(), { at }),
    stripeEventBody("invoice.paid", payment.invoice(), { at }),
    stripeEventBody("invoice_payment.paid", payment.invoicePayment(), { at }),
    ...refunds.map((amount) => stripeEventBody("refund.created", payment.refund("0", amount), { at })),
  ];
  const others = [stripeEventBody("payment_intent.succeeded", stripePayment(1).intent(), { at })];
  const records = stripeRecordsOf(payment, { ending: "paid", amount: 5000, fee: 60, refunds, at: () => at });
  const stripe = stripeApi([...records, ...others, ...events]);
  const source = await app.addSource("stripe", {
    api: { baseUrl: await serve(stripe.listener), key: "sk_live_sample" },
  });
  const handler = await addStripeHandler(app, source);
  // The watch on Stripe's list would otherwise be ahead of the reconciliation.
  await app.sql`insert into event_lists select id, ${now}, '2100-01-01' from sources`;
  app.clock.set(now);
  return { app, source, handler, stripe, events, payment };
}

test("Stripe's real events are fetched for a lost payment, and are not sent again when they come", async () => {
  const { app, source, handler, events } = await startWithStripe();
  await bookAll(app, source);
  expect(handler.shop.events).toEqual(JSON.parse(JSON.stringify(events)));
  expect(new Set(handler.origins())).toEqual(new Set(["fetched"]));

  await app.deliver(source, ...events.map(stripeSigned));
  await bookAll(app, source);
  await app.api("POST", `/endpoints/${handler.id}/backfill`, { from: BEFORE, reason: "To be sure" });
  await app.work();
  expect(handler.requests).toHaveLength(events.length);
  expect(await handler.missed()).toEqual([]);
});

test("of a payment that was notified, a lost refund is fetched, and a fee alone asks for no list", async () => {
  for (const refunds of [[], [1000]]) {
    const { app, source, handler, stripe, events } = await startWithStripe({ refunds });
    await app.deliver(source, ...events.slice(0, 4).map(stripeSigned));
    await bookAll(app, source);
    expect(handler.types().slice(4)).toEqual(refunds.map(() => "refund.created"));
    expect(stripe.calls.filter(({ pathname }) => pathname === "/v1/events")).toHaveLength(refunds.length);
  }
});

test("where Stripe's list has forgotten, stand-ins go, and a handler that takes none is known not to be told", async () => {
  const old = await startWithStripe({ refunds: [1000], now: new Date(+at + 40 * DAY_MS).toISOString() });
  const checkout = await addStripeHandler(old.app, old.source, { types: ["checkout.session.completed"] });
  await bookAll(old.app, old.source);
  await old.app.api("POST", `/endpoints/${checkout.id}/backfill`, { from: BEFORE, reason: "It is new" });
  await old.app.work();
  expect(await checkout.missed()).toMatchObject([{ nextTryAt: null, cause: expect.stringContaining("status paid") }]);
  const paid = ["charge.succeeded", "payment_intent.succeeded"];
  expect(old.handler.types()).toEqual([...paid, "refund.created", "charge.refunded"]);
  expect(old.handler.shop.events[0].data.object.balance_transaction).toEqual(expect.any(String));
});

test("where Stripe's list keeps failing, stand-ins go, and the real event then does not", async () => {
  const paid = ["charge.succeeded", "payment_intent.succeeded"];
  const { app, source, handler, stripe, events, payment } = await startWithStripe();
  stripe.interfere = ({ pathname }) => (pathname === "/v1/events" ? stripeError(403) : undefined);
  await bookAll(app, source);
  expect(await handler.missed()).toMatchObject([
    { cause: expect.stringContaining("403"), nextTryAt: expect.any(String) },
  ]);
  for (let tries = 0; tries < 4; tries++) {
    expect(handler.requests).toEqual([]);
    app.clock.advance(HOUR_MS / 6);
    await app.work();
  }
  await app.work();
  expect([handler.types(), handler.origins()]).toEqual([paid, ["composed", "composed"]]);
  expect(handler.shop.events[1].data.object.id).toBe(payment.id);
  await app.deliver(source, ...events.slice(0, 2).map(stripeSigned));
  await app.work();
  expect(handler.types()).toEqual([...paid, "checkout.session.completed"]);
});

test("a stand-in is composed only for what happened after the endpoint was added, until a backfill asks", async () => {
  const app = await startReconciling({ now: BEFORE });
  const early = "2026-12-01T01:00:00Z";
  const source = await app.addPulledSource([
    transactionAt("LOST", { currency: "PLN", externalReferenceId: "order-1" }),
    transactionAt("EARLY", { currency: "PLN", createdAt: early, paidAt: early }),
  ]);
  const handler = await addHandler(app, source, { answer: acknowledge });
  app.clock.set(NOW);
  await bookAll(app, source);
  expect(handler.bodies()).toMatchObject([
    { transactionId: "LOST", status: "PAID", amount: "10.00", externalReferenceId: "order-1", pointId: "000cb241" },
  ]);
  expect(PROVIDERS.paymentic.verify(handler.requests[0], source.secret)).toBeUndefined();
  await app.deliver(source, paymenticTransaction("LOST", "PAID", "10.00", { commission: "0.19" }));

  const backfill = { from: "2026-12-01T00:00:00Z", reason: "It was down" };
  const path = `/endpoints/${handler.id}/backfill`;
  expect((await app.api("POST", path, { ...backfill, preview: true })).preview).toMatchObject({ messages: 0, lost: 1 });
  for (let round = 0; round < 2; round++) {
    await app.api("POST", path, backfill);
    await app.work();
    await app.work();
  }
  expect(handler.bodies().map(({ transactionId }) => transactionId)).toEqual(["LOST", "EARLY"]);
});

test("a statement's row becomes Adyen's authorisation, which the real one does not repeat", async () => {
  const app = await startReconciling({ now: BEFORE });
  const source = await app.addSource("adyen");
  const handler = await addHandler(app, source);
  app.clock.set(NOW);
  await bookAll(app, source, csv(row("PSP1", "10.00", { currency: "EUR" })));
  await app.deliver(source, adyenEvent("AUTHORISATION", "PSP1", 1000));
  await app.work();
  const item = { eventCode: "AUTHORISATION", pspReference: "PSP1", amount: { currency: "EUR", value: 1000 } };
  expect(handler.bodies()).toMatchObject([{ notificationItems: [{ NotificationRequestItem: item }] }]);
  expect(handler.origins()).toEqual(["composed"]);
  expect(PROVIDERS.adyen.verify(handler.requests[0], source.secret)).toBeUndefined();
});

test("a lost Mollie payment is announced by the call that has the handler fetch it", async () => {
  const app = await startReconciling({ now: BEFORE });
  const { source, account } = await connectSource(app, "mollie");
  const handler = await addHandler(app, source, { types: ["classic.paid"] });
  account.objects.push(molliePayment("12.50", { id: "tr_lost" }, at));
  app.clock.set(NOW);
  await bookAll(app, source);
  expect([handler.requests.map(({ body }) => body.toString()), handler.origins()]).toEqual([
    ["id=tr_lost"],
    ["composed"],
  ]);
});

test("a look-up gives the provider's own notification time to come", async () => {
  const app = await startReconciling({ now: BEFORE });
  const source = await app.addSource("paymentic");
  const handler = await addHandler(app, source, { answer: acknowledge });
  const facts = [{ kind: "status", status: "paid", amount: "10", currency: "PLN", at: +app.clock.now() }];
  const record = (id) => ({
    recordId: id,
    type: "record.transaction",
    record: {},
    reading: { payment: { id, facts } },
  });
  await transaction(app.ctx, (tx) => submitRecords(tx, source, "lookup", ["COMES", "LOST"].map(record)));
  await app.work();
  await app.deliver(source, paymenticTransaction("COMES", "PAID", "10.00"));
  await app.work();
  app.clock.advance(HOUR_MS);
  await app.work();
  await app.work();
  expect(handler.origins()).toEqual([undefined, "composed"]);
  expect(handler.bodies().map(({ transactionId }) => transactionId)).toEqual(["COMES", "LOST"]);
});

test("where nothing can be sent the payment says so, until its notification comes", async () => {
  const app = await startReconciling({ now: BEFORE });
  const source = await app.addSource("stripe");
  const handler = await addStripeHandler(app, source);
  const payment = stripePayment(1000, "pln", { createdAt: at });
  app.clock.set(NOW);
  await bookAll(app, source, csv(row(payment.id)));
  const [{ id }] = await app.list("/payments");
  expect(await app.list("/missed-notifications", { payment: id })).toMatchObject([
    { endpoint: { id: handler.id }, nextTryAt: null, cause: expect.stringContaining("the status paid") },
  ]);
  const story = async () => (await app.api("GET", `/payments/${id}/story`)).lines.map(({ text }) => text).join("\n");
  expect(await story()).toContain("was not told that it was paid");

  await app.deliver(source, stripeSigned(stripeEventBody("payment_intent.succeeded", payment.intent(), { at })));
  await app.work();
  expect([handler.types(), await handler.missed()]).toEqual([["payment_intent.succeeded"], []]);
  expect(await story()).toContain("was told that it was paid");
});
