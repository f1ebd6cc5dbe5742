import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, later } from "@/lib/kernel/durations";
import { verify } from "@/lib/oversight/verification/run";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { startApp } from "@/testing/app";
import { caseNews, openWork } from "@/testing/cases";
import { GROUNDS, openExceptions } from "@/testing/exceptions";
import { addEndpoint, send } from "@/testing/outbox";

const NOW = new Date("2027-03-01T10:00:00Z");
const inDays = (days) => later(NOW, days * DAY_MS);
const dueIn = (days) => ({ evidence_details: { due_by: inDays(days).getTime() / 1000 } });

async function startDisputing() {
  const app = await startApp({ now: NOW });
  const [source, endpoint] = [await app.addSource("stripe"), await addEndpoint(app)];
  async function say(type, object) {
    app.clock.advance(HOUR_MS);
    await app.deliver(source, stripeEvent(type, object));
  }
  return { app, source, endpoint, say };
}

test("a dispute is due a day before its deadline, ends when answered, and returns when reopened or moved", async () => {
  const { app, endpoint, say } = await startDisputing();
  const payment = stripePayment(250000, "pln", { metadata: { reference: "ZAM-7" } });
  const dispute = (status, days) => payment.dispute(status, 1, 0, { reason: "product_not_received", ...dueIn(days) });
  await say("payment_intent.succeeded", payment.intent());
  await say("charge.dispute.created", dispute("needs_response", 10));
  const [{ id, ...raised }] = await openExceptions(app);
  expect(raised).toMatchObject({
    kind: "dispute",
    amount: "2500.00",
    dueAt: inDays(9).toISOString(),
    severity: "normal",
  });
  expect(raised.cause).toMatch(/ZAM-7 is disputed: product not received\..*2027-03-11 10:00 UTC/);

  await say("charge.dispute.updated", dispute("needs_response", 2));
  expect(await openExceptions(app)).toMatchObject([{ id, dueAt: inDays(1).toISOString(), severity: "urgent" }]);
  await app.api("POST", `/exceptions/${id}/close`, { resolution: "resolved", ...GROUNDS });
  await say("charge.dispute.funds_withdrawn", dispute("needs_response", 2));
  expect(await openWork(app)).toEqual([]);
  await say("charge.dispute.updated", dispute("needs_response", 5));
  expect(await openExceptions(app)).toMatchObject([{ id, dueAt: inDays(4).toISOString() }]);

  await say("charge.dispute.updated", dispute("under_review", 5));
  expect(await app.api("GET", `/exceptions/${id}`)).toMatchObject({ closedBecause: "The dispute was answered." });
  expect((await app.list("/notifications"))[0].state).toBe("applied");
  await say("charge.dispute.closed", dispute("lost", 5));
  await say("charge.dispute.updated", dispute("appeal_needs_response", 20));
  expect(await openExceptions(app)).toMatchObject([{ id, dueAt: inDays(19).toISOString() }]);
  await say("charge.dispute.closed", payment.dispute("won", 2));
  expect(await openWork(app)).toEqual([]);

  const news = ["opened", "updated", "updated", "updated", "closed", "opened", "closed"];
  expect(await caseNews(endpoint)).toEqual(news.map((what) => `dispute.${what}`));
  await send(app);
  const heard = endpoint.requests.filter(({ type }) => type.startsWith("dispute.")).map(({ data }) => data);
  expect(heard.map(({ revision }) => revision)).toEqual([...new Set(heard.map(({ revision }) => revision))].sort());
  expect(await app.list("/disputes", { status: "won" })).toEqual([heard.at(-1)]);
});

test("a dispute is work before its payment is known, and follows it through a merge", async () => {
  const { app, say } = await startDisputing();
  const payment = stripePayment(5000);
  await say("charge.dispute.created", payment.dispute("needs_response", 1, 0, { ...dueIn(6), payment_intent: null }));
  expect(await openWork(app)).toEqual(["dispute 50.00"]);
  await say("payment_intent.succeeded", payment.intent("succeeded", { latest_charge: null }));
  await say("charge.succeeded", payment.charge());
  const [{ id: paymentId }] = await app.list("/payments");
  expect(await app.list("/disputes")).toMatchObject([{ paymentId, paymentExternalId: payment.id }]);
  expect(await openExceptions(app)).toMatchObject([{ kind: "dispute", paymentId }]);

  const faults = async () =>
    (await verify(app.ctx, undefined, { rests: false })).results.flatMap(({ findings }) => findings);
  expect(await faults()).toEqual([]);
  await app.sql`update disputes set status = 'won'`;
  expect(JSON.stringify(await faults())).toMatch(/Its disputes are .*won.*its facts give .*needs_response/);
});

test("a fraud warning ends with a full refund, a dispute or a person's word", async () => {
  const { app, endpoint, say } = await startDisputing();
  const [refunded, disputed, genuine] = [1000, 2000, 3000].map((amount) => stripePayment(amount));
  for (const payment of [refunded, disputed, genuine]) {
    await say("payment_intent.succeeded", payment.intent());
    await say("radar.early_fraud_warning.created", payment.fraudWarning());
  }
  await say("refund.created", refunded.refund("a", 400));
  expect(await openWork(app)).toEqual(["fraud_warning 10.00", "fraud_warning 20.00", "fraud_warning 30.00"]);
  await say("refund.created", refunded.refund("b", 600));
  await say("charge.dispute.created", disputed.dispute("needs_response", 1));
  const [{ id, cause }] = await openExceptions(app, { kind: "fraud_warning" });
  expect(cause).toContain("made with stolen card");
  await app.api("POST", `/exceptions/${id}/close`, { resolution: "dismissed", ...GROUNDS });
  await say("radar.early_fraud_warning.updated", genuine.fraudWarning());
  expect(await openWork(app)).toEqual(["dispute 20.00"]);
  expect(await caseNews(endpoint)).toEqual([...Array(3).fill("fraud_warning.received"), "dispute.opened"]);
});

test("Adyen's steps give the same dispute in either order, and its warnings and refused refunds are work", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource("adyen");
  const deadline = (days) => ({ defensePeriodEndsAt: inDays(days).toISOString() });
  const steps = [
    ["NOTIFICATION_OF_CHARGEBACK", "needs_response", "0.00", deadline(9)],
    ["INFORMATION_SUPPLIED", "under_review", "0.00"],
    ["CHARGEBACK", "under_review", "20.00", deadline(9)],
    ["CHARGEBACK_REVERSED", "under_review", "0.00"],
    ["PREARBITRATION_OPEN", "needs_response", "0.00", deadline(30)],
    ["SECOND_CHARGEBACK", "lost", "20.00"],
  ];
  const eventsOf = (id) => [
    adyenEvent("AUTHORISATION", id, 2000),
    ...steps.map(([code, , , additionalData], hour) => {
      const fields = { originalReference: id, reason: hour === 0 ? "Not as described" : "", additionalData };
      return adyenEvent(code, `D${id}`, 2000, { ...fields, at: later(NOW, hour * HOUR_MS) });
    }),
  ];
  const [paid, ...events] = eventsOf("P1");
  await app.deliver(source, paid);
  for (const [index, [code, status, disputed]] of steps.entries()) {
    await app.deliver(source, events[index]);
    expect(await app.list("/disputes"), code).toMatchObject([{ status, reason: "Not as described" }]);
    expect(await app.list("/payments"), code).toMatchObject([{ disputed }]);
    expect(await openWork(app), code).toEqual(status === "needs_response" ? ["dispute 20.00"] : []);
  }
  for (const event of eventsOf("P2").reverse()) await app.deliver(source, event);
  const [one, other] = (await app.list("/disputes")).map(({ status, reason, respondBy, moved, statusAt }) => [
    ...[status, reason, respondBy, moved, statusAt],
  ]);
  expect(one).toEqual(other);

  await app.deliver(
    source,
    adyenEvent("AUTHORISATION", "P3", 900),
    adyenEvent("NOTIFICATION_OF_FRAUD", "F3", 900, { originalReference: "P3" }),
    adyenEvent("REFUND", "R3", 400, { originalReference: "P3", success: false, reason: "Insufficient balance" }),
  );
  expect(await openWork(app)).toEqual(["fraud_warning 9.00", "refund_failed 4.00"]);
  expect(await app.list("/refunds")).toMatchObject([{ status: "failed", reason: "Insufficient balance" }]);
});

test("a mapping reads how a dispute stands, its deadline and a fraud warning", async () => {
  const app = await startApp({ now: NOW });
  const money = { paymentId: "payment", amount: "amount", unit: "major", currency: "=EUR" };
  const dispute = { ...money, kind: "dispute", types: ["dispute"], id: "=case", status: "=moved", state: "phase" };
  const mappingWith = (states) => ({
    verify: { method: "token", header: "x-token" },
    delivery: { type: "type" },
    rules: [
      { ...money, kind: "payment", types: ["sale"], status: "=paid" },
      { ...dispute, states, reason: "why", respondBy: "until" },
      { kind: "fraud_warning", types: ["alert"], paymentId: "payment", id: "=alert", reason: "why" },
    ],
  });
  const add = (states) => app.addSource("configurable", { settings: { mapping: mappingWith(states) } });
  await expect(add({ contested: "succeeded" })).rejects.toThrow(/states.*needs_response/);
  const source = await add({ contested: "under_review" });
  async function say(type, fields) {
    app.clock.advance(HOUR_MS);
    const body = JSON.stringify({ type, payment: "p", amount: "8", ...fields });
    await app.deliver(source, { headers: { "x-token": source.secret }, body });
  }
  await say("sale");
  await say("alert", { why: "stolen" });
  expect(await openWork(app)).toEqual(["fraud_warning 8.00"]);
  await say("dispute", { phase: "new", why: "duplicate" });
  expect(await app.list("/disputes")).toMatchObject([{ status: "withheld", reason: "duplicate", respondBy: null }]);
  await say("dispute", { phase: "new", until: inDays(5).getTime() / 1000 });
  expect(await openExceptions(app)).toMatchObject([{ kind: "dispute", dueAt: inDays(4).toISOString() }]);
  await say("dispute", { phase: "contested" });
  expect(await openWork(app)).toEqual([]);
});
