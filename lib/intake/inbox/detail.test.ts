import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { newTransactionId, paymenticPaid, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startApp } from "@/testing/app";
import { maskBody } from "./detail-content";

async function appWith(notification, provider = "paymentic") {
  const app = await startApp({ now: new Date() });
  const source = await app.addSource(provider);
  await app.deliver(source, notification);
  const [{ id }] = await app.list("/notifications");
  return { app, source, path: `/notifications/${id}` };
}

test("the timeline holds every receipt, attempt and replay in order, and the record names its owner", async () => {
  const paid = paymenticPaid("10.00");
  const { app, source, path } = await appWith(paid);
  const owner = await app.addPerson("support");
  expect((await app.api("GET", path)).owner.id).toBe(app.adminId);
  await app.api("POST", `${path}/replay`, { reason: "ticket 12", ownerId: owner.id });
  await app.drainInbox();
  app.clock.advance(1000);
  await app.deliver(source, paid);

  expect(await app.api("GET", path)).toMatchObject({
    receipts: 2,
    owner: { id: owner.id },
    transfers: [{ kind: "payment", amount: "10.00", debit: "provider_balance", credit: "collections" }],
    timeline: [
      { step: "receipt", kind: "first" },
      { step: "attempt", outcome: "applied" },
      { step: "replay", reason: "ticket 12", by: { id: app.adminId }, owner: { id: owner.id } },
      { step: "attempt", outcome: "unchanged" },
      { step: "receipt", kind: "repeat" },
    ],
  });
});

test("a preview says what would be booked, and leaves no trace", async () => {
  const { app, source, path } = await appWith(paymenticPaid("10.00"));
  expect((await app.api("POST", `${path}/replay`, { preview: true })).preview).toMatchObject({
    outcome: "unchanged",
    transfers: [],
  });

  await app.send(source, paymenticPaid("4.00"));
  const [queued] = await app.list("/notifications", { state: "queued" });
  const { preview } = await app.api("POST", `/notifications/${queued.id}/replay`, { preview: true });
  expect(preview).toMatchObject({ outcome: "applied", transfers: [{ kind: "payment", amount: "4.00" }] });
  expect(await app.api("GET", `/notifications/${queued.id}`)).toMatchObject({
    state: "queued",
    transfers: [],
    timeline: [{ step: "receipt" }],
  });
  expect(await app.list("/payments")).toHaveLength(1);
});

test("a replay needs a reason and a notification that exists", async () => {
  const { app, path } = await appWith(paymenticPaid("10.00"));
  expect((await app.call("POST", `${path}/replay`, {})).json.message).toBe("reason: is required");
  for (const body of [{ reason: "x" }, { preview: true }])
    expect((await app.call("POST", `/notifications/${randomUUID()}/replay`, body)).status).toBe(404);
});

test("other content under the same id can be read beside the first", async () => {
  const version = (amount) => paymenticTransaction(transaction, "PAID", amount, {}, { id: "same" });
  const transaction = newTransactionId();
  const { app, source, path } = await appWith(version("10.00"));
  await app.deliver(source, version("99.00"));
  const { timeline, openExceptions } = await app.api("GET", path);
  const conflict = timeline.find((step) => step.kind === "conflict");
  expect(openExceptions).toHaveLength(1);
  expect((await app.api("GET", `${path}/content`)).body).toContain("10.00");
  expect((await app.api("GET", `${path}/content?receipt=${conflict.id}`)).body).toContain("99.00");
});

test("the screen's copy masks secrets, the download is exact, and a viewer gets neither", async () => {
  const intent = stripePayment(500).intent("succeeded", { client_secret: "pi_1_secret_2" });
  const { app, path } = await appWith(stripeEvent("payment_intent.succeeded", intent), "stripe");
  const content = await app.api("GET", `${path}/content`);
  expect(content.body).toContain(intent.id);
  expect(JSON.stringify(content)).not.toMatch(/pi_1_secret_2|v1=/);

  const download = await app.call("GET", `${path}/body`);
  expect(JSON.parse(download.bytes).data.object.client_secret).toBe("pi_1_secret_2");
  expect(download.headers.get("content-type")).toBe("application/octet-stream");

  const viewer = await app.addPerson("viewer");
  expect((await viewer.call("GET", path)).status).toBe(200);
  for (const part of ["body", "content"]) expect((await viewer.call("GET", `${path}/${part}`)).status).toBe(403);

  await app.sql`update receipts set body = null`;
  expect((await app.call("GET", `${path}/body`)).status).toBe(410);
  expect((await app.api("GET", `${path}/content`)).body).toBeNull();
});

test.each([
  ['{"a": "secret", "b": "c"}', '{"a": "secret", "b": "c"}'],
  ['{"secret": null, "api_key" : "a\\"b"}', '{"secret": null, "api_key" : "••••••••"}'],
  ['{"a":{"password":"cut sho', '{"a":{"password":"••••••••"'],
])("masking %s", (body, shown) => {
  expect(maskBody(body)).toBe(shown);
});

test("masking copes with the largest bodies, however odd", () => {
  for (const body of [
    '"'.repeat(2 ** 20),
    `"${'\\"'.repeat(2 ** 19)}`,
    `"a"${" ".repeat(2 ** 20)}`,
    `"a":${" ".repeat(2 ** 20)}`,
  ])
    expect(maskBody(body) === body).toBe(true);
});
