import { expect, onTestFinished, test } from "vitest";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startMailServer } from "@/testing/alerts";
import { startApp } from "@/testing/app";
import { GROUNDS, heal, historyOf, openExceptions, raise } from "@/testing/exceptions";
import { addEndpoint, refuse, runOutTheSchedule } from "@/testing/outbox";

/** A Wednesday. */
const now = "2027-03-03T10:00:00Z";

async function addMailServer(app) {
  const mailbox = await startMailServer();
  onTestFinished(mailbox.close);
  await app.api("PUT", "/channels", mailbox.channel);
  return mailbox;
}

const problem = (key, fields = {}) => ({ key, kind: "invalid_data", cause: `It is ${key}.`, ...fields });

test("notes and exceptions by hand follow a payment through a merge, and only an author or admin removes a note", async () => {
  const app = await startApp();
  const [source, support, other] = [
    await app.addSource("stripe"),
    await app.addPerson("support"),
    await app.addPerson("support"),
  ];
  const sale = stripePayment(5000);
  await app.deliver(source, stripeEvent("payment_intent.created", sale.intent("processing", { latest_charge: null })));
  await app.deliver(source, stripeEvent("charge.pending", sale.charge({ payment_intent: null, status: "pending" })));
  const standIn = (await app.list("/payments")).find(({ externalId }) => externalId.startsWith("ch_"));
  const first = await support.api("POST", `/payments/${standIn.id}/notes`, { text: "<b>She rang</b>" });
  await app.deliver(source, stripeEvent("charge.succeeded", sale.charge()));
  const [payment, ...others] = await app.list("/payments");
  expect([payment.id === standIn.id, others]).toEqual([false, []]);

  await other.api("POST", `/payments/${standIn.id}/notes`, { text: "From a stale page" });
  const notes = () => app.list(`/payments/${payment.id}/notes`);
  expect((await notes()).map(({ text, by }) => [text, by.id])).toEqual([
    ["From a stale page", other.id],
    ["<b>She rang</b>", support.id],
  ]);
  expect((await other.call("DELETE", `/notes/${first.id}`)).status).toBe(403);
  await support.api("DELETE", `/notes/${first.id}`);
  await app.api("DELETE", `/notes/${(await notes())[0].id}`);
  expect(await notes()).toEqual([]);

  const asked = { paymentId: standIn.id, cause: "She says it was not her", ownerId: other.id, amount: "12.50" };
  const opened = await support.api("POST", "/exceptions", asked);
  expect(opened).toMatchObject({ kind: "by_hand", paymentId: payment.id, amount: "12.50", owner: { id: other.id } });
  expect(await historyOf(app, opened.id)).toMatchObject([{ type: "raised", by: { id: support.id } }]);
  await other.api("POST", `/exceptions/${opened.id}/close`, { resolution: "resolved", ...GROUNDS });
});

test("a stand-in gets new work and alerts for the days away, and old work stays", async () => {
  const app = await startApp({ now });
  const [ann, bob, eve] = [
    await app.addPerson("support"),
    await app.addPerson("support"),
    await app.addPerson("support"),
  ];
  const [mailbox, viewer, finance] = [
    await addMailServer(app),
    await app.addPerson("viewer"),
    await app.addPerson("finance"),
  ];
  const away = (person, standIn, fields = {}) =>
    person.call("PUT", `/people/${person.id}/absence`, {
      firstDay: "2027-03-04",
      lastDay: "2027-03-08",
      standInId: standIn.id,
      ...fields,
    });
  const ownerOf = async (key) => (await openExceptions(app)).find(({ cause }) => cause.includes(key)).owner.id;
  const raiseFor = (key) => raise(app, problem(key, { ownerId: ann.id })).then(() => ownerOf(key));

  const refusals = [away(ann, ann), away(ann, viewer), away(finance, bob), away(ann, bob, { lastDay: "2027-03-01" })];
  expect((await Promise.all(refusals)).map(({ status }) => status)).toEqual([422, 422, 422, 400]);
  expect((await bob.call("DELETE", `/people/${ann.id}/absence`)).status).toBe(403);
  await away(ann, bob);
  expect((await away(ann, eve, { was: { standInId: null } })).status).toBe(409);
  expect(await raiseFor("early")).toBe(ann.id);
  await app.work();
  expect(mailbox.take().map(({ to }) => to)).toEqual([ann.email]);

  app.clock.advance(2 * DAY_MS + HOUR_MS);
  await app.work();
  const overdue = mailbox.take().filter(({ text }) => text.includes("Overdue"));
  expect(overdue.map(({ to }) => to)).toEqual(["admin@example.com", bob.email]);
  expect([await raiseFor("during"), await ownerOf("early")]).toEqual([bob.id, ann.id]);

  await raise(app, problem("given"));
  const { id } = (await openExceptions(app)).find(({ cause }) => cause.includes("given"));
  const assign = (giver) => giver.api("POST", `/exceptions/${id}/assign`, { ownerId: ann.id });
  expect([(await assign(app)).owner.id, (await assign(bob)).owner.id]).toEqual([bob.id, ann.id]);

  await away(bob, ann);
  expect(await raiseFor("circle")).toBe(app.adminId);
  await app.api("POST", `/people/${bob.id}/remove`, { successorId: eve.id });
  expect(await raiseFor("removed")).toBe(eve.id);
  app.clock.set("2027-03-09T00:00:00Z");
  expect(await raiseFor("back")).toBe(ann.id);
});

test("exceptions reach only the endpoints that choose them, in order, and one that is down does not feed itself", async () => {
  const app = await startApp({ now });
  const types = ["exception.opened", "exception.updated", "exception.closed"];
  const [pager, shop, support] = [
    await addEndpoint(app, undefined, { types }),
    await addEndpoint(app),
    await app.addPerson("support"),
  ];
  const trial = await app.addSource("paymentic", { mode: "test" });
  await raise(app, problem("one"), problem("in test", { sourceId: trial.id }));
  const { id } = (await openExceptions(app)).find(({ mode }) => mode !== "test");
  await app.api("POST", `/exceptions/${id}/assign`, { ownerId: support.id });
  await app.api("POST", `/exceptions/${id}/comments`, { text: "Looking" });
  await heal(app, "one");
  await app.work();
  await app.work();
  expect(pager.requests.map(({ type, data }) => [type, data.id, data.revision])).toEqual([
    ["exception.opened", id, 1],
    ["exception.updated", id, 2],
    ["exception.closed", id, 4],
  ]);
  const titles = pager.requests.map(({ data }) => data.title).reverse();
  expect((await pager.messages({})).map(({ about }) => about)).toEqual(titles);
  expect(pager.requests[2].data).toMatchObject({ owner: { id: support.id }, url: `${app.url}/exceptions/${id}` });
  expect([pager.requests[2].data.key, shop.requests]).toEqual([undefined, []]);

  pager.answer = refuse;
  await raise(app, problem("two"));
  await app.work();
  await runOutTheSchedule(app);
  await app.work();
  expect(await openExceptions(app, { kind: "message_undelivered" })).toHaveLength(1);
  const told = await app.sql`select from messages where body like '%message_undelivered%'`;
  expect(told).toHaveLength(0);
});

test("the digest goes once each Monday morning to those who want it, even if the worker comes late", async () => {
  const app = await startApp({ now });
  await app.api("PATCH", "/company", { timeZone: "Europe/Warsaw" });
  const [source, viewer, support] = [
    await app.addSource(),
    await app.addPerson("viewer"),
    await app.addPerson("support"),
  ];
  const trial = await app.addSource("paymentic", { mode: "test" });
  await app.deliver(source, paymenticTransaction("A", "PAID", "100.00"), paymenticRefund("A", "R", "DONE", "30.00"));
  await app.deliver(trial, paymenticTransaction("B", "PAID", "7.00"));
  await raise(app, problem("one", { ownerId: support.id, amount: 5_000_000n, currency: "PLN" }), problem("two"));
  await heal(app, "two");
  await viewer.api("PUT", "/me/digest", { wanted: true });
  const mailbox = await addMailServer(app);
  async function digestsAt(time) {
    app.clock.set(time);
    await app.work();
    await app.work();
    return mailbox.take().filter(({ text }) => text.includes("What came in"));
  }

  expect(await digestsAt("2027-03-08T05:59:00Z")).toEqual([]);
  const [{ to, subject, text }, ...more] = await digestsAt("2027-03-08T06:00:00Z");
  expect([to, subject, more]).toEqual([viewer.email, expect.stringContaining("2027-03-01 to 2027-03-07"), []]);
  expect(text).toContain(
    "Payments: 1 paid, 0 unsuccessful. Refunds: 1. Disputes: 0.\nPLN: 100.00 received, 30.00 refunded",
  );
  expect(text).toContain("Invalid data: 2, 1 still open.");
  expect(text).toContain(`${support.email}: Invalid data (1). Overdue: 1. At risk: 5.00 PLN.`);
  expect(await digestsAt("2027-03-09T06:00:00Z")).toEqual([]);
  expect(await digestsAt("2027-03-17T06:00:00Z")).toHaveLength(1);
  await viewer.api("PUT", "/me/digest", { wanted: false });
  expect(await digestsAt("2027-03-22T06:00:00Z")).toEqual([]);
});
