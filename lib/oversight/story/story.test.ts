import { expect, test } from "vitest";
import { SECOND_MS } from "@/lib/kernel/durations";
import { BLIK_EVENT } from "@/lib/providers/paymentic/events";
import {
  paymenticEvent,
  paymenticPaid,
  paymenticRefund,
  paymenticTransaction,
} from "@/lib/providers/paymentic/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { startApp } from "@/testing/app";
import { acknowledge, addEndpoint } from "@/testing/outbox";
import { startReconciling, transactionAt } from "@/testing/reconciliation";
import { inTurn, storyOf } from "@/testing/story";

const NOW = "2026-12-03T12:00:00Z";

test("a story tells of a decline, the payment, its invoice, the app and a refund, in order", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource("stripe");
  const shop = await addEndpoint(app, acknowledge, { name: "Shop" });
  await app.api("POST", "/invoices", { reference: "FV/14", amount: "129.00", currency: "PLN", mode: "live" });
  const stripe = stripePayment(12_900, "pln", { metadata: { reference: "FV/14" } });
  const failure = { failure_code: "card_declined", failure_message: "Your card was declined." };
  const declined = stripe.charge({
    id: "ch_no",
    status: "failed",
    outcome: { reason: "insufficient_funds" },
    ...failure,
  });
  const error = { charge: "ch_no", code: "card_declined", decline_code: "insufficient_funds" };
  await inTurn(
    app,
    source,
    stripeEvent("charge.failed", declined),
    stripeEvent(
      "payment_intent.payment_failed",
      stripe.intent("requires_payment_method", { last_payment_error: error, latest_charge: "ch_no" }),
    ),
  );
  expect((await storyOf(app, "FV/14")).summary.text).toMatch(/^No money has arrived\. Declined: .*insufficient funds/);
  await inTurn(
    app,
    source,
    stripeEvent("charge.succeeded", stripe.charge({ payment_method_details: { type: "blik", blik: {} } })),
    stripeEvent("refund.created", stripe.refund("a", 2900, "pending")),
  );

  const { payment, texts, lines, summary } = await storyOf(app, "FV/14");
  expect(texts).toEqual([
    "Tried by Visa card ending 4242 and declined: Your card was declined (insufficient funds).",
    "Paid 129.00 PLN by BLIK.",
    "Booked: 129.00 PLN.",
    "Paid invoice FV/14.",
    "Shop was told that it was paid, and acknowledged it.",
    "Refund of 29.00 PLN sent, still pending.",
    "Took 29.00 PLN back from invoice FV/14.",
    "Shop was told of the refund, and acknowledged it.",
  ]);
  expect(summary).toEqual({ text: "Arrived and booked, a refund is pending. Your app has been told.", tone: "info" });
  expect(lines[0].notificationIds).toHaveLength(2);
  expect(lines[5]).toMatchObject({
    transfers: [{ kind: "refund" }],
    providerUrl: `https://dashboard.stripe.com/payments/${stripe.id}`,
  });
  const shown = {
    standing: "refund_pending",
    failure: null,
    method: { type: "blik" },
    refunds: [{ status: "pending", amount: "29.00" }],
  };
  expect(payment).toMatchObject(shown);
  expect(shop.requests.find(({ type }) => type === "payment.refunded").data).toMatchObject(shown);
  expect((await app.list("/notifications", { payment: payment.id })).map(({ said }) => said)).toEqual([
    "Refund of 29.00 PLN pending",
    "Paid 129.00 PLN",
    "Failed 129.00 PLN, declined: insufficient funds",
    "Failed 129.00 PLN, declined: Your card was declined (insufficient funds)",
  ]);

  await inTurn(app, source, stripeEvent("charge.dispute.created", stripe.dispute("needs_response", 1)));
  const disputed = await storyOf(app, "FV/14");
  expect(disputed.payment).toMatchObject({
    status: "paid",
    standing: "disputed",
    disputes: [{ status: "needs_response" }],
  });
  expect(disputed.texts).toContain("The customer disputed 129.00 PLN: fraudulent.");
  const viewer = await app.addPerson("viewer");
  expect(JSON.stringify(await viewer.api("GET", `/payments/${payment.id}/story`))).not.toContain("card ending");
});

test("what was invalid, rejected, conflicting or not yet processed is in the story, and the search owns up", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource();
  const change = (status, amount, envelope?) =>
    paymenticTransaction("TX-1", status, amount, { externalReferenceId: "A-77" }, envelope);
  const blik = paymenticEvent(BLIK_EVENT, {
    transactionId: "TX-1",
    actionId: "1",
    externalStatus: "BLIK_CODE_EXPIRED",
  });
  await inTurn(app, source, change("PENDING", "60.00", { id: "first" }), blik);
  await app.send({ ...source, secret: "another" }, change("PAID", "60.00"));
  const detail = async () => (await app.api("GET", "/search?q=A-77")).data[0].detail;
  expect(await detail()).toMatch(/^No money is booked, but a request that names it failed verification/);
  await app.send({ ...(await app.addSource()), secret: "another" }, paymenticTransaction("TX-1", "PAID", "61.00"));
  await inTurn(
    app,
    source,
    change("PAID", "sixty"),
    change("PAID", "60.00", { id: "first" }),
    paymenticRefund("TX-1", "R", "DONE", "ten"),
  );
  await app.send(source, change("EXPIRED", "60.00"));

  const { lines, summary } = await storyOf(app, "A-77");
  expect(lines.map(({ kind }) => kind)).toEqual([
    "pending",
    "declined",
    "rejected",
    "invalid",
    "conflict",
    "invalid",
    "unprocessed",
  ]);
  expect(lines[1].text).toBe("Tried by BLIK and declined: The BLIK code had expired.");
  expect(lines.filter(({ unverified }) => unverified)).toEqual([lines[2]]);
  expect(summary).toMatchObject({ tone: "danger", text: expect.stringContaining("it may have been paid") });
  expect(await detail()).not.toContain("No money has arrived");
});

test("an order that was paid twice, or by another try, says so on each of its payments", async () => {
  const app = await startApp({ now: NOW });
  const order = { externalReferenceId: "A-1" };
  const tries = [
    paymenticTransaction("NO", "FAILED", "9.00", order),
    paymenticTransaction("YES", "PAID", "9.00", order),
  ];
  await inTurn(app, await app.addSource(), ...tries);
  expect((await storyOf(app, "NO")).summary.text).toContain("Another payment for this order was paid.");
  expect((await storyOf(app, "YES")).summary.tone).toBe("success");
  await inTurn(app, await app.addSource(), paymenticPaid("9.00", order));
  expect((await storyOf(app, "YES")).summary.text).toContain("The same amount was paid again for this order.");
});

test("the provider is asked for one payment, which is booked once, and its gap is in its story", async () => {
  const app = await startReconciling();
  const source = await app.addPulledSource([transactionAt("LOST", { customerName: "Ann Lee" })]);
  await app.reconcile(source);
  const support = await app.addPerson("support");
  const ask = (externalId, slug = source.slug) =>
    support.call("POST", "/payment-lookups", { source: slug, externalId });
  for (const [id, outcome] of [
    ["LOST", "fetched"],
    ["LOST", "unchanged"],
    ["OTHER", "unknown"],
  ]) {
    app.clock.advance(SECOND_MS);
    expect((await ask(id)).json.outcome).toBe(outcome);
    await app.work();
  }
  expect(await app.balances(source)).toEqual(["PLN 10.00 received"]);
  const { lines, payment } = await storyOf(app, "LOST");
  expect([payment.customer.name, lines.map(({ kind }) => kind)]).toEqual(["Ann Lee", ["paid", "gap", "booked"]]);
  expect((await ask("../ping")).status).toBe(400);
  expect((await ask("LOST", (await app.addSource()).slug)).json.message).toContain("has no API key");
  expect(await app.list("/audit", { action: "payments.ask" })).toHaveLength(3);
});
