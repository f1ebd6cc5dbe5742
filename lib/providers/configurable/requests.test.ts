import { expect, test } from "vitest";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { configuredEvent } from "@/lib/providers/configurable/samples";
import { startApp } from "@/testing/app";

const verify = { method: "hmac", signature: "header:x-mac" };
const RULE = { kind: "payment", paymentId: "id", amount: "sum", unit: "major", currency: "=EUR", status: "=paid" };
const FORM = { "content-type": "application/x-www-form-urlencoded; charset=utf-8" };

async function start(mapping) {
  const app = await startApp();
  const source = await app.addSource("configurable", { settings: { mapping } });
  const deliver = (body, headers) => app.deliver(source, configuredEvent(mappingSchema.parse(mapping), body, headers));
  return { app, source, deliver };
}

test("a type and a time in headers are read by a mapping that was mended after the arrival", async () => {
  const rules = [{ ...RULE, types: ["paid"] }];
  const { app, source, deliver } = await start({ verify, delivery: { type: "header:x-wrong" }, rules });
  await deliver({ id: "p1", sum: 5 }, { "x-topic": "paid", "x-at": "2026-11-05T10:00:00Z" });
  const [{ id, state }] = await app.list("/notifications");
  expect(state).toBe("exception");

  const mapping = { verify, delivery: { type: "header:x-topic", time: "header:x-at" }, rules };
  await app.api("PUT", `/sources/${source.slug}/mapping`, { mapping, reason: "the right headers" });
  await app.api("POST", `/notifications/${id}/replay`, { reason: "mended" });
  await app.drainInbox();
  expect(await app.list("/payments")).toMatchObject([{ received: "5.00", paidAt: "2026-11-05T10:00:00.000Z" }]);
});

test("a form is read and signed by its fields, and JSON is JSON whatever it is called", async () => {
  const { app, deliver } = await start({
    verify: { ...verify, signed: "{field:id}|{field:sum}" },
    rules: [{ ...RULE, reference: '["order[no]"]' }],
  });
  await deliver("id=p1&sum=12.50&order%5Bno%5D=A+1%2F2&signature=abc", FORM);
  const [{ id }] = await app.list("/notifications");
  await deliver({ id: "p2", sum: 3 }, FORM);
  expect(await app.list("/payments")).toMatchObject([
    { externalId: "p2", received: "3.00" },
    { externalId: "p1", received: "12.50", reference: "A 1/2" },
  ]);
  expect((await app.api("GET", `/notifications/${id}/content`)).body).toMatch(/^id=p1&.*&signature=•+$/);
});
