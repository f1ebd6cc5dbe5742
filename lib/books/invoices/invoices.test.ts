import fc from "fast-check";
import { expect, test } from "vitest";
import { bookBatch } from "@/lib/intake/inbox/book-batch";
import { claimBatch } from "@/lib/intake/inbox/claim";
import { finishBatch } from "@/lib/intake/inbox/finish";
import { transaction } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import {
  newRefundId,
  newTransactionId,
  paymenticPaid,
  paymenticRefund,
  paymenticTransaction,
} from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { addInvoice, openExceptions, postedAs } from "@/testing/exceptions";

const paid = (amount, reference, fields = {}, id = newTransactionId()) =>
  paymenticTransaction(id, "PAID", amount, { externalReferenceId: reference, ...fields });
const read = (app, { id }) => app.api("GET", `/invoices/${id}`);

test("an invoice ends the same in whatever order it, its payments and a refund come", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const orders = fc.sample(fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }), { numRuns: 10, seed: 1 });
  for (const [run, order] of orders.entries()) {
    const [reference, first] = [`FV/${run}/`, newTransactionId()];
    const steps = [
      () => addInvoice(app, reference, "100.00"),
      () => app.deliver(source, paid("80.00", reference, {}, first)),
      () => app.deliver(source, paid("40.00", reference)),
      () => app.deliver(source, paymenticRefund(first, newRefundId(), "DONE", "20.00")),
    ];
    for (const index of order) await steps[index]();
    expect(await app.list("/invoices", { q: reference }), `${order}`).toMatchObject([
      { status: "paid", paid: "100.00" },
    ]);
  }
  expect(await openExceptions(app)).toEqual([]);
  const [{ net }] =
    await app.sql`select sum(case when reversal then -amount else amount end)::int as net from transfers where kind = 'invoice_allocation'`;
  expect(net).toBe(1000);
});

test("an invoice made while its payment's batch is uncommitted is still paid", async () => {
  const app = await startApp();
  await app.send(await app.addSource(), paid("25.00", "FV/1"));
  const leaseId = crypto.randomUUID();
  const batch = await claimBatch(app.ctx, leaseId);
  let registering;
  await transaction(app.ctx, async (tx) => {
    const decided = await bookBatch(tx, batch);
    registering = addInvoice(app, "FV/1", "25.00");
    await expect
      .poll(() => app.sql`select from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`)
      .toHaveLength(1);
    await finishBatch(tx, leaseId, decided);
  });
  expect(await registering).toMatchObject({ status: "paid" });
});

test("matching that a crash interrupted is finished by the worker", async () => {
  const app = await startApp();
  await app.deliver(await app.addSource(), paid("25.00", "FV/1"));
  const invoice = await addInvoice(app, "other", "25.00");
  await app.sql`update invoices set reference = 'FV/1', matching = true`;
  await app.work();
  expect(await read(app, invoice)).toMatchObject({ status: "paid" });
});

test("invoice.paid goes out once, though a refund reopens the invoice and it is paid again", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.api("POST", "/endpoints", { url: `${app.url}/unused`, mode: "live" });
  const invoice = await addInvoice(app, "FV/1", "50.00");
  const first = newTransactionId();
  await app.deliver(source, paid("50.00", "FV/1", {}, first));
  await app.deliver(source, paymenticRefund(first, newRefundId(), "DONE", "20.00"));
  expect(await read(app, invoice)).toMatchObject({ status: "partly_paid", outstanding: "20.00" });
  await app.deliver(source, paid("20.00", "FV/1"), paid("1.00", "FV/1"));
  expect(await openExceptions(app)).toMatchObject([{ kind: "invoice_overpaid", amount: "1.00", source: source.slug }]);
  expect((await app.list("/messages")).filter(({ type }) => type === "invoice.paid")).toHaveLength(1);
});

test("another currency is booked and raised, and registering the invoice afresh mends it", async () => {
  const app = await startApp();
  const wrong = await addInvoice(app, "FV/1", "25.00");
  await app.deliver(await app.addSource(), paid("25.00", "FV/1", { currency: "EUR" }));
  expect(await read(app, wrong)).toMatchObject({ status: "open", paid: "0.00" });
  expect(await postedAs(app, "payment")).toHaveLength(1);
  expect(await openExceptions(app)).toMatchObject([{ kind: "invoice_currency", amount: "25.00", currency: "EUR" }]);
  await app.api("POST", `/invoices/${wrong.id}/cancel`, { reason: "Wrong currency" });
  const right = await addInvoice(app, "FV/1", "25.00", { currency: "EUR" });
  expect(right.status).toBe("paid");
  expect(await openExceptions(app)).toEqual([]);
  expect((await app.call("POST", `/invoices/${right.id}/cancel`, { reason: "No" })).status).toBe(409);
});

test("a shortfall is raised at the due date and not before, and closes itself when paid or given more time", async () => {
  const app = await startApp({ now: "2027-03-01T10:00:00Z" });
  const source = await app.addSource();
  const dueAt = "2027-03-02T10:00:00Z";
  const [, unpaid] = [
    await addInvoice(app, "part", "100.00", { dueAt }),
    await addInvoice(app, "none", "7.00", { dueAt }),
    await addInvoice(app, "all", "5.00", { dueAt }),
  ];
  await app.deliver(source, paid("60.00", "part"), paid("5.00", "all"), paymenticPaid());
  const shortfalls = async () => (
    await app.work(),
    (await openExceptions(app, { kind: "invoice_short" })).map(({ amount }) => amount).sort()
  );
  expect(await shortfalls()).toEqual([]);
  app.clock.advance(DAY_MS);
  expect(await shortfalls()).toEqual(["40.00", "7.00"]);
  expect(await app.list("/invoices", { status: "overdue" })).toHaveLength(2);
  await app.deliver(source, paid("40.00", "part"));
  await app.api("PATCH", `/invoices/${unpaid.id}`, { dueAt: "2027-03-03T10:00:00Z" });
  expect(await shortfalls()).toEqual([]);
  app.clock.advance(DAY_MS);
  expect(await shortfalls()).toEqual(["7.00"]);
});

test("registering is safe to repeat, and bad terms are refused with their cause", async () => {
  const app = await startApp();
  const own = await app.addPerson("app");
  const made = await Promise.all([1, 2, 3].map(() => addInvoice(own, "FV/1", "10.00")));
  expect(new Set(made.map(({ id }) => id)).size).toBe(1);
  expect((await addInvoice(own, "FV/1", "10.00", { mode: "test" })).id).not.toBe(made[0].id);
  for (const [fields, status, field] of [
    [{ amount: "11.00" }, 409, "reference"],
    [{ amount: "10.005" }, 400, "amount"],
    [{ amount: "0" }, 400, "amount"],
    [{ amount: 10 }, 400, "amount"],
    [{ currency: "ZZZ" }, 400, "currency"],
    [{ reference: " " }, 400, "reference"],
  ]) {
    const reply = await own.call("POST", "/invoices", {
      reference: "FV/1",
      amount: "10.00",
      currency: "PLN",
      mode: "live",
      ...fields,
    });
    expect([reply.status, reply.json.message.split(":")[0]]).toEqual([status, field]);
  }
});

test("unpaid test and live invoices are never summed together", async () => {
  const app = await startApp();
  for (const mode of ["live", "test"]) await addInvoice(app, "FV/1", "10.00", { mode, dueAt: "2020-01-01T00:00:00Z" });
  await app.work();
  const groups = await app.list("/exception-groups", { kind: "invoice_short" });
  expect(groups.map(({ mode, amounts }) => `${mode} ${amounts[0].amount}`).sort()).toEqual([
    "live 10.00",
    "test 10.00",
  ]);
});

test("a shortfall of an app's invoice goes to finance, not to whoever made the key", async () => {
  const app = await startApp();
  const [shop, finance] = [await app.addPerson("app"), await app.addPerson("finance")];
  await addInvoice(shop, "FV/9", "10.00", { dueAt: "2020-01-01T00:00:00Z" });
  await app.work();
  expect(await openExceptions(app, { kind: "invoice_short" })).toMatchObject([{ owner: { id: finance.id } }]);
});
