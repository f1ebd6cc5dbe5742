import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { HOUR_MS } from "@/lib/kernel/durations";
import { connectSource } from "@/testing/fake-account";
import { bareSource } from "@/testing/providers";
import { NOON, startReconciling } from "@/testing/reconciliation";
import { payuOrder } from "./samples";

const noon = new Date(NOON);
const orderOf = (id, paymentId?, currency = "PLN") =>
  payuOrder(12_050, currency, { id, paymentId, reference: `order-${id}`, at: noon });
const statement = (...rows) =>
  [
    "Date;Trans ID;Amount;Currency;Type of operation;Change account balance;Order ID",
    ...rows.map((row) => `2026-12-01;${row}`),
  ].join("\n");

test("the signature is a plain hash of the body and the second key, as PayU's own SDK has it", () => {
  const source = bareSource("payu");
  const causeOf = (header, { name = "openpayu-signature", body = "OpenPayUData" } = {}) =>
    source.verify({ headers: { [name]: header }, body: Buffer.from(body) }, "SignatureKey");
  const md5 = "signature=8375034eb737d520c829fad4026a38aa";
  expect(causeOf(`sender=checkout;${md5};algorithm=MD5;content=DOCUMENT`)).toBeUndefined();
  expect(causeOf(`algorithm=MD5; ${md5}`, { name: "x-openpayu-signature", body: "OpenPayUData\n" })).toBeUndefined();
  for (const [algorithm, used] of [
    ["SHA-1", "sha1"],
    ["SHA", "sha256"],
    ["SHA384", "sha384"],
    ["SHA-512", "sha512"],
  ])
    expect(causeOf(`algorithm=${algorithm};signature=${hash(used, "OpenPayUDataSignatureKey")}`)).toBeUndefined();
  expect(causeOf(`${md5};algorithm=MD5`, { body: "Other" })).toMatch(/second key for each point of sale/);
  expect(causeOf(`${md5};algorithm=CRC32`)).toMatch(/"CRC32", which PayU does not use/);
  expect(causeOf(md5)).toMatch(/has no algorithm/);
});

test("amounts are hundredths in every currency, and only what is finalized is refunded", () => {
  const source = bareSource("payu");
  const order = payuOrder(150_000, "HUF", { reference: "order-1" });
  const refunds = [
    order.refundNotification("1", 50_000),
    order.refundNotification("1", 50_000, "PENDING"),
    order.refundNotification("2", 100, "CANCELED"),
  ];
  const books = source.books(...refunds, order.notification("COMPLETED"), order.notification("PENDING"));
  expect(books).toMatchObject({
    status: "paid",
    received: "1500",
    refunded: "500",
    reference: "order-1",
    email: "buyer@example.com",
  });
  expect(books.parts.map(({ standing }) => standing.state)).toEqual(["succeeded", "failed"]);
  expect(source.books(order.notification("WAITING_FOR_CONFIRMATION"), order.notification("CANCELED"))).toMatchObject({
    status: "canceled",
    received: "0",
  });
  expect(() => source.translate(order.notification("REJECTED"))).toThrow(/order.status must be one of/);
});

test("each currency has its own key and credentials, and a refund without an amount is asked for", async () => {
  const app = await startReconciling();
  const { source, account } = await connectSource(app, "payu");
  const api = account.addPointOfSale("300746");
  await app.api("PATCH", `/sources/${source.slug}`, { furtherKeys: { EUR: { secret: "the-euro-key", api } } });
  const order = orderOf("EURO", undefined, "EUR");
  account.objects.push({ ...order.record("COMPLETED"), clientId: api.clientId }, order.refundRecord("77", 2050));
  const bare = order.refundNotification("77", 2050, "FINALIZED", noon, { amount: undefined });
  account.interfere = (_url, call) => (call === 1 ? { status: 503, body: {} } : undefined);
  await app.deliver({ ...source, secret: "the-euro-key" }, order.notification("COMPLETED"), bare);
  expect(await app.balances(source)).toEqual(["EUR 120.50 received"]);
  app.clock.advance(HOUR_MS);
  await app.drainInbox();
  expect(await app.balances(source)).toEqual(["EUR 120.50 received, 20.50 refunded"]);
  expect((await app.reconcile(source)).found).toEqual([]);

  const keyless = await app.addSource("payu");
  await app.deliver(keyless, order.notification("COMPLETED"), bare);
  app.clock.advance(HOUR_MS);
  await app.work();
  expect(await app.openExceptions(keyless)).toContainEqual(
    expect.objectContaining({ cause: expect.stringMatching(/states no amount/) }),
  );
});

test("a pull asks for the orders that are known, and only a statement checks the day", async () => {
  const app = await startReconciling({ now: NOON });
  const { source, account } = await connectSource(app, "payu");
  const [stuck, refunded, invented, unheard] = [
    orderOf("STUCK", "101"),
    orderOf("REFUNDED", "102"),
    orderOf("INVENTED", "103"),
    orderOf("UNHEARD", "104"),
  ];
  await app.deliver(
    source,
    stuck.notification("PENDING"),
    refunded.notification("COMPLETED"),
    invented.notification("COMPLETED"),
  );
  account.objects.push(
    ...[stuck, refunded, unheard].map((one) => one.record("COMPLETED")),
    refunded.refundRecord("9", 2050),
  );
  app.clock.set("2026-12-02T00:30:00Z");
  const pulled = await app.reconcile(source);
  expect(pulled.found).toEqual(["missing_at_provider INVENTED", "refund_differs REFUNDED", "status_differs STUCK"]);
  await app.apply(pulled.gap("STUCK"), pulled.gap("REFUNDED"));
  await app.api("POST", "/gaps/accept", {
    ids: [pulled.gap("INVENTED").id],
    reason: "It is another point of sale's.",
    evidence: "The panel",
  });
  const state = async () =>
    (await app.list(`/sources/${source.slug}/calendar`, { first: "2026-12-01", last: "2026-12-01" }))[0].state;
  expect(await state()).toBe("never_checked");

  const file = statement(
    ...["101", "102", "103", "104"].flatMap((id) => [`${id};120,50;PLN;t;TRUE;order-${id}`, `${id};-1,50;PLN;r;TRUE;`]),
    ...["102.0;-20,50;PLN;c;TRUE;", "555;300,00;PLN;w;TRUE;", "556;5,00;PLN;nt;FALSE;"],
  );
  const read = await app.reconcile(source, file);
  expect(read.found).toEqual(["missing_here 104"]);
  await app.apply(read.gap("104"));
  expect(await state()).toBe("clean");
  expect((await app.reconcile(source)).found, "a statement's id is not asked for").toEqual([
    "missing_at_provider INVENTED",
  ]);

  await app.deliver(source, unheard.notification("COMPLETED"));
  expect(await app.list("/payments", { q: "UNHEARD" })).toMatchObject([{ externalId: "UNHEARD", received: "120.50" }]);
  await app.reconcile(source, file);
  expect(await app.balances(source)).toEqual(["PLN 482.00 received, 20.50 refunded, 6.00 fees"]);
  expect(await app.sql`select amount::float from transfers where kind = 'payout'`).toEqual([{ amount: 300 }]);
});

test("a statement's refund finds its order by either id or by its amount, and an undocumented row reaches a person", async () => {
  const app = await startReconciling();
  const source = await app.addSource("payu");
  const orders = ["1", "2", "3"].map((id) => orderOf(`O${id}`, `10${id}`));
  await app.deliver(
    source,
    ...orders.flatMap((order, index) => [
      order.notification("COMPLETED"),
      order.refundNotification(`90${index}`, 1000 * (index + 1)),
    ]),
  );
  const run = await app.reconcile(
    source,
    statement(
      ...orders.map(({ paymentId }) => `${paymentId}.0;120,50;PLN;t;TRUE;`),
      ...["101;10,00;PLN;c;TRUE;", "901;20,00;PLN;c;TRUE;", "777;30,00;PLN;c;TRUE;", "101;0,40;PLN;bc;TRUE;"],
    ),
  );
  expect(run.gaps.map(({ kind }) => kind)).toEqual(["row_unplaced"]);
  expect(run.summary.unknownTypes).toEqual(["bc"]);
});

test("a card order that the shop captured is in doubt until a statement gives its amount, which a pull leaves", async () => {
  const app = await startReconciling();
  const { source, account } = await connectSource(app, "payu");
  const trusting = await app.addSource("payu", { settings: { capture: "always_full" } });
  const order = (id, paymentId, method) => payuOrder(12_050, "PLN", { id, paymentId, method, at: noon });
  const orders = [order("HELD", "1", "CARD_TOKEN"), order("BANK", "2", "PBL"), order("AT_ONCE", "3", "CARD_TOKEN")];
  account.objects.push(...orders.map((one) => one.record("COMPLETED")));
  for (const to of [source, trusting])
    await app.deliver(
      to,
      ...orders.map((one) => one.notification("COMPLETED")),
      ...orders.slice(0, 2).map((one) => one.notification("WAITING_FOR_CONFIRMATION")),
    );
  async function doubts() {
    await app.work();
    const open = await app.list("/exceptions", { status: "open", kind: "capture_unclear" });
    return open.map(({ amount, cause }) => `${amount} ${/for (\w+)/.exec(cause)[1]}`);
  }
  await app.reconcile(source);
  expect(await doubts()).toEqual(["120.50 HELD"]);

  const read = await app.reconcile(
    source,
    statement("1;80,00;PLN;t;TRUE;", "2;120,50;PLN;t;TRUE;", "3;120,50;PLN;t;TRUE;"),
  );
  expect([read.found, await doubts()]).toEqual([["amount_differs HELD"], []]);
  app.clock.advance(HOUR_MS);
  await app.reconcile(source);
  expect(await app.list("/gaps", { status: "open" })).toMatchObject([{ externalId: "HELD" }]);
  await app.apply(read.gap("HELD"));
  expect((await app.reconcile(source)).found).toEqual([]);
  expect(await app.balances(source)).toEqual(["PLN 321.00 received"]);
});

test("a pulled total that is less than what was notified is a gap, and mends the books", async () => {
  const app = await startReconciling();
  const { source, account } = await connectSource(app, "payu");
  const order = (cents) => payuOrder(cents, "PLN", { id: "A", paymentId: "1", method: "CARD_TOKEN", at: noon });
  account.objects.push(order(8000).record("COMPLETED"));
  await app.deliver(source, order(9500).notification("COMPLETED"));
  const pulled = await app.reconcile(source);
  expect(pulled.found).toEqual(["amount_differs A"]);
  await app.apply(pulled.gap("A"));
  expect(await app.balances(source)).toEqual(["PLN 80.00 received"]);
  expect((await app.reconcile(source)).found).toEqual([]);
});
