import { expect, test } from "vitest";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startApp } from "@/testing/app";
import { serve } from "@/testing/loopback";
import { startReconciling, transactionAt } from "@/testing/reconciliation";

async function setUp() {
  const app = await startApp();
  return { app, search: (q) => app.api("GET", `/search?${new URLSearchParams({ q })}`) };
}

test("any of a payment's ids, its reference, its customer's email or its amount lands on its page", async () => {
  const { app, search } = await setUp();
  const stripe = stripePayment(123_450, "usd", { metadata: { reference: "ORDER-7" } });
  const [charge, refund] = [stripe.charge({ receipt_email: "ola@example.com" }), stripe.refund("a", 1000)];
  await app.deliver(
    await app.addSource("stripe"),
    stripeEvent("payment_intent.succeeded", stripe.intent("succeeded", { receipt_email: "ola@example.com" })),
    stripeEvent("charge.succeeded", charge),
    stripeEvent("refund.created", refund),
  );
  await app.api("POST", "/invoices", { reference: "ORDER-7", amount: "1234.50", currency: "USD", mode: "live" });
  const [payment] = await app.list("/payments");
  const [transfer] = await app.sql`select id from transfers`;
  const texts = [payment.id, stripe.id, charge.id, refund.id, transfer.id, ` "${stripe.id}", `, "order-7"];
  for (const q of [...texts, "Ola@Example.com", "1234.5", "$1,234.50", "1.234,50 USD"])
    expect([q, (await search(q)).landing]).toEqual([q, `/payments/${payment.id}`]);
  expect((await search("ORDER-7")).data.map(({ kind }) => kind)).toEqual(["payment", "invoice"]);
  for (const q of ["1234.50 EUR", "%%%", "ORDER_8", "\u0000"]) expect((await search(q)).data).toEqual([]);

  const [notification] = await app.list("/notifications");
  expect((await search(notification.externalId)).landing).toBe(`/inbox/${notification.id}`);
});

test("a hit says whether the money arrived, was booked and was passed on", async () => {
  const { app, search } = await setUp();
  let status = 500;
  const url = await serve((_, response) => response.writeHead(status).end());
  await app.api("POST", "/endpoints", { url, mode: "live", ack: "any_2xx" });
  await app.deliver(await app.addSource(), paymenticPaid("10.00", { externalReferenceId: "ORDER-1" }));
  await app.work();
  expect((await search("ORDER-1")).data[0].detail).toMatch(/^Arrived and booked\. Waiting to be passed on\./);
  status = 200;
  app.clock.advance(MINUTE_MS);
  await app.work();
  expect((await search("ORDER-1")).data[0].detail).toMatch(/^Arrived and booked\. Passed on\./);
  const [message] = await app.list("/messages");
  expect((await search(message.id)).data).toMatchObject([{ kind: "message", status: "delivered" }]);
});

test("a whole match comes first however many newer records begin with it, and only it is a landing", async () => {
  const { app, search } = await setUp();
  const source = await app.addSource();
  const paid = (externalReferenceId) => paymenticPaid("10.00", { externalReferenceId });
  await app.deliver(source, paid("ORDER-1"));
  await app.deliver(source, ...Array.from({ length: 20 }, (_, index) => paid(`ORDER-1${index}`)));
  const { data, more, landing } = await search("ORDER-1");
  expect([data[0].title, data[1].exact, more, landing]).toEqual(["ORDER-1", false, true, data[0].page]);
  for (const q of ["ORDER-", "10"]) expect(await search(q)).toMatchObject({ more: true, landing: null });
});

test("a wallet is found by its reference", async () => {
  const { app, search } = await setUp();
  const { id } = await app.api("POST", "/wallets", { reference: "customer-42", currency: "USD", mode: "live" });
  expect(await search("customer-42")).toMatchObject({ landing: `/wallets/${id}`, data: [{ amount: "0.00" }] });
});

test("a payment that only the provider knows of lands on its gap", async () => {
  const { app, search } = await setUp();
  const { slug } = await app.addSource();
  const form = new FormData();
  for (const entry of Object.entries({ source: slug, from: "2026-03-01T00:00:00Z", to: "2026-03-02T00:00:00Z" }))
    form.set(...entry);
  form.set("file", new File(["id,amount,currency,status,date\nLOST-1,9.00,PLN,paid,2026-03-01T12:00:00Z\n"], "a.csv"));
  const { id } = await app.api("POST", "/reconciliations", form);
  await app.work();
  const [gap] = await app.list(`/reconciliations/${id}/gaps`);
  expect((await search("LOST-1")).landing).toBe(`/gaps/${gap.id}`);
  expect((await search(id)).landing).toBe(`/reconciliations/${id}`);
});

test("a payment that was unreadable or rejected is found by what its body names, except by a viewer", async () => {
  const { app, search } = await setUp();
  const source = await app.addSource();
  await app.deliver(source, paymenticPaid("ten", { externalReferenceId: "FV/1001" }));
  await app.send({ ...source, secret: "another" }, paymenticPaid("10.00", { externalReferenceId: "FV/1002" }));
  await app.api("POST", "/invoices", { reference: "FV/1002", amount: "10.00", currency: "PLN", mode: "live" });
  expect((await search("fv/1001")).data).toMatchObject([{ kind: "notification", status: "exception" }]);
  expect(await search("FV/1002")).toMatchObject({ landing: null, data: [{ kind: "invoice" }, { kind: "rejection" }] });
  expect((await search("V/1001")).data).toEqual([]);
  await app.work();
  expect((await search("#1001")).data).toMatchObject([{ kind: "notification", status: "exception" }]);
  expect((await (await app.addPerson("viewer")).api("GET", "/search?q=FV/1001")).data).toEqual([]);
});

test("a payment is found by what its customer says, at once and once it is indexed, and the list agrees", async () => {
  const { app, search } = await setUp();
  const stripe = stripePayment(4200, "pln", { metadata: { reference: "ZAM-17001/B", plan: "Team yearly" } });
  const billing_details = { name: "Łucja Maria Żółć-Nowak", email: "lucja.z@example.com" };
  const source = await app.addSource("stripe");
  await app.deliver(source, stripeEvent("charge.succeeded", stripe.charge({ billing_details, customer: "cus_Ab12" })));
  await app.deliver(await app.addSource(), paymenticPaid("7.00", { externalReferenceId: "OTHER-5" }));
  const [{ id }] = await app.list("/payments", { source: source.slug });
  const ids = (rows) => rows.map((row) => row.id);
  const open = ["#17001", "zam 17001", "700", "am-170", "42,00 zł"];
  const personal = ["lucja", "ZOLC", "Nowak Łucja", "Łucja Nowak", "Lucja.Z@", "cus_ab12", "•••• 4242", "yearly"];
  for (const q of [...open, ...personal]) expect([q, ids((await search(q)).data)]).toEqual([q, [id]]);

  await app.work();
  expect(await app.sql`select from search_queue`).toHaveLength(0);
  const viewer = await app.addPerson("viewer");
  for (const q of [...open, ...personal]) {
    expect([q, ids((await search(q)).data), ids(await app.list("/payments", { q }))]).toEqual([q, [id], [id]]);
    const seen = await viewer.api("GET", `/search?${new URLSearchParams({ q })}`);
    const listed = await viewer.list("/payments", { q });
    expect([q, ids(seen.data), ids(listed)]).toEqual([q, ...Array(2).fill(open.includes(q) ? [id] : [])]);
    expect(JSON.stringify([seen, listed])).not.toMatch(/Nowak|example\.com|4242"|ending 4242|yearly|cus_/);
  }
});

test("a whole reference ranks above a part of one, a card's digits and an amount, and a wallet keeps a place", async () => {
  const { app, search } = await setUp();
  const [shop, cards] = [await app.addSource(), await app.addSource("stripe")];
  for (const [amount, externalReferenceId] of [
    ["1.00", "#4242"],
    ["1.00", "WEB-4242"],
    ["4242.00", "A"],
    ["1.00", "94242"],
  ])
    await app.deliver(shop, paymenticPaid(amount, { externalReferenceId }));
  const byCard = (reference, name) =>
    stripePayment(100, "usd", { metadata: { reference } }).charge({ billing_details: { name } });
  await app.deliver(cards, stripeEvent("charge.succeeded", byCard("CARD", "Ann")));
  await app.work();
  expect((await search("4242")).data.map(({ title }) => title)).toEqual(["#4242", "WEB-4242", "CARD", "A", "94242"]);

  await app.deliver(
    cards,
    ...Array.from({ length: 12 }, () => stripeEvent("charge.succeeded", byCard("X", "Northwind"))),
  );
  const wallet = await app.api("POST", "/wallets", { reference: "Northwind Traders", currency: "USD", mode: "live" });
  await app.work();
  expect((await search("northwind")).data.map(({ id }) => id)).toContain(wallet.id);
});

test("a gap is found by its customer, its order and its amount, until it is mended", async () => {
  const app = await startReconciling();
  const said = {
    customerEmail: "ann@example.com",
    customerName: "Ann Lee",
    externalReferenceId: "ZAM-7001",
    amount: "19.99",
  };
  const { gaps } = await app.reconcile(await app.addPulledSource([transactionAt("LOST", said)]));
  const kinds = async (q) =>
    (await app.api("GET", `/search?${new URLSearchParams({ q })}`)).data.map(({ kind }) => kind);
  for (const q of ["ann@example.com", "lee", "7001", "19,99"]) expect([q, await kinds(q)]).toEqual([q, ["gap"]]);
  await app.apply(...gaps);
  await app.work();
  expect(await kinds("lee")).toEqual(["payment"]);
});
