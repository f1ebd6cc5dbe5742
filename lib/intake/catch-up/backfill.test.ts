import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { paymenticPaid, paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { expireMessages } from "@/lib/registers/outbox/expire";
import { startApp } from "@/testing/app";
import { addHandler } from "@/testing/handlers";
import { acknowledge, addEndpoint, send } from "@/testing/outbox";
import { addWallet } from "@/testing/wallets";
import { advanceBackfills } from "./backfill";

const NOW = "2026-12-01T12:00:00Z";
const paid = (id) => paymenticTransaction(id, "PAID", "10.00", { externalReferenceId: id });

async function backfill(app, { id }, from) {
  const input = { from, reason: "A new consumer" };
  const { preview } = await app.api("POST", `/endpoints/${id}/backfill`, { ...input, preview: true });
  await app.api("POST", `/endpoints/${id}/backfill`, input);
  await app.work();
  await send(app);
  return { preview, ...(await app.list(`/endpoints/${id}/backfills`))[0] };
}

test("each format is sent what happened since a time, in order, and once", async () => {
  const app = await startApp({ now: NOW });
  const [source, sandbox] = [await app.addSource(), await app.addSource("paymentic", { mode: "test" })];
  await app.deliver(source, paid("OLD"));
  app.clock.advance(DAY_MS);
  const from = app.clock.now().toISOString();
  await app.api("POST", "/invoices", { reference: "NEW", amount: "10.00", currency: "PLN", mode: "live" });
  for (const one of [paymenticRefund("OLD", "R1", "DONE", "1.00"), paid("NEW"), paid("BACK")])
    await app.deliver(source, one);
  await app.deliver(source, paymenticRefund("BACK", "R2", "DONE", "10.00"));
  await app.deliver(sandbox, paid("TEST"));
  app.clock.advance(HOUR_MS);
  const own = await addEndpoint(app, acknowledge, { strictOrder: true });
  const handler = await addHandler(app, source, { answer: acknowledge, strictOrder: true });
  await app.deliver(source, paid("LIVE"));
  await send(app);

  const done = { status: "done", expired: 0 };
  expect(await backfill(app, own, from)).toMatchObject({
    ...done,
    preview: { messages: 5, partial: false },
    written: 5,
  });
  expect(own.requests.map(({ type, data }) => `${type} ${data.reference} ${data.revision}`)).toEqual([
    "payment.paid LIVE 1",
    "payment.refunded OLD 2",
    "payment.paid NEW 1",
    "payment.paid BACK 1",
    "payment.refunded BACK 2",
    expect.stringContaining("invoice.paid NEW"),
  ]);
  expect(await backfill(app, handler, from)).toMatchObject({ ...done, preview: { messages: 4 }, written: 4 });
  expect(handler.bodies().map((body) => body.refundId ?? body.transactionId)).toEqual([
    "LIVE",
    "R1",
    "NEW",
    "BACK",
    "R2",
  ]);
  for (const endpoint of [own, handler])
    expect(await backfill(app, endpoint, from)).toMatchObject({ preview: { messages: 0 }, written: 0 });
  expect([own.requests.length, handler.requests.length]).toEqual([6, 5]);

  await app.api("POST", "/erasures", { references: ["OLD"], reason: "Asked" });
  await app.work();
  expect(await backfill(app, handler, NOW)).toMatchObject({ written: 0, expired: 2 });
  const future = await app.call("POST", `/endpoints/${own.id}/backfill`, { from: "2030-01-01T00:00:00Z", reason: "x" });
  expect(future.status).toBe(422);
});

test("a backfill is fed a page at a time, lets live messages pass, and can be stopped", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource();
  for (let batch = 0; batch < 3; batch++)
    await app.deliver(source, ...Array.from({ length: 150 }, () => paymenticPaid()));
  const own = await addEndpoint(app, acknowledge, { paused: true });
  await app.api("POST", `/endpoints/${own.id}/backfill`, { from: NOW, reason: "A new consumer" });
  while (await advanceBackfills(app.ctx));
  expect((await own.read()).health.queued).toBe(200);

  await app.deliver(source, paid("LIVE"));
  await own.change({ paused: false });
  await send(app);
  // Thirty-two leave together, and may arrive in any order.
  expect(own.names().indexOf("LIVE")).toBeLessThan(64);
  await advanceBackfills(app.ctx);
  await app.api("POST", `/endpoints/${own.id}/stop-backfills`);
  await app.work();
  expect(await app.list(`/endpoints/${own.id}/backfills`)).toMatchObject([{ status: "stopped", written: 400 }]);
  expect(await backfill(app, own, NOW)).toMatchObject({ status: "done", written: 50 });
  expect(new Set(own.requests.map(({ id }) => id)).size).toBe(451);
  expect(own.requests).toHaveLength(451);
});

test("a live message waits for the past of its own payment, which the backfill has not reached", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource();
  await app.deliver(source, paid("OTHER"), paid("BACK"));
  app.clock.advance(HOUR_MS);
  const own = await addEndpoint(app, acknowledge, { strictOrder: true });
  const handler = await addHandler(app, source, { answer: acknowledge, strictOrder: true });
  for (const { id } of [own, handler])
    await app.api("POST", `/endpoints/${id}/backfill`, { from: NOW, reason: "A new consumer" });
  await app.deliver(source, paymenticRefund("BACK", "R1", "DONE", "1.00"));
  await app.work();
  await send(app);
  expect(own.requests.map(({ type, data }) => `${type} ${data.reference} ${data.revision}`)).toEqual([
    "payment.paid BACK 1",
    "payment.refunded BACK 2",
    "payment.paid OTHER 1",
  ]);
  expect(handler.bodies().map((body) => body.refundId ?? body.transactionId)).toEqual(["BACK", "R1", "OTHER"]);
});

const MOMENT_TYPES = ["wallet.credited", "wallet.taken_back", "wallet.low_balance", "dispute.opened", "dispute.closed"];

/** A payment credits a wallet, and its dispute is lost, appealed and won, while an endpoint listens. */
async function withDisputedCredit() {
  const app = await startApp({ now: NOW });
  const source = await app.addSource("stripe");
  const live = await addEndpoint(app, acknowledge, { types: MOMENT_TYPES, strictOrder: true });
  const wallet = await addWallet(app);
  const payment = stripePayment(5000, "usd", { metadata: { wallet: wallet.reference } });
  async function say(type, object) {
    app.clock.advance(HOUR_MS);
    await app.deliver(source, stripeEvent(type, object));
  }
  await say("payment_intent.succeeded", payment.intent());
  await say("charge.dispute.funds_withdrawn", payment.dispute("needs_response", 1));
  await say("charge.dispute.closed", payment.dispute("lost", 1));
  await say("charge.dispute.updated", payment.dispute("appeal_needs_response", 1));
  await say("charge.dispute.funds_reinstated", payment.dispute("won", 2));
  await send(app);
  const late = await addEndpoint(app, acknowledge, { types: MOMENT_TYPES, strictOrder: true });
  return { app, live, late, wallet, say };
}

const bodiesOf = ({ requests }) => requests.map(({ body }) => body);

test("a wallet's and a dispute's past is told as live traffic told it, under the same ids", async () => {
  const { app, live, late } = await withDisputedCredit();
  const types = live.requests.map(({ type }) => type);
  expect(new Set(types)).toEqual(new Set(MOMENT_TYPES));
  expect(types.filter((type) => type === "dispute.opened")).toHaveLength(2);
  const count = types.length;
  expect(await backfill(app, late, NOW)).toMatchObject({
    status: "done",
    preview: { messages: count },
    written: count,
  });
  expect(bodiesOf(late)).toEqual(bodiesOf(live));
  for (const endpoint of [live, late])
    expect(await backfill(app, endpoint, NOW)).toMatchObject({ preview: { messages: 0 }, written: 0 });

  const fromLast = await addEndpoint(app, acknowledge, { types: MOMENT_TYPES, strictOrder: true });
  await backfill(app, fromLast, app.clock.now().toISOString());
  expect(bodiesOf(fromLast)).toEqual(bodiesOf(live).slice(-2));

  app.clock.advance(HOUR_MS);
  await expireMessages(app.ctx, app.clock.now());
  const tooLate = await addEndpoint(app, acknowledge, { types: MOMENT_TYPES });
  expect(await backfill(app, tooLate, NOW)).toMatchObject({ status: "done", written: 0 });
});

test("a live message about a wallet waits for that wallet's past", async () => {
  const { app, live, late, wallet, say } = await withDisputedCredit();
  await app.api("POST", `/endpoints/${late.id}/backfill`, { from: NOW, reason: "A new consumer" });
  await say("payment_intent.succeeded", stripePayment(700, "usd", { metadata: { wallet: wallet.id } }).intent());
  await app.work();
  await send(app);
  const revisions = ({ requests }) => requests.flatMap(({ data }) => (data.walletId ? data.revision : []));
  expect([revisions(live), revisions(late)]).toEqual(Array(2).fill([1, 2, 3, 4, 5]));
  expect(bodiesOf(late).sort()).toEqual(bodiesOf(live).sort());
});
