import { expect, test } from "vitest";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { startApp } from "@/testing/app";
import { addHandler } from "@/testing/handlers";
import { acknowledge, addEndpoint, refuse, runOutTheSchedule } from "@/testing/outbox";
import { inTurn, storyOf } from "@/testing/story";

const NOW = "2026-12-03T12:00:00Z";

test("the app counts as told only by the message that matters, and one that was never sent can be sent once", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource();
  await addEndpoint(app, acknowledge, { name: "Pending only", types: ["payment.pending"] });
  await app.api("POST", "/invoices", { reference: "FV/1", amount: "10.00", currency: "PLN", mode: "live" });
  const change = (status) => paymenticTransaction("TX-1", status, "10.00", { externalReferenceId: "FV/1" });
  await inTurn(app, source, change("PENDING"), change("PAID"));
  const told = async (q = "FV/1") => {
    const { lines, summary, payment } = await storyOf(app, q);
    const own = lines.filter(({ kind }) => kind.endsWith("told"));
    return { own, texts: own.map(({ text }) => text), summary: summary.text, path: `/payments/${payment.id}/send` };
  };
  expect(await told()).toMatchObject({
    texts: ["Pending only is not told that it was paid."],
    summary: expect.stringContaining("has not been told"),
  });

  app.clock.advance(MINUTE_MS);
  const billing = await addEndpoint(app, refuse, { name: "Billing", types: ["invoice.paid", "wallet.credited"] });
  const { own, path } = await told();
  const { endpointId, type } = own.find(({ unsent }) => unsent).unsent;
  const support = await app.addPerson("support");
  const sendIt = (to, fields) => support.call("POST", to, { endpointId, reason: "Ticket 1", ...fields });
  const replies = await Promise.all([sendIt(path, { type }), sendIt(path, { type })]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  for (const type of ["payment.paid", "payment.refunded"]) expect((await sendIt(path, { type })).status).toBe(409);
  await runOutTheSchedule(app);
  expect((await told()).texts).toContain("Billing could not be told that invoice FV/1 is paid.");
  const [message] = await app.list("/messages", { q: "FV/1", endpoint: billing.id });
  billing.answer = acknowledge;
  await app.api("POST", `/messages/${message.id}/replay`, { reason: "Mended" });
  await app.work();
  expect((await told()).summary).toMatch(/Your app has been told\.$/);

  const cards = await app.addSource("stripe");
  await app.api("POST", "/wallets", { reference: "acme", currency: "USD", mode: "live" });
  const credit = (reference) =>
    stripeEvent("charge.succeeded", stripePayment(500, "usd", { metadata: { reference, wallet: "acme" } }).charge());
  await billing.change({ types: ["invoice.paid"] });
  await inTurn(app, cards, credit("W-1"));
  await billing.change({ types: ["wallet.credited"] });
  await inTurn(app, cards, credit("W-2"));
  expect((await told("W-1")).texts).toContain("Billing was never told that the wallet acme was credited.");
  expect((await sendIt((await told("W-1")).path, { type: "wallet.credited" })).status).toBe(200);
  await app.work();
  for (const q of ["W-1", "W-2"]) expect((await told(q)).summary).toMatch(/Your app has been told\.$/);
  const [earlier, later] = billing.requests.slice(-2).map(({ data }) => data);
  expect(later).toMatchObject({ amount: "5.00", balance: "10.00", revision: earlier.revision + 1 });
});

test("a handler counts as told by the provider's own notification of the same news", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource();
  const answer = (response, { body }) => (body.includes("refundId") ? refuse : acknowledge)(response);
  await addHandler(app, source, { name: "Old shop", answer });
  const [pending, paid] = ["PENDING", "PAID"].map((status) => paymenticTransaction("TX-1", status, "9.00"));
  await inTurn(app, source, pending, paid, paymenticRefund("TX-1", "R", "DONE", "2.00"));
  const { lines, summary } = await storyOf(app, "TX-1");
  expect(lines.filter(({ kind }) => kind.endsWith("told")).map(({ text }) => text)).toEqual([
    "Old shop was told that it was paid, and acknowledged it.",
    "Old shop has not yet been told of the refund.",
  ]);
  expect(summary.text).toContain("a message is waiting for Old shop");
});

test("metadata that a checkout brings after the money is sent to the app, and a name alone is not", async () => {
  const app = await startApp({ now: NOW });
  const shop = await addEndpoint(app);
  const stripe = stripePayment(500);
  await inTurn(
    app,
    await app.addSource("stripe"),
    stripeEvent("payment_intent.succeeded", stripe.intent()),
    stripeEvent("charge.succeeded", stripe.charge()),
    stripeEvent("checkout.session.completed", stripe.session("paid", { metadata: { order_id: "7001" } })),
  );
  expect(shop.requests.map(({ type, data }) => [type, data.metadata])).toEqual([
    ["payment.paid", {}],
    ["payment.updated", { order_id: "7001" }],
  ]);
});
