import { expect, test } from "vitest";
import { processInbox } from "@/lib/intake/inbox/process";
import { DAY_MS } from "@/lib/kernel/durations";
import { newTransactionId, paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startApp } from "@/testing/app";

const on = (day) => ({ at: new Date(`2026-12-${day}T12:00:00Z`) });
const ledger = async (app) =>
  (
    await app.sql`select concat_ws(' ', to_char(effective_at at time zone 'UTC', 'DD'), debit, credit, amount::float) as line
    from transfers order by effective_at, id`
  ).map(({ line }) => line);
const openKinds = async (app) => (await app.list("/exceptions", { status: "open" })).map(({ kind }) => kind);
const states = async (app) => (await app.list("/notifications")).map(({ state }) => state).reverse();

test("refunds wait for their payment, and then take effect on their own days", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, paymenticRefund("T", "A", "DONE", "4.00", on("02")));
  await app.deliver(source, paymenticRefund("T", "B", "DONE", "1.00", on("03")));
  expect([await states(app), await app.list("/payments"), await openKinds(app)]).toEqual([
    ["waiting", "waiting"],
    [],
    [],
  ]);

  await app.deliver(source, paymenticTransaction("T", "PAID", "10.00", { commission: "0.25" }, on("01")));
  expect(await states(app)).toEqual(["applied", "applied", "applied"]);
  expect(await ledger(app)).toEqual([
    "01 provider_balance collections 10",
    "01 fees provider_balance 0.25",
    "02 collections provider_balance 4",
    "03 collections provider_balance 1",
  ]);
  expect(await app.list(`/sources/${source.slug}/balances`)).toEqual([
    { currency: "PLN", received: "10.00", refunded: "5.00", disputed: "0.00", fees: "0.25" },
  ]);
});

test("a refund whose payment has not come within the retry horizon is raised, and heals when it comes", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, paymenticRefund("T", "A", "DONE", "4.00"));
  app.clock.advance(DAY_MS);
  await app.drainInbox();
  expect([await states(app), await openKinds(app)]).toEqual([["exception"], ["payment_missing"]]);
  await app.deliver(source, paymenticTransaction("T", "PAID", "10.00"));
  expect([await states(app), await openKinds(app)]).toEqual([["applied", "applied"], []]);
  expect(await app.list("/payments")).toMatchObject([{ received: "10.00", refunded: "4.00" }]);
});

test("stale news changes nothing", async () => {
  const app = await startApp();
  const source = await app.addSource();
  for (const status of ["PAID", "PENDING", "PAID"])
    await app.deliver(source, paymenticTransaction("T", status, "10.00"));
  expect(await states(app)).toEqual(["applied", "unchanged", "unchanged"]);
});

test("a charge and a checkout that turn out to be one payment are credited once", async () => {
  const app = await startApp();
  const source = await app.addSource("stripe");
  const p = stripePayment(5000);
  await app.deliver(source, stripeEvent("charge.succeeded", p.charge({ payment_intent: null })));
  await app.deliver(source, stripeEvent("checkout.session.completed", p.session()));
  await app.deliver(source, stripeEvent("payment_intent.succeeded", p.intent()));
  await app.deliver(source, stripeEvent("refund.created", p.refund("a", 1000, "succeeded", { payment_intent: null })));
  expect(await app.list("/payments")).toMatchObject([{ externalId: p.id, received: "50.00", refunded: "10.00" }]);
  expect(await app.list(`/sources/${source.slug}/balances`)).toMatchObject([{ received: "50.00", refunded: "10.00" }]);
});

test("two payments of one Stripe invoice stay two, and both take its number", async () => {
  const app = await startApp();
  const source = await app.addSource("stripe");
  const [first, second] = [stripePayment(1000), stripePayment(2000)];
  await app.deliver(source, stripeEvent("invoice_payment.paid", first.invoicePayment()));
  await app.deliver(source, stripeEvent("invoice.paid", first.invoice({ number: "N-1" })));
  await app.deliver(source, stripeEvent("invoice_payment.paid", second.invoicePayment({ invoice: first.invoiceId })));
  expect(await app.list("/payments")).toMatchObject([
    { received: "20.00", reference: "N-1" },
    { received: "10.00", reference: "N-1" },
  ]);
});

test.each([
  ["conflicting_amounts", paymenticTransaction("T", "PAID", "12.00", {}, on("02")), { received: "12.00" }],
  ["paid_late", paymenticTransaction("T", "EXPIRED", "10.00"), { received: "10.00" }],
  ["over_refunded", paymenticRefund("T", "A", "DONE", "11.00"), { refunded: "11.00" }],
])("surprising money is booked and raised as %s", async (kind, surprise, booked) => {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, paymenticTransaction("T", "PAID", "10.00", {}, on("01")), surprise);
  expect(await openKinds(app)).toEqual([kind]);
  expect(await app.list("/payments")).toMatchObject([{ status: "paid", ...booked }]);
});

test("two workers that race over the same new payments book each once, and leave nothing waiting", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const workers = [app.newContext(), app.newContext()];
  let sending = true;
  const working = workers.map(async (ctx) => {
    while ((await processInbox(ctx)) || sending);
  });
  for (const id of Array.from({ length: 60 }, newTransactionId)) {
    const told = [
      paymenticRefund(id, "A", "DONE", "1.00"),
      paymenticTransaction(id, "PAID", "10.00"),
      paymenticTransaction(id, "PAID", "10.00"),
    ];
    await Promise.all(told.map((notification) => app.send(source, notification)));
  }
  sending = false;
  await Promise.all(working);
  await app.drainInbox();
  expect(new Set(await states(app))).toEqual(new Set(["applied", "unchanged"]));
  expect(await app.list(`/sources/${source.slug}/balances`)).toMatchObject([{ received: "600.00", refunded: "60.00" }]);
});
