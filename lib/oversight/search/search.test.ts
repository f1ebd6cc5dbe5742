import { expect, test } from "vitest";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/oversight/samples/paymentic";
import { stripeEvent } from "@/lib/oversight/samples/stripe";
import { stripePayment } from "@/lib/oversight/samples/stripe-objects";
import { startApp } from "@/testing/app";
import { serve } from "@/testing/loopback";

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
  for (const q of ["1234.50 EUR", "%%%", "ORDER_7", "\u0000"]) expect((await search(q)).data).toEqual([]);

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
  expect((await (await app.addPerson("viewer")).api("GET", "/search?q=FV/1001")).data).toEqual([]);
});
