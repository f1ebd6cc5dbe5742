import { inspect } from "node:util";
import { expect, test } from "vitest";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { mollieCall, molliePayment } from "@/lib/providers/mollie/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { startApp } from "@/testing/app";
import { GROUNDS, openExceptions } from "@/testing/exceptions";
import { connectSource } from "@/testing/fake-account";
import { serve } from "@/testing/loopback";
import { acknowledge, addEndpoint, refuse } from "@/testing/outbox";
import { NOON, startReconciling } from "@/testing/reconciliation";
import { stripeApi } from "@/tools/fake-providers/stripe-api";

const EMAIL = "ann@example.com";

/** Ann pays at two providers, once without her address. Bob shares her id at Stripe, as a shop's guests may. */
async function setUp() {
  const app = await startApp();
  const [stripe, adyen] = [await app.addSource("stripe"), await app.addSource("adyen")];
  const endpoints = [await addEndpoint(app, acknowledge), await addEndpoint(app, refuse)];
  const charge = (reference, email, metadata = {}, customer = "cus_shared") => {
    const payment = stripePayment(1000, "eur", { metadata: { reference, ...metadata } });
    const billing_details = { name: email === "bob@example.com" ? "Bob Roy" : "Ann Kowal", email };
    return { ...payment, event: stripeEvent("charge.succeeded", payment.charge({ billing_details, customer })) };
  };
  await app.api("POST", "/invoices", { reference: "A-1", amount: "10.00", currency: "EUR", mode: "live" });
  await app.api("POST", "/wallets", { reference: "w-1", currency: "EUR", mode: "live" });
  const charges = [charge("A-1", EMAIL), charge("A-2", null, { wallet: "w-1" }), charge("B-1", "bob@example.com")];
  const refund = stripeEvent("refund.created", charges[0].refund("a", 300));
  await app.deliver(stripe, ...charges.map(({ event }) => event), refund);
  const additionalData = {
    shopperEmail: "Ann@Example.com",
    shopperReference: "ann-7",
    cardSummary: "1111",
    "metadata.street": "Elm",
  };
  await app.deliver(adyen, adyenEvent("AUTHORISATION", "PSP1", 500, { merchantReference: "A-3", additionalData }));
  await app.work();
  const paymentOf = async (reference) => (await app.list("/payments", { reference }))[0];
  return { app, stripe, endpoints, charges, paymentOf };
}

const ANN = /kowal|ann@ex|annexample|ann-7|cus_?ann|"elm\\*"|"1111\\*"/i;

/** Uploaded files are kept. */
async function tablesNamingAnn({ sql }) {
  const naming = [];
  const spelled = (value) =>
    Buffer.isBuffer(value) ? value.toString() : inspect(value, { depth: null }).replaceAll("'", '"');
  for (const { tablename } of await sql`select tablename from pg_tables where schemaname = current_schema()`) {
    const values = (await sql`select * from ${sql(tablename)}`).flatMap(Object.values);
    if (tablename !== "file_chunks" && values.some((value) => ANN.test(spelled(value)))) naming.push(tablename);
  }
  return naming.sort();
}

test("a customer has their payments, refunds, invoices and wallets at every provider, and nobody else's", async () => {
  const { app, paymentOf } = await setUp();
  const atAdyen = await paymentOf("A-3");
  expect(atAdyen).toMatchObject({
    customer: { email: EMAIL, externalId: "ann-7" },
    metadata: { street: "Elm" },
    method: { type: "card", brand: "visa", last4: "1111" },
  });
  expect((await app.api("GET", `/payments/${atAdyen.id}`)).providerUrl).toMatch(
    /^https:\/\/ca-live\.adyen\.com\/.*PSP1/,
  );
  const customer = await app.api("GET", `/payments/${atAdyen.id}/customer`);
  expect(customer.payments.map(({ reference }) => reference).sort()).toEqual(["A-1", "A-2", "A-3"]);
  expect(customer).toMatchObject({
    name: "Ann Kowal",
    totals: [{ currency: "EUR", received: "25.00", refunded: "3.00" }],
    refunds: [{ amount: "3.00" }],
    invoices: [{ reference: "A-1" }],
    wallets: [{ reference: "w-1", available: "10.00" }],
  });
  expect(customer.providerIds.map(({ providerUrl }) => providerUrl)).toContain(
    "https://dashboard.stripe.com/customers/cus_shared",
  );
  expect((await app.api("GET", `/search?q=${EMAIL}`)).data[0]).toMatchObject({ kind: "customer", title: "Ann Kowal" });

  const [viewer, own] = [await app.addPerson("viewer"), await app.addPerson("app")];
  expect(await own.list("/payments", { reference: "A-3" })).toEqual([atAdyen]);
  expect(await own.list("/payments", { reference: "A-" })).toEqual([]);
  const [invoice] = customer.invoices;
  const seen = [
    await viewer.list("/payments"),
    await viewer.api("GET", `/payments/${atAdyen.id}`),
    await viewer.api("GET", `/invoices/${invoice.id}`),
    await viewer.api("GET", `/payments/${atAdyen.id}/story`),
  ];
  for (const path of ["/search", "/payments", "/notifications"])
    expect((await viewer.api("GET", `${path}?q=${EMAIL}`)).data).toEqual([]);
  expect(JSON.stringify(seen)).not.toMatch(/example\.com|Kowal|cus_shared|ann-7|"1111"|Elm/);
});

test("an erasure leaves nothing of a customer in any table, and later news does not bring them back", async () => {
  const { app, stripe, endpoints, charges, paymentOf } = await setUp();
  await app.api("POST", `/payments/${(await paymentOf("A-1")).id}/notes`, { text: "Ms Kowal rang." });
  expect(await tablesNamingAnn(app)).toEqual([
    "messages",
    "notifications",
    "payment_notes",
    "payments",
    "receipts",
    "search_terms",
  ]);

  const { id } = await app.api("POST", "/erasures", { email: EMAIL, reason: "Request 7" });
  await app.work();
  expect(await app.api("GET", `/erasures/${id}`)).toMatchObject({ status: "done", erased: 4 });
  await app.deliver(stripe, stripeEvent("refund.created", charges[0].refund("b", 100)));
  await app.work();
  expect(await tablesNamingAnn(app)).toEqual([]);
  expect(await paymentOf("A-1")).toMatchObject({
    refunded: "4.00",
    method: { brand: "visa", last4: null },
    metadata: {},
  });
  expect((await paymentOf("B-1")).customer.name).toBe("Bob Roy");
  expect(endpoints[0].requests.at(-1).data.customer).toEqual({ externalId: null, email: null, name: null });
});

test("a statement's row names its customer to its gap and to the payment that is booked from it, until an erasure", async () => {
  const app = await startReconciling();
  const header =
    "id,Created date (UTC),Amount,Currency,Status,Customer Email,Card Name,Card Brand,Card Last4,plan (metadata)";
  const row = (id, email) => `${id},2026-12-01 12:00:00,10.00,eur,Paid,${email},Ann Kowal,Visa,42,team`;
  const { gaps } = await app.reconcile(
    await app.addSource("stripe"),
    [header, row("ch_1", EMAIL), row("ch_2", EMAIL)].join("\n"),
  );
  expect((await app.api("GET", "/search?q=kowal")).data.map(({ kind }) => kind)).toEqual(["gap", "gap"]);
  await app.apply(gaps[0]);
  expect(await app.list("/payments")).toMatchObject([
    {
      customer: { email: EMAIL, name: "Ann Kowal" },
      metadata: { plan: "team" },
      method: { brand: "visa", last4: "0042" },
    },
  ]);
  await app.api("POST", "/erasures", { email: EMAIL, reason: "Request 7" });
  await app.work();
  expect(await tablesNamingAnn(app)).toEqual([]);
  await app.apply(gaps[1]);
  expect(await app.list("/payments")).toHaveLength(2);
});

test("an erasure follows a customer's own id into gaps and unbooked requests, and reaches fetched answers", async () => {
  const app = await startReconciling();
  await addEndpoint(app, acknowledge);
  const charge = (email, customer = "cus_ann_kowal", currency = "eur") =>
    stripePayment(1000, currency, { createdAt: new Date(NOON) }).charge({
      payment_intent: null,
      customer,
      billing_details: { name: customer === "cus_ann_kowal" ? "Ann Kowal" : "A guest", email },
    });
  const api = { baseUrl: await serve(stripeApi([charge(null)]).listener), key: "sk_live_sample" };
  const stripe = await app.addSource("stripe", { api });
  const told = (...terms) => stripeEvent("charge.succeeded", charge(...terms));
  await app.reconcile(stripe);
  await app.deliver(
    stripe,
    told(EMAIL),
    told(null, undefined, "usx"),
    told(EMAIL, "cus_guests"),
    told("bob@example.com", "cus_guests"),
  );
  for (const customer of [undefined, "cus_guests"])
    await app.send({ ...stripe, secret: "whsec_another" }, told(null, customer));
  const { source: mollie, account } = await connectSource(app, "mollie");
  account.objects.push(
    molliePayment("5.00", { billingEmail: EMAIL, details: { cardHolder: "Ann Kowal" } }, new Date(NOON)),
  );
  await app.deliver(mollie, mollieCall(account.objects.at(-1)));
  await app.work();
  expect(await tablesNamingAnn(app)).toEqual(expect.arrayContaining(["call_attempts", "gaps", "rejections"]));

  const viewer = await app.addPerson("viewer");
  for (const path of ["/gaps", "/rejections", "/exceptions", "/notifications", "/messages"])
    for (const row of await viewer.list(path)) {
      const page = path === "/rejections" ? undefined : await viewer.api("GET", `${path}/${row.id}`);
      expect(JSON.stringify([row, page])).not.toMatch(ANN);
    }

  await app.api("POST", "/erasures", { email: EMAIL, reason: "Request 7" });
  const ids = (await openExceptions(app, { kind: "invalid_data" })).map(({ id }) => id);
  await app.api("POST", "/exceptions/close", { ids, resolution: "dismissed", ...GROUNDS });
  await app.work();
  expect(await tablesNamingAnn(app)).toEqual([]);
  expect(await app.sql`select from rejections where length(body) > 0`).toHaveLength(1);
});
