import { expect, test } from "vitest";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";
import { serve } from "@/testing/loopback";
import { bareSource, NOW } from "@/testing/providers";
import { simulatedApi } from "@/tools/fake-providers/api-replies";
import { midtransEvent, midtransState } from "./conformance";
import { configuredEvent } from "./samples";

const causes = async (app) => (await app.list("/rejections")).map(({ cause }) => cause).sort();

test("Midtrans: only the status that Midtrans confirms is booked, and a failed call is tried again", async () => {
  const app = await startApp({ now: NOW });
  const { source, account } = await connectSource(app, "configurable", {
    account: "midtrans",
    settings: { preset: "midtrans" },
  });
  const stands = (status, fields?) => account.objects.push({ id: "T", state: midtransState("T", status, fields) });
  stands("pending");
  const pending = midtransEvent(midtransState("T", "pending"))(source.secret);
  const edited = (from, to) => ({ ...pending, body: Buffer.from(pending.body.toString().replace(from, to)) });
  await app.deliver(source, edited('"pending"', '"settlement"'));
  expect(await app.list("/payments")).toMatchObject([{ status: "pending", received: "0.00", reference: "order-T" }]);

  account.objects.push({ id: "OTHER", state: midtransState("OTHER", "settlement") });
  await app.deliver(source, edited('"T"', '"OTHER"'));
  expect((await app.send(source, edited('"T"', '"../balance"'))).status).toBe(401);
  expect(await causes(app)).toEqual(
    [/does not confirm the request's order_id/, /is not an id/].map((cause) => expect.stringMatching(cause)),
  );

  stands("settlement", { settlement_time: "2026-03-02 16:30:00" });
  account.interfere = () => ({ status: 200, body: { status_code: "500" } });
  await app.deliver(source, midtransEvent(midtransState("T", "settlement")));
  expect(await app.list("/payments")).toMatchObject([{ status: "pending" }]);
  account.interfere = undefined;
  app.clock.advance(HOUR_MS);
  await app.drainInbox();
  expect(await app.list("/payments")).toMatchObject([
    { status: "paid", received: "12.50", paidAt: "2026-03-02T09:30:00.000Z" },
  ]);
});

test("Midtrans: a signed payment that it does not show yet is asked for again, and none is dropped unseen", async () => {
  const app = await startApp({ now: NOW });
  const settings = { preset: "midtrans" };
  const { source, account } = await connectSource(app, "configurable", { account: "midtrans", settings });
  const settled = (id) => midtransEvent(midtransState(id, "settlement"));
  async function raisedAfter(ms) {
    app.clock.advance(ms);
    await app.drainInbox();
    await app.work();
    const open = await app.list("/exceptions", { status: "open" });
    return open.filter(({ kind }) => /calls|rejecting/.test(kind)).map(({ kind, amount }) => `${kind} ${amount}`);
  }
  await app.deliver(source, settled("LATE"), settled("NEVER"));
  account.objects.push({ id: "LATE", state: midtransState("LATE", "settlement") });
  expect(await raisedAfter(10 * MINUTE_MS)).toEqual(["calls_failing null"]);
  expect(await app.list("/payments")).toMatchObject([{ externalId: "LATE", received: "12.50" }]);

  expect(await raisedAfter(6 * HOUR_MS)).toEqual(["source_rejecting 12.50"]);
  expect(await causes(app)).toEqual([expect.stringMatching(/no record/)]);
});

test.each([
  ["a card's capture and settlement are one payment", [["capture"], ["settlement"]], "paid", "12.5", "0"],
  ["a challenge is not money", [["capture", { fraud_status: "challenge" }]], "pending", "0", "0"],
  [
    "until it is accepted",
    [
      ["capture", { fraud_status: "challenge" }],
      ["capture", { fraud_status: "accept" }],
    ],
    "paid",
    "12.5",
    "0",
  ],
  ["a cancelled capture is taken back", [["capture"], ["cancel"]], "canceled", "0", "0"],
  ["so is a settlement that is denied", [["settlement"], ["deny", { fraud_status: "deny" }]], "failed", "0", "0"],
  [
    "refunds are a running total",
    [
      ["partial_refund", { refund_amount: "2.00" }],
      ["partial_refund", { refund_amount: "5.00" }],
    ],
    "paid",
    "12.5",
    "5",
  ],
])("Midtrans: %s", (_rule, states, status, received, refunded) => {
  const source = bareSource("configurable", { preset: "midtrans" });
  const events = states.map(([word, fields]) => midtransEvent(midtransState("T", word, fields)));
  for (const order of [events, events.toReversed()])
    expect(source.books(...order)).toMatchObject({ status, received, refunded });
  expect(() => source.translate(midtransEvent(midtransState("T", "chargeback")))).toThrow(/transaction_status/);
});

const FETCH = { id: "id", baseUrl: "https://api.example.invalid", path: "/payments/{id}" };
const RULE = {
  kind: "payment",
  paymentId: "id",
  amount: "total",
  unit: "major",
  currency: "=EUR",
  status: "state",
  statuses: { open: "pending", paid: "paid" },
};

async function connect(mapping) {
  const app = await startApp({ now: NOW });
  const records = {};
  const provider = simulatedApi(({ pathname }, { headers }) => {
    const record = records[pathname.split("/").at(-1)];
    return headers["x-api-key"] === "the-key"
      ? { status: record ? 200 : 404, body: record ?? {} }
      : { status: 401, body: {} };
  });
  const api = { baseUrl: await serve(provider.listener), key: "the-key" };
  const source = await app.addSource("configurable", { settings: { mapping }, api });
  return { app, source, records, provider };
}

test("an unsigned call means fetch again, and its record supplies the body", async () => {
  const mapping = {
    verify: { method: "none" },
    fetch: { ...FETCH, use: "supplies", auth: "header", header: "X-Api-Key" },
    rules: [RULE],
  };
  const { app, source, records } = await connect(mapping);
  const call = {
    headers: { "content-type": "application/x-www-form-urlencoded" },
    body: Buffer.from("id=P1&state=paid&total=999"),
  };
  for (const state of ["open", "open", "paid"]) {
    records.P1 = { id: "P1", state, total: "12.50" };
    await app.deliver(source, call);
  }
  expect(await app.list("/payments")).toMatchObject([{ status: "paid", received: "12.50" }]);
  expect(await app.list("/notifications")).toHaveLength(2);
  expect(mappingSchema.safeParse({ ...mapping, fetch: undefined }).error.message).toMatch(/anyone could book money/);

  const sample = {
    headers: call.headers,
    body: "id=P2",
    answer: JSON.stringify({ id: "P2", state: "paid", total: "3" }),
  };
  const tried = await app.api("POST", `/sources/${source.slug}/mapping/preview`, { mapping, sample });
  expect(tried).toMatchObject({ signature: { cause: null }, outcome: "applied", payment: { id: "P2" } });
});

test("made-up events about a real record of an unsigned source soon stop being stored", async () => {
  const fetch = { ...FETCH, use: "supplies", auth: "header", header: "x-api-key" };
  const mapping = { verify: { method: "none" }, fetch, delivery: { id: ["event"] }, rules: [RULE] };
  const { app, source, records } = await connect(mapping);
  records.P1 = { id: "P1", state: "paid", total: "12.50" };
  for (let event = 0; event < 15; event++)
    await app.deliver(source, { headers: {}, body: Buffer.from(JSON.stringify({ id: "P1", event })) });
  expect(await app.list("/notifications")).toHaveLength(11);
});

test("an equal body that is signed later is judged by its own time", async () => {
  const verify = {
    method: "hmac",
    signature: "header:x-sign",
    timestamp: "header:x-time",
    signed: "{timestamp}{body}",
  };
  const mapping = { verify, fetch: { ...FETCH, use: "supplies", auth: "header", header: "x-api-key" }, rules: [RULE] };
  const { app, source, records, provider } = await connect(mapping);
  const call = configuredEvent(mappingSchema.parse(mapping), { id: "P1" });
  await app.send(source, call);
  app.clock.advance(HOUR_MS);
  provider.interfere = async () => {
    provider.interfere = undefined;
    records.P1 = { id: "P1", state: "paid", total: "12.50" };
    await app.send(source, call);
    return { status: 200, body: { ...records.P1, state: "open" } };
  };
  await app.drainInbox();
  expect([await causes(app), await app.list("/payments")]).toMatchObject([[], [{ received: "12.50" }]]);
});

test("a fetch that confirms lets the request be read only if the record agrees", async () => {
  const confirms = [
    { path: "state", answer: "data.state" },
    { path: "total", answer: "data.total" },
  ];
  const mapping = {
    verify: { method: "token", header: "x-token" },
    fetch: { ...FETCH, use: "confirms", auth: "header", header: "x-api-key", confirms },
    rules: [RULE],
  };
  const { app, source, records } = await connect(mapping);
  const told = (id) => configuredEvent(mappingSchema.parse(mapping), { id, state: "paid", total: "12.50" });
  records.TRUE = { data: { state: "paid", total: "12.50" } };
  records.FALSE = { data: { state: "open", total: "12.50" } };
  await app.deliver(source, told("TRUE"), told("FALSE"));
  expect(await app.list("/payments")).toMatchObject([{ externalId: "TRUE", received: "12.50" }]);
  expect(await causes(app)).toEqual([expect.stringMatching(/does not confirm the request's state/)]);
});

test("a stored key does not follow a mapping to another address", async () => {
  const app = await startApp();
  const mapping = { verify: { method: "none" }, fetch: { ...FETCH, use: "supplies" }, rules: [RULE] };
  const source = await app.addSource("configurable", { settings: { mapping }, api: { key: "the-key" } });
  const save = (changed) =>
    app.call("PUT", `/sources/${source.slug}/mapping`, { mapping: changed, reason: "It has moved." });
  const moved = { ...mapping, fetch: { ...mapping.fetch, baseUrl: "https://other.example.invalid" } };
  expect((await save(moved)).json.message).toMatch(/given for another address/);
  expect((await save({ verify: { method: "hmac", signature: "header:x" }, rules: [RULE] })).ok).toBe(true);
  expect((await save(moved)).ok).toBe(true);
  expect(await app.sql`select sealed_api_key from sources where id = ${source.id}`).toEqual([{ sealed_api_key: null }]);
});

test("a handler cannot be given a secret that nothing would sign with", async () => {
  const app = await startApp();
  const verify = { method: "public_key", algorithm: "ed25519", signature: "header:x-sign" };
  const secret = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
  const { slug } = await app.addSource("configurable", { secret, settings: { mapping: { verify } } });
  const endpoint = { url: `${app.url}/unused`, mode: "live", source: slug, format: "provider", secret };
  expect((await app.call("POST", "/endpoints", endpoint)).json.message).toMatch(/No secret can sign/);
});
