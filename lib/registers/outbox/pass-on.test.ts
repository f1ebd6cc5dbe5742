import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { adyenBatch } from "@/lib/providers/adyen/samples";
import { classicCall } from "@/lib/providers/mollie/classic";
import { molliePart, molliePayment } from "@/lib/providers/mollie/samples";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { PROVIDERS } from "@/lib/providers/registry";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent, stripeEventBody, stripeSigned } from "@/lib/providers/stripe/samples";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";
import { addHandler, addStripeHandler } from "@/testing/handlers";
import { acknowledge, addEndpoint, runOutTheSchedule, send } from "@/testing/outbox";
import { SUBJECTS } from "@/testing/providers";

const NOW = "2026-12-01T12:00:00Z";
const customer = (envelope?) => stripeEvent("customer.created", { id: "cus_1", object: "customer" }, envelope);
const withHeaders = (notification, more) => (secret, now) => {
  const { headers, body } = notification(secret, now);
  return { headers: { ...headers, ...more }, body };
};

test("Stripe's library takes each notification once, in order, however late it is sent", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource("stripe");
  const handler = await addStripeHandler(app, source, { paused: true, headers: { "X-Gate": "open sesame" } });
  const own = await addEndpoint(app);
  const payment = stripePayment(5000);
  const paid = stripeEvent("payment_intent.succeeded", payment.intent(), { id: "evt_paid" });
  const route = { authorization: "Basic c2VjcmV0", "x-vercel-oidc-token": "t", "x-forwarded-for": "192.0.2.1" };
  await app.deliver(source, withHeaders(paid, { ...route, "quittance-origin": "fetched", "user-agent": "Stripe/1.0" }));
  await app.deliver(source, paid, stripeEvent("refund.created", payment.refund("a", 100)));
  await app.deliver(source, stripeEvent("payment_intent.succeeded", payment.intent("canceled"), { id: "evt_paid" }));
  await app.deliver(source, customer(), customer({ livemode: false }));
  await app.deliver(source, stripeEvent("charge.succeeded", stripePayment(1).charge(), { livemode: false }));
  await app.deliver(source, stripeEvent("charge.failed", stripePayment(100, "usx").charge()));
  const [{ id }] = await app.list("/notifications", { q: "evt_paid" });
  await app.api("POST", `/notifications/${id}/replay`, { reason: "To be sure" });
  await app.drainInbox();

  app.clock.advance(DAY_MS);
  await handler.change({ paused: false, strictOrder: true });
  await send(app);
  expect(handler.types()).toEqual(["payment_intent.succeeded", "refund.created", "customer.created", "charge.failed"]);
  const [{ headers, body }] = handler.requests;
  const [message] = await handler.messages();
  expect(body).toEqual(paid(source.secret).body);
  expect(headers).toMatchObject({ "x-gate": "open sesame", "user-agent": "Stripe/1.0" });
  expect(headers["quittance-message-id"]).toBe(message.id);
  for (const name of [...Object.keys(route), "quittance-origin"]) expect(headers).not.toHaveProperty(name);
  expect(message).toMatchObject({ state: "delivered", origin: "received", about: "evt_paid", notificationId: id });
  expect((await app.api("GET", `/messages/${message.id}/body`)).body).toBe(body.toString());
  expect(own.requests.map(({ type }) => type)).toEqual(["payment.paid", "payment.refunded"]);

  await app.api("POST", `/messages/${message.id}/replay`, { reason: "Again" });
  await send(app);
  expect(await app.api("POST", `/endpoints/${handler.id}/test`)).toMatchObject({ failure: null });
  expect(handler.types().slice(4)).toEqual(["payment_intent.succeeded", "quittance.test"]);
  const shown = [await app.api("GET", `/endpoints/${handler.id}`), await app.sql`select * from audit_log`];
  expect(JSON.stringify(shown)).not.toMatch(new RegExp(`open sesame|${source.secret}`));
});

test("it follows a rotated secret with both signatures, takes a readmitted rejection, and can have its own", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource("stripe");
  const handler = await addStripeHandler(app, source, { types: ["customer.*"] });
  const apart = await addStripeHandler(app, source, { secret: newSecret("stripe") });
  const rotated = { ...source, secret: newSecret("stripe") };
  expect((await app.send(rotated, customer())).status).toBe(401);
  await app.api("PATCH", `/sources/${source.slug}`, { secret: rotated.secret, overlapHours: 1 });
  await app.api("POST", `/sources/${source.slug}/readmit`, { reason: "The secret was rolled" });
  await app.deliver(rotated, stripeEvent("product.created", { id: "prod_1" }));
  await send(app);
  expect(handler.types()).toEqual(["customer.created"]);

  app.clock.advance(2 * HOUR_MS);
  await app.deliver(rotated, customer());
  await send(app);
  expect((await handler.messages()).at(-1)).toMatchObject({ state: "retrying", lastFailure: "HTTP 400." });
  await handler.change({ secret: source.secret });
  app.clock.advance(MINUTE_MS);
  await send(app);
  expect([handler.types().length, apart.types().length]).toEqual([2, 3]);
});

test("every provider believes what is passed on in its name", async () => {
  const app = await startApp();
  for (const [name, subject] of Object.entries(SUBJECTS)) {
    const { source, account, api, address } = await connectSource(app, subject.provider, {
      account: name,
      settings: subject.settings,
    });
    const provider = PROVIDERS[subject.provider];
    account?.objects.push(...(subject.records?.("P1") ?? []));
    const settings = provider.settings.parse(subject.settings ?? {});
    const { status, headers, body } = provider.acknowledge(settings);
    const handler = await addHandler(app, source, { answer: (reply) => reply.writeHead(status, headers).end(body) });
    const sent = address(subject.paid("P1")[0])(source.secret, app.clock.now());
    await app.deliver(source, sent, sent);
    await send(app);
    expect(
      handler.requests.map((request) => request.body),
      name,
    ).toEqual([sent.body]);
    const arrival = { ...handler.requests[0], receivedAt: app.clock.now() };
    expect(
      provider.verify(arrival, source.secret, settings, { mode: "live", apiBaseUrl: api?.baseUrl ?? null }),
      name,
    ).toBeUndefined();
    if (provider.sender.cannotSign?.(source.settings)) expect(arrival.headers, name).toMatchObject(sent.headers);
    expect(await handler.messages(), name).toMatchObject([{ state: "delivered" }]);
  }
});

test("Mollie's unsigned call is passed on for each new state, and never for a made-up id", async () => {
  const app = await startApp();
  const { source, account } = await connectSource(app, "mollie");
  const handler = await addHandler(app, source);
  const payment = molliePayment("12.50", { id: "tr_one" }, app.clock.now());
  account.objects.push(payment);
  for (const id of ["tr_one", "tr_one", "tr_none"]) await app.deliver(source, classicCall(id));
  account.objects.push(molliePart("refund", payment, "2.50", { id: "re_one", status: "refunded" }, app.clock.now()));
  await app.deliver(source, classicCall("tr_one"));
  await send(app);
  expect(handler.requests.map(({ body }) => body.toString())).toEqual(["id=tr_one", "id=tr_one"]);
});

test("bytes that are not text, Adyen's batches, and a signature inside a body", async () => {
  const app = await startApp();
  const [stripe, adyen] = [await app.addSource("stripe"), await app.addSource("adyen")];
  const verify = { method: "hmac", signature: "sign", signed: "{field:id}", encoding: "base64" };
  const inBody = await app.addSource("configurable", { settings: { mapping: { verify, delivery: { id: ["id"] } } } });
  const secret = newSecret("adyen");
  const handlers = [
    await addHandler(app, stripe),
    await addHandler(app, adyen, { secret, types: ["AUTHORISATION"], strictOrder: true }),
    await addHandler(app, inBody, { secret }),
  ];
  const bytes = Buffer.from([0xff, 0, 0xfe]);
  const signed = (key) => `{ "id": 7.0, "sign": "${createHmac("sha256", key).update("7.0").digest("base64")}" }`;
  const item = (eventCode, pspReference) => ({ eventCode, pspReference, value: 100 });
  await app.deliver(stripe, stripeSigned(bytes));
  await app.deliver(adyen, adyenBatch([item("AUTHORISATION", "A"), item("REPORT", "B"), item("AUTHORISATION", "C")]));
  await app.deliver(inBody, { headers: {}, body: signed(inBody.secret) });
  await send(app);

  expect(handlers[0].requests[0].body).toEqual(bytes);
  const items = handlers[1].bodies().map((body) => body.notificationItems.map((one) => one.NotificationRequestItem));
  expect(items).toMatchObject([[{ pspReference: "A", amount: { value: 100 } }], [{ pspReference: "C" }]]);
  for (const request of handlers[1].requests) expect(PROVIDERS.adyen.verify(request, secret)).toBeUndefined();
  expect(handlers[2].requests[0].body.toString()).toBe(signed(secret));
});

test("a reply is judged by the provider's rule, and what never gets through reaches the owner", async () => {
  const app = await startApp({ now: NOW });
  const source = await app.addSource("paymentic");
  const handler = await addHandler(app, source);
  await app.deliver(source, paymenticPaid());
  await runOutTheSchedule(app);
  const [message] = await handler.messages();
  expect(message).toMatchObject({ state: "undelivered", lastFailure: expect.stringContaining("only 200 with the") });
  const [payment] = await app.list("/payments");
  expect(await app.sql`select payment_id from exceptions where kind = 'message_undelivered'`).toEqual([
    { payment_id: payment.id },
  ]);
  handler.answer = acknowledge;
  await app.api("POST", `/messages/${message.id}/replay`, { reason: "Mended" });
  await send(app);
  expect(await handler.messages()).toMatchObject([{ state: "delivered" }]);
});

test("an erasure waits for a copy to leave, and then drops it", async () => {
  const app = await startApp();
  const source = await app.addSource("stripe");
  const handler = await addStripeHandler(app, source, { paused: true });
  const intent = stripePayment(100).intent("succeeded", { receipt_email: "ann@example.com" });
  await app.deliver(source, stripeSigned(stripeEventBody("payment_intent.succeeded", intent)));
  await app.api("POST", "/erasures", { email: "ann@example.com", reason: "Asked" });
  await app.work();
  await handler.change({ paused: false });
  await app.work();
  await app.work();
  expect(handler.types()).toHaveLength(1);
  expect(await handler.messages()).toMatchObject([{ state: "delivered", expired: true }]);
});

test("settings that cannot work are refused by name", async () => {
  const app = await startApp();
  const [source, other] = [await app.addSource("stripe"), await app.addSource("adyen")];
  const base = { url: "https://shop.example.com/in", mode: "live", format: "provider", source: source.slug };
  const refusal = async (method, path, body) => (await app.call(method, path, body)).json.message;
  for (const [fields, words] of [
    [{ source: undefined }, "source: the format provider needs exactly one"],
    [{ sources: [other.slug] }, "exactly one"],
    [{ mode: "test" }, "is a live source"],
    [{ secret: "sk_live_1" }, "This is an API key"],
    [{ originals: true }, "originals:"],
    [{ headers: { Host: "elsewhere" } }, "headers.Host: is set by Quittance"],
    [{ headers: { "Stripe-Signature": "t=1" } }, "carries the provider's signature"],
    [{ headers: { "x-a": "1\r\nx-b: 2" } }, "printable"],
    [{ headers: { "x a": "1" } }, "not a header's name"],
    [{ rateLimit: 0 }, "rateLimit"],
    [{ format: "quittance", types: ["charge.succeeded"] }, "types.0: must be one of"],
    [{ format: "quittance", headers: { "webhook-id": "1" } }, "is set by Quittance"],
  ])
    expect(await refusal("POST", "/endpoints", { ...base, ...fields })).toContain(words);

  const { id, secret } = await app.api("POST", "/endpoints", { ...base, headers: { "x-gate": "1" } });
  expect(secret).toBeNull();
  const path = `/endpoints/${id}`;
  expect(await refusal("PATCH", path, { source: other.slug })).toContain("cannot change");
  expect(await refusal("PATCH", path, { url: "https://other.example.com/in" })).toContain("headers: must be given");
  expect(await refusal("POST", `${path}/rotate-secret`, {})).toContain("signs as its provider does");
  expect(await app.api("PATCH", path, { url: "https://shop.example.com/new" })).toMatchObject({
    headerNames: ["x-gate"],
  });
  expect(await app.api("PATCH", path, { url: "https://other.example.com", headers: {} })).toMatchObject({
    headerNames: [],
  });
});
