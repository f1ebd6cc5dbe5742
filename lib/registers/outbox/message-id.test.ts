import { expect, test } from "vitest";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { addEndpoint, send } from "@/testing/outbox";

test("a payment that is booked again after a restore is announced under the ids that the app has had", async () => {
  const [lost, restored] = [await startApp(), await startApp()];
  const endpoint = await addEndpoint(lost);
  const { url } = await endpoint.read();
  const copy = await restored.api("POST", "/endpoints", { url, mode: "live" });
  await restored.sql`update endpoints set id = ${endpoint.id} where id = ${copy.id}`;
  async function idsSent(app, ...notifications) {
    const source = await app.addSource("paymentic", { slug: "shop" });
    for (const notification of notifications) await app.deliver(source, notification);
    endpoint.requests = [];
    await send(app);
    return endpoint.requests.map(({ id }) => id);
  }
  const [pending, paid] = ["PENDING", "PAID"].map((status) => paymenticTransaction("P", status, "10.00"));
  const [first, second] = ["R-1", "R-2"].map((id) => paymenticRefund("P", id, "DONE", "4.00"));

  const before = await idsSent(lost, pending, paid, first);
  const after = await idsSent(restored, paid, first, second);
  expect(after).toEqual([before[1], before[2], expect.any(String)]);
  expect(before).not.toContain(after[2]);
});

test.each(["one by one", "in one batch"])("the same news told again has an id of its own, %s", async (how) => {
  const app = await startApp();
  const types = ["payment.paid", "payment.disputed", "payment.updated"];
  const [endpoint, source] = [await addEndpoint(app, undefined, { types }), await app.addSource("adyen")];
  await app.deliver(source, adyenEvent("AUTHORISATION", "P", 5000));
  for (const code of ["CHARGEBACK", "CHARGEBACK_REVERSED", "SECOND_CHARGEBACK"]) {
    await app.send(source, adyenEvent(code, "D", 5000, { originalReference: "P" }));
    if (how === "one by one") await app.drainInbox();
  }
  await app.drainInbox();
  await send(app);
  expect(endpoint.requests.map(({ type, data }) => `${type} ${data.disputed}`)).toEqual([
    "payment.paid 0.00",
    "payment.disputed 50.00",
    "payment.updated 0.00",
    "payment.disputed 50.00",
  ]);
  expect(new Set(endpoint.requests.map(({ id }) => id)).size).toBe(4);
});
