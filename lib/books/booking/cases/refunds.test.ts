import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { startApp } from "@/testing/app";
import { caseNews, openWork } from "@/testing/cases";
import { openExceptions } from "@/testing/exceptions";
import { addEndpoint } from "@/testing/outbox";
import { raiseOverdueRefunds } from "./review-again";

const NOW = "2027-03-01T10:00:00Z";

test("a refund that failed is work until the customer has their money", async () => {
  const app = await startApp({ now: NOW });
  const [source, endpoint, payment] = [await app.addSource("stripe"), await addEndpoint(app), stripePayment(50000)];
  const madeAt = {};
  async function refund(name, amount, status, fields) {
    app.clock.advance(HOUR_MS);
    madeAt[name] ??= app.clock.now().getTime() / 1000;
    const object = payment.refund(name, amount, status, { created: madeAt[name], ...fields });
    await app.deliver(source, stripeEvent("refund.updated", object));
  }
  await app.deliver(source, stripeEvent("payment_intent.succeeded", payment.intent()));
  await refund("a", 12900, "succeeded");
  await refund("other", 12900, "succeeded");
  await refund("a", 12900, "failed", { failure_reason: "lost_or_stolen_card" });
  expect(await openExceptions(app)).toMatchObject([
    { kind: "refund_failed", amount: "129.00", cause: expect.stringContaining("lost or stolen card") },
  ]);
  await refund("b", 12900, "pending");
  await refund("b", 12900, "failed");
  expect(await openWork(app)).toEqual(["refund_failed 129.00"]);
  await refund("c", 10000, "succeeded");
  await refund("d", 2900, "pending");
  expect(await openWork(app)).toEqual(["refund_failed 29.00"]);
  await refund("d", 2900, "succeeded", { destination_details: { type: "card", card: { reference: "7424010" } } });
  await refund("e", 100, "canceled");
  expect(await openWork(app)).toEqual([]);
  expect(await caseNews(endpoint)).toEqual(["refund.failed", "refund.failed"]);

  const statuses = async (query) => (await app.list("/refunds", query)).map(({ status }) => status);
  expect(await statuses({ limit: 2 })).toEqual(["canceled", "succeeded", "succeeded", "failed", "succeeded", "failed"]);
  expect(await statuses({ status: "failed", q: "129" })).toHaveLength(2);
  expect(await statuses({ q: payment.id, from: new Date(madeAt.d * 1000).toISOString() })).toHaveLength(2);
  expect(await statuses({ mode: "test" })).toEqual([]);
  expect(await app.list("/refunds", { q: "74240" })).toMatchObject([{ amount: "29.00", bankReference: "7424010" }]);
  expect((await app.call("GET", "/refunds?cursor=x")).status).toBe(400);
  const exported = await fetch(`${app.url}/api/v1/exports/refunds?status=failed`, {
    headers: { authorization: `Bearer ${app.key}` },
  });
  expect((await exported.text()).match(/re_[ab]/g)).toHaveLength(2);
});

test("a running total shows as one refund until its own is reported", async () => {
  const app = await startApp({ now: NOW });
  const [source, payment] = [await app.addSource("stripe"), stripePayment(5000)];
  await app.deliver(source, stripeEvent("charge.refunded", payment.charge({ amount_refunded: 2000 })));
  expect(await app.list("/refunds")).toMatchObject([{ externalId: "", status: "succeeded", amount: "20.00" }]);
  await app.deliver(source, stripeEvent("refund.created", payment.refund("a", 2000, "pending")));
  expect(await app.list("/refunds")).toMatchObject([{ externalId: expect.stringMatching(/^re_a/), status: "pending" }]);
});

test("a refund that is pending for ten days is raised once, and ends with its outcome", async () => {
  const app = await startApp({ now: NOW });
  const [source, endpoint] = [await app.addSource("paymentic"), await addEndpoint(app)];
  const say = (id, status) => paymenticRefund("T1", id, status, "10.00");
  await app.deliver(source, paymenticTransaction("T1", "PAID", "50.00"), say("A", "PENDING"), say("B", "CREATED"));
  app.clock.advance(9 * DAY_MS);
  await raiseOverdueRefunds(app.ctx);
  expect(await openWork(app)).toEqual([]);
  app.clock.advance(DAY_MS);
  await Promise.all([raiseOverdueRefunds(app.ctx), raiseOverdueRefunds(app.newContext())]);
  await app.deliver(source, say("B", "ACCEPTED"));
  expect(await openWork(app)).toEqual(["refund_overdue 10.00", "refund_overdue 10.00"]);
  await app.deliver(source, say("A", "DONE"), say("B", "REJECTED"));
  expect(await openWork(app)).toEqual(["refund_failed 10.00"]);
  expect(await caseNews(endpoint)).toEqual(["refund.overdue", "refund.overdue", "refund.failed"]);
});
