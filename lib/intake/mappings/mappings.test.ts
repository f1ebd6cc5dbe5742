import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { bookBatch } from "@/lib/intake/inbox/book-batch";
import { claimBatch } from "@/lib/intake/inbox/claim";
import { finishBatch, LeaseLost } from "@/lib/intake/inbox/finish";
import { transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { configuredEvent } from "@/lib/providers/configurable/samples";
import { startApp } from "@/testing/app";

const PAYMENT = {
  kind: "payment",
  types: ["paid"],
  paymentId: "id",
  amount: "sum",
  unit: "minor",
  currency: "=EUR",
  status: "=paid",
  reference: "order",
};
const REFUND = {
  kind: "refund",
  types: ["back"],
  paymentId: "id",
  id: "refund",
  amount: "sum",
  unit: "hundredths",
  status: "=moved",
};

const mappingWith = (payment = {}, refund = {}, verify = {}) => ({
  verify: { method: "hmac", signature: "header:x-mac", ...verify },
  delivery: { id: ["notice"], type: "type" },
  rules: [
    { ...PAYMENT, ...payment },
    { ...REFUND, ...refund },
  ],
});

let notices = 0;
const event = (fields) =>
  configuredEvent(mappingSchema.parse(mappingWith()), {
    notice: ++notices,
    type: "paid",
    id: "p1",
    order: "o1",
    sum: 1000,
    ...fields,
  });

async function start(settings = { mapping: mappingWith() }) {
  const app = await startApp();
  const source = await app.addSource("configurable", { settings });
  const path = `/sources/${source.slug}/mapping`;
  return {
    app,
    source,
    path,
    save: (mapping, more) => app.api("PUT", path, { mapping, reason: "a change", ...more }),
    preview: (mapping, sample) => app.api("POST", `${path}/preview`, { mapping, sample }),
    books: async () =>
      (await app.list(`/sources/${source.slug}/balances`)).map(({ received, refunded }) => `${received} ${refunded}`),
  };
}

test("what came before the mapping is an exception until one is saved, and attempts name their version", async () => {
  const { app, source, path, save, books } = await start({ mapping: { verify: mappingWith().verify } });
  await app.deliver(source, event(), event({ id: "p2" }));
  expect(await app.list("/notifications", { state: "exception" })).toHaveLength(2);
  expect(await save(mappingWith())).toMatchObject({ status: "unreviewed", version: 2, rebooked: 2 });
  expect(await books()).toEqual(["20.00 0.00"]);
  expect(
    (await app.sql`select distinct mapping_version as v, outcome from attempts order by 1`).map(Object.values),
  ).toEqual([
    [1, "invalid"],
    [2, "applied"],
  ]);
  expect(await app.list(`${path}/versions`, { limit: 1 })).toMatchObject([
    { version: 2, reason: "a change" },
    { version: 1, savedBy: null },
  ]);
});

test("an export imports into another source, and holds no secret", async () => {
  const { app, source, path } = await start({ preset: "paddle" });
  const exported = await app.api("GET", path);
  expect(JSON.stringify(exported)).not.toContain(source.secret);
  const other = await app.addSource("configurable");
  await app.api("PUT", `/sources/${other.slug}/mapping`, { mapping: exported.mapping, reason: "import" });
  expect((await app.api("GET", `/sources/${other.slug}/mapping`)).mapping).toEqual(exported.mapping);
});

test("a save is refused after another's, for an unfit secret, for a built-in provider and for other roles", async () => {
  const { app, path, save } = await start();
  await save(mappingWith(), { basedOn: 1 });
  await expect(save(mappingWith(), { basedOn: 1 })).rejects.toThrow(/409.*saved version 2/);
  await expect(save(mappingWith({ unit: "cents" }))).rejects.toThrow(/mapping.rules.0.unit/);
  const change = { mapping: mappingWith({}, {}, { key: "hex" }), reason: "why" };
  const worded = await app.addSource("configurable", { secret: "words, not digits" });
  await expect(app.api("PUT", `/sources/${worded.slug}/mapping`, change)).rejects.toThrow(/422.*not hex/);
  await expect(app.api("PUT", `/sources/${(await app.addSource("stripe")).slug}/mapping`, change)).rejects.toThrow(
    /built in/,
  );
  await expect((await app.addPerson("finance")).api("PUT", path, change)).rejects.toThrow(/403/);
});

test("another unit is saved only with a rebooking, which posts the difference", async () => {
  const { app, source, path, save, books } = await start({ mapping: mappingWith({ unit: "major" }) });
  await app.deliver(source, event());
  expect(await app.api("POST", `${path}/impact`, { mapping: mappingWith() })).toMatchObject({
    checked: 1,
    otherIds: 0,
    otherFacts: 1,
  });
  await expect(save(mappingWith())).rejects.toThrow(/rebook: is required/);
  expect(await books()).toEqual(["1000.00 0.00"]);
  expect(await save(mappingWith(), { rebook: true })).toMatchObject({ rebooked: 1 });
  expect(await books()).toEqual(["10.00 0.00"]);
  expect(await app.list("/exceptions", { status: "open" })).toEqual([]);
});

test("other ids are saved only with a rebooking, after which more news books nothing twice", async () => {
  const { app, source, save, books } = await start();
  const invoice = await app.api("POST", "/invoices", {
    reference: "o1",
    amount: "10.00",
    currency: "EUR",
    mode: "live",
  });
  const refund = () => event({ type: "back", refund: "r1", slip: "s1", sum: 300 });
  await app.deliver(source, event(), refund());
  const before = await app.api("GET", `/invoices/${invoice.id}`);
  for (const mapping of [
    mappingWith({}, { id: "slip" }),
    mappingWith({ paymentId: "order" }, { paymentId: "order", id: "slip" }),
  ]) {
    await expect(save(mapping)).rejects.toThrow(/409.*rebook: is required/);
    await save(mapping, { rebook: true });
    await app.deliver(source, event(), refund());
    expect(await books()).toEqual(["10.00 3.00"]);
  }
  expect(await app.list("/payments", { status: "paid" })).toMatchObject([{ externalId: "o1" }]);
  expect(await app.api("GET", `/invoices/${invoice.id}`)).toMatchObject({ paid: before.paid, status: before.status });
  expect(await app.list("/exceptions", { status: "open" })).toEqual([]);
});

test("when another event takes over under other ids, what the first one booked is taken back", async () => {
  const { app, source, save, books } = await start();
  await app.deliver(source, event(), event({ type: "completed" }));
  await save(mappingWith({ types: ["completed"], paymentId: "order" }), { rebook: true });
  for (const { id } of await app.list("/notifications"))
    await app.api("POST", `/notifications/${id}/replay`, { reason: "all" });
  await app.drainInbox();
  expect(await books()).toEqual(["10.00 0.00"]);
});

test("a worker that read the old ids cannot book under them afterwards", async () => {
  const { app, source, save, books } = await start();
  await app.send(source, event());
  const leaseId = newId(app.ctx.now());
  const claimed = await claimBatch(app.ctx, leaseId);
  await save(mappingWith({ paymentId: "order" }));
  await expect(
    transaction(app.ctx, async (tx) => finishBatch(tx, leaseId, await bookBatch(tx, claimed))),
  ).rejects.toThrow(LeaseLost);
  await app.drainInbox();
  expect(await books()).toEqual(["10.00 0.00"]);
});

test("ids cannot change where not all can be rebooked, but a path may gain an alternative", async () => {
  const { app, source, save } = await start();
  await app.deliver(source, event({ order: null }));
  await expect(save(mappingWith({ paymentId: "order" }), { rebook: true })).rejects.toThrow(/cannot read 1 of/);
  expect(await save(mappingWith({ paymentId: "id | order" }))).toMatchObject({ version: 2 });
});

test("a preview shows the difference for a stored notification, and changes nothing", async () => {
  const { app, source, preview, books } = await start();
  await app.deliver(source, event());
  const [{ id }] = await app.list("/notifications");
  expect(await preview(mappingWith(), { notificationId: id })).toMatchObject({
    signature: { cause: null },
    outcome: "unchanged",
    transfers: [],
  });
  expect((await preview(mappingWith({ unit: "major" }), { notificationId: id })).transfers).toMatchObject([
    { amount: "990.00" },
  ]);
  const pasted = await preview(mappingWith(), { body: '{"type":"paid","id":"p2","sum":5,"api_key":"hidden"}' });
  expect(pasted).toMatchObject({
    signature: { cause: expect.stringMatching(/missing/) },
    transfers: [{ amount: "0.05" }],
  });
  expect(JSON.stringify(pasted)).not.toContain("hidden");
  expect([await books(), (await app.list("/payments")).length]).toEqual([["10.00 0.00"], 1]);
  const other = await app.addSource("configurable");
  await expect(
    app.api("POST", `/sources/${other.slug}/mapping/preview`, {
      mapping: mappingWith(),
      sample: { notificationId: id },
    }),
  ).rejects.toThrow(/404/);
});

test("a preview says why a signature fails, without giving the right one", async () => {
  const { app, source, preview } = await start();
  const mac = (text, key = source.secret) => createHmac("sha256", key).update(text).digest("hex");
  const why = async (body, signature) =>
    (await preview(mappingWith(), { body, headers: { "X-Mac": signature } })).signature;
  expect((await why('{ "a": "b c" }', mac('{"a":"b c"}'))).hint).toMatch(/without its indentation/);
  expect((await why("{}", `sha256=${mac("{}")}`)).hint).toMatch(/begins with "sha256="/);
  const hopeless = await why("{}", mac("{}", "another"));
  expect(hopeless).toMatchObject({ hint: null, signedText: "{}" });
  expect(JSON.stringify(hopeless)).not.toContain(mac("{}"));

  await app.send(source, { headers: { "x-mac": mac("{}", Buffer.from(source.secret, "hex")) }, body: "{}" });
  await expect.poll(() => app.list("/rejections")).toHaveLength(1);
  const [{ id }] = await app.list("/rejections");
  expect((await preview(mappingWith(), { rejectionId: id })).signature.hint).toBe(
    "It matches with the secret read as hex.",
  );
});
