import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { rehearse } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import {
  newRefundId,
  newTransactionId,
  paymenticPaid,
  paymenticRefund,
  paymenticTransaction,
} from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { MESSAGE_TYPES } from "@/lib/service/operations/message-types";
import { startApp } from "@/testing/app";
import { acknowledge, addEndpoint, announcer, send } from "@/testing/outbox";
import { enqueueMessages } from "./enqueue";

const types = (endpoint) => endpoint.requests.map(({ type }) => type);

test("the standardwebhooks package verifies a message, which shows the payment as the API does", async () => {
  const app = await startApp();
  const endpoint = await addEndpoint(app);
  await app.deliver(await app.addSource(), paymenticPaid("12.50", { externalReferenceId: 'Zażółć "1" \\ 🧾' }));
  await send(app);

  const [{ body, headers }, ...others] = endpoint.requests;
  const verified = new Webhook(endpoint.secret).verify(body, headers);
  const [payment] = await app.list("/payments");
  expect(others).toEqual([]);
  expect(verified).toEqual({ type: "payment.paid", timestamp: expect.any(String), data: expect.any(Object) });
  expect(payment).toMatchObject(verified.data);
  expect(Object.keys(verified.data).sort()).toEqual(Object.keys(MESSAGE_TYPES["payment.paid"].schema.shape).sort());
  expect(await endpoint.messages()).toMatchObject([
    { id: headers["webhook-id"], state: "delivered", about: 'Zażółć "1" \\ 🧾' },
  ]);
  expect(() => new Webhook(endpoint.secret).verify(body.replace("12.50", "99.50"), headers)).toThrow();
});

test("during a rotation both secrets verify, and afterwards only the new one", async () => {
  const app = await startApp();
  const announce = announcer(app);
  const endpoint = await addEndpoint(app);
  const { secret } = await app.api("POST", `/endpoints/${endpoint.id}/rotate-secret`, { overlapHours: 2 });
  async function signers(name) {
    await announce(name);
    await send(app);
    const { id, headers, body } = endpoint.requests.at(-1);
    const at = new Date(headers["webhook-timestamp"] * 1000);
    const signatures = headers["webhook-signature"].split(" ");
    return [secret, endpoint.secret].filter((each) => signatures.includes(new Webhook(each).sign(id, at, body)));
  }
  expect(await signers("a1")).toEqual([secret, endpoint.secret]);
  app.clock.advance(2 * HOUR_MS);
  expect(await signers("a2")).toEqual([secret]);
  expect(JSON.stringify([await endpoint.read(), await app.sql`select details from audit_log`])).not.toContain("whsec_");
});

test("an endpoint gets every type and source of its mode unless it chooses some", async () => {
  const app = await startApp();
  const [shop, other] = [await app.addSource(), await app.addSource()];
  const all = await addEndpoint(app);
  const oneSource = await addEndpoint(app, acknowledge, { source: other.slug });
  const oneType = await addEndpoint(app, acknowledge, { types: ["payment.refunded"] });
  const testMode = await addEndpoint(app, acknowledge, { mode: "test" });
  const id = newTransactionId();
  await app.deliver(shop, paymenticTransaction(id, "PAID", "10.00"));
  await app.deliver(shop, paymenticRefund(id, newRefundId(), "DONE", "4.00"));
  await app.deliver(other, paymenticPaid());
  await send(app);

  expect(types(all).sort()).toEqual(["payment.paid", "payment.paid", "payment.refunded"]);
  expect(oneSource.requests.map(({ data }) => data.source)).toEqual([other.slug]);
  expect(types(oneType)).toEqual(["payment.refunded"]);
  expect(testMode.requests).toEqual([]);
});

test("an endpoint that asks for originals gets an ignored notification once, byte for byte", async () => {
  const app = await startApp();
  const source = await app.addSource("stripe");
  const [plain, withOriginals] = [await addEndpoint(app), await addEndpoint(app, acknowledge, { originals: true })];
  const event = stripeEvent("customer.subscription.updated", { id: "sub_1", object: "subscription", note: "\0" });
  await app.deliver(source, event, event);
  await send(app);

  expect(plain.requests).toEqual([]);
  expect(withOriginals.requests).toMatchObject([
    {
      type: "notification.received",
      data: { type: "customer.subscription.updated", body: event(source.secret).body.toString() },
    },
  ]);
  expect(MESSAGE_TYPES["notification.received"].schema.safeParse(withOriginals.requests[0].data).error).toBeUndefined();
});

test("a message is written once, and not at all if its transaction is undone", async () => {
  const app = await startApp();
  const announce = announcer(app);
  const endpoint = await addEndpoint(app);
  const draft = { type: "payment.paid", mode: "live", subjectId: newId(new Date()), revision: 1, data: () => ({}) };
  await rehearse(app.ctx, (tx) => enqueueMessages(tx, [draft], []));
  await announce("a1", "a1");
  await send(app);
  await announce("a1");
  await send(app);
  expect(endpoint.names()).toEqual(["a1"]);
});

test("an endpoint is refused with the cause", async () => {
  const app = await startApp();
  const testSource = await app.addSource("paymentic", { mode: "test" });
  const viewer = await app.addPerson("viewer");
  for (const [input, cause] of [
    [{ url: "http://10.0.0.7/in" }, "add 10.0.0.7 to QUITTANCE_PRIVATE_HOSTS"],
    [{ url: "shop" }, "starts with https://"],
    [{ source: "nowhere" }, "no source named nowhere"],
    [{ source: testSource.slug }, "is a test source, and this is a live endpoint"],
    [{ types: ["payment.payed"] }, "types.0"],
    [{ ownerId: viewer.id }, "a viewer cannot own work"],
  ]) {
    const reply = await app.call("POST", "/endpoints", { url: "http://127.0.0.1/in", mode: "live", ...input });
    expect(reply.json.message).toContain(cause);
  }
  expect(await app.list("/endpoints")).toEqual([]);
});

test("an endpoint that is named after its host follows a change of URL, and one with a name keeps it", async () => {
  const app = await startApp();
  const url = "http://127.0.0.1:9/moved";
  expect((await (await addEndpoint(app)).change({ url })).name).toBe("127.0.0.1:9");
  expect((await (await addEndpoint(app, acknowledge, { name: "Shop" })).change({ url })).name).toBe("Shop");
});

test("every type of message is listed with its schema", async () => {
  const app = await startApp();
  const listed = await app.list("/message-types");
  expect(listed.map(({ type }) => type)).toEqual(Object.keys(MESSAGE_TYPES));
  expect(listed.find(({ type }) => type === "payment.paid").schema.properties).toMatchObject({
    received: { type: "string" },
    createdAt: { type: "string", format: "date-time" },
  });
});
