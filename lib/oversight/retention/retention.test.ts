import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { newTransactionId, paymenticPaid, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { standardMessage } from "@/lib/providers/standard/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startApp } from "@/testing/app";
import { serve } from "@/testing/loopback";
import { retentionDuties } from "./duties";

async function retain(app) {
  while (await retentionDuties[0].run(app.ctx, new AbortController().signal));
}

const storedBodies = async (app) =>
  (await app.sql`select body from receipts where body is not null order by id`).map(({ body }) => body.toString());

async function closeExceptions(app) {
  for (const { id } of await app.list("/exceptions", { status: "open" }))
    await app.api("POST", `/exceptions/${id}/close`, { resolution: "dismissed", reason: "Seen", evidence: "Ticket 1" });
}

test("bodies are kept for good unless a period is set, and it is never shorter than the provider's retries", async () => {
  const app = await startApp();
  const source = await app.addSource("stripe");
  await app.deliver(source, stripeEvent("payment_intent.succeeded", stripePayment(100).intent()));
  app.clock.advance(4000 * DAY_MS);
  await retain(app);
  expect(await storedBodies(app)).toHaveLength(1);

  const path = `/sources/${source.slug}/retention`;
  expect(await app.api("GET", path)).toEqual({ days: null, minimumDays: 3 });
  const refused = await app.call("PUT", path, { days: 2 });
  expect([refused.status, refused.json.message]).toEqual([422, expect.stringContaining("at least 3")]);
  expect((await (await app.addPerson("finance")).call("PUT", path, { days: 30 })).status).toBe(403);
});

test("an expired body goes, while a late repeat or a replay still has no effect", async () => {
  const app = await startApp();
  const [source, other] = [await app.addSource(), await app.addSource()];
  await app.api("PUT", `/sources/${source.slug}/retention`, { days: 30 });
  const old = paymenticPaid("10.00");
  await app.deliver(source, old);
  await app.deliver(other, paymenticPaid("20.00"));
  app.clock.advance(2 * DAY_MS);
  await app.deliver(source, paymenticPaid("30.00"));
  app.clock.advance(29 * DAY_MS);
  await retain(app);
  expect(await storedBodies(app)).toEqual([expect.stringContaining('"20.00"'), expect.stringContaining('"30.00"')]);

  const { id } = (await app.list("/notifications", { source: source.slug })).at(-1);
  expect((await app.call("GET", `/notifications/${id}/body`)).status).toBe(410);
  await app.api("POST", `/notifications/${id}/replay`, { reason: "To be sure" });
  await app.deliver(source, old);
  expect(await app.list(`/sources/${source.slug}/balances`)).toMatchObject([{ received: "40.00" }]);
  expect(await app.list("/exceptions", { status: "open" })).toEqual([]);
  expect(await storedBodies(app)).toHaveLength(2);
});

test("a body outlives its period for as long as the worker or an open exception needs it", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.api("PUT", `/sources/${source.slug}/retention`, { days: 30 });
  await app.deliver(source, paymenticPaid("ten"));
  await app.send(source, paymenticPaid("10.00"));
  app.clock.advance(31 * DAY_MS);
  await retain(app);
  expect(await storedBodies(app)).toHaveLength(2);

  await app.drainInbox();
  await retain(app);
  expect(await storedBodies(app)).toEqual([expect.stringContaining('"ten"')]);
  await closeExceptions(app);
  await retain(app);
  expect(await storedBodies(app)).toEqual([]);
});

test("a conflicting repeat that comes after the first body expired expires in its turn", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.api("PUT", `/sources/${source.slug}/retention`, { days: 30 });
  const sent = (amount) => paymenticTransaction(newTransactionId(), "PAID", amount, {}, { id: "same" });
  for (const amount of ["1.00", "2.00"]) {
    await app.deliver(source, sent(amount));
    await closeExceptions(app);
    expect(await storedBodies(app)).toHaveLength(1);
    app.clock.advance(31 * DAY_MS);
    await retain(app);
    expect(await storedBodies(app)).toEqual([]);
  }
});

test("expiry and erasure each get through more than one batch", async () => {
  const app = await startApp();
  const source = await app.addSource("standard");
  for (let round = 0; round < 6; round++) {
    const email = (index) => (index % 50 === 0 ? "ann@example.com" : "bob@example.com");
    await app.deliver(source, ...Array.from({ length: 100 }, (_, index) => standardMessage({ email: email(index) })));
  }
  await app.api("POST", "/erasures", { email: "ann@example.com", reason: "Request 7" });
  await retain(app);
  expect(await storedBodies(app)).toHaveLength(588);

  await app.api("PUT", `/sources/${source.slug}/retention`, { days: 30 });
  app.clock.advance(31 * DAY_MS);
  await retain(app);
  expect(await storedBodies(app)).toEqual([]);
});

/** The tables in which some text is stored, as text or as bytes. */
async function tablesHolding(app, text) {
  const holding = [];
  for (const { tablename } of await app.sql`select tablename from pg_tables where schemaname = 'public'`) {
    const rows = await app.sql`select from ${app.sql(tablename)} t
      where strpos(t::text, ${text}) > 0 or strpos(t::text, ${Buffer.from(text).toString("hex")}) > 0`;
    if (rows.length > 0) holding.push(tablename);
  }
  return holding;
}

test("an erased customer's address is in no table, even after their payment changes; the books stay", async () => {
  const app = await startApp();
  const source = await app.addSource("stripe");
  const email = "ann.lee+shop@example.com";
  const [theirs, others] = [stripePayment(2500), stripePayment(1000)];
  await app.deliver(
    source,
    stripeEvent("payment_intent.succeeded", theirs.intent("succeeded", { receipt_email: email })),
    stripeEvent("charge.succeeded", theirs.charge()),
    stripeEvent("customer.created", { object: "customer", id: "cus_1", email }),
    stripeEvent("payment_intent.succeeded", others.intent()),
  );
  await app.send({ ...source, secret: "whsec_wrong" }, stripeEvent("customer.updated", { id: "cus_1", email }));
  expect(await tablesHolding(app, email)).toEqual(expect.arrayContaining(["payments", "receipts", "rejections"]));

  const { id } = await app.api("POST", "/erasures", { email: email.toUpperCase(), reason: "Request 7" });
  await retain(app);
  expect(await app.api("GET", `/erasures/${id}`)).toMatchObject({ status: "done", erased: 3, waiting: 0 });
  expect(await storedBodies(app)).toEqual([expect.stringContaining(others.id)]);

  await app.deliver(source, stripeEvent("refund.created", theirs.refund("a", 500)));
  expect(await tablesHolding(app, email)).toEqual([]);
  expect(await app.list(`/sources/${source.slug}/balances`)).toMatchObject([{ received: "35.00", refunded: "5.00" }]);
});

test("a forwarded copy is erased too, once it has been sent", async () => {
  const app = await startApp();
  const source = await app.addSource("standard");
  const received = [];
  const url = await serve(async (request, response) => {
    received.push(Buffer.concat(await request.toArray()).toString());
    response.writeHead(200).end(received.at(-1));
  });
  await app.api("POST", "/endpoints", { url, mode: "live", originals: true, ack: "any_2xx" });
  await app.deliver(source, standardMessage({ email: "ann@example.com" }));
  const { id } = await app.api("POST", "/erasures", { email: "ann@example.com", reason: "Request 7" });
  await retain(app);
  expect(await app.api("GET", `/erasures/${id}`)).toMatchObject({ status: "waiting", waiting: 1 });

  await app.work();
  await retain(app);
  expect(received).toEqual([expect.stringContaining("ann@example.com")]);
  expect(await tablesHolding(app, "ann@example.com")).toEqual([]);
});

test("only the whole address matches, however it is written", async () => {
  const app = await startApp();
  const source = await app.addSource("standard");
  const theirs = [
    '"ANN@example.com"',
    '"?to=ann%40example.com&x"',
    '"ann\\u0040example.com"',
    '"To\\nann@example.com."',
  ];
  const others = ['"joann@example.com"', '"ann@example.com.au"', '"ann@example.community"', '"ann@exampleXcom"'];
  await app.deliver(source, ...[...theirs, ...others].map((text) => standardMessage(text)));
  await app.api("POST", "/erasures", { email: "ann@example.com", reason: "Request 7" });
  await retain(app);
  expect((await storedBodies(app)).sort()).toEqual(others.sort());
});

test("a customer can be named by their payments, and a mistyped one erases nothing", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, ...["order-1", "order-2"].map((id) => paymenticPaid("5.00", { externalReferenceId: id })));
  const refused = await app.call("POST", "/erasures", { references: ["order-2", "order-9"], reason: "Request 7" });
  expect([refused.status, refused.json.message]).toEqual([422, expect.stringContaining("order-9")]);
  expect((await app.call("POST", "/erasures", { reason: "Request 7" })).status).toBe(400);

  await app.api("POST", "/erasures", { references: ["order-1"], reason: "Request 7" });
  await retain(app);
  expect(await storedBodies(app)).toEqual([expect.stringContaining("order-2")]);
});
