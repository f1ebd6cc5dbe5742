import { expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { heal, raise } from "@/testing/exceptions";
import { addEndpoint, send } from "@/testing/outbox";

test("each figure counts what its list holds, as payments change and the time zone moves", async () => {
  const app = await startApp({ now: "2027-03-03T23:30:00Z" });
  const [source, trial] = [await app.addSource(), await app.addSource("paymentic", { mode: "test" })];
  const statuses = { A: "PAID", B: "PAID", C: "FAILED", D: "EXPIRED", E: "PENDING" };
  await app.deliver(
    source,
    ...Object.entries(statuses).map(([id, status]) => paymenticTransaction(id, status, "10.00")),
  );
  await app.deliver(trial, paymenticTransaction("T", "PAID", "10.00"));
  app.clock.advance(HOUR_MS);
  await app.deliver(source, paymenticTransaction("C", "PAID", "10.00"), paymenticRefund("A", "R", "DONE", "4.00"));
  const read = (query = "") => app.api("GET", `/trends?firstDay=2027-03-03&lastDay=2027-03-04${query}`);
  const paidByDay = async () => (await read()).days.map(({ paid }) => paid);

  const { total, days, money } = await read();
  expect(total).toMatchObject({ paid: 3, unsuccessful: 1, unfinished: 1, successRate: 0.75, refunds: 1, disputes: 0 });
  expect(money).toEqual([{ currency: "PLN", received: "30.00", refunded: "4.00", disputed: "0.00" }]);
  for (const { from, to, paid } of days)
    expect(await app.list("/payments", { from, to, mode: "live", status: "paid" })).toHaveLength(paid);
  expect([await paidByDay(), (await read(`&source=${trial.slug}`)).total.paid]).toEqual([[2, 1], 1]);
  await app.work();
  expect(await paidByDay()).toEqual([2, 1]);
  await app.api("PATCH", "/company", { timeZone: "Asia/Kolkata" });
  expect(await paidByDay()).toEqual([0, 3]);

  const refused = ["firstDay=2027-03-05&lastDay=2027-03-04", "firstDay=2026-03-03&lastDay=2027-03-04"];
  for (const query of refused) expect((await app.call("GET", `/trends?${query}`)).status).toBe(400);
});

test("delays are counted once, under the next round number", async () => {
  const app = await startApp({ now: "2027-03-03T10:00:00Z" });
  const [source, endpoint] = [await app.addSource(), await addEndpoint(app)];
  await app.deliver(source, paymenticTransaction("A", "PAID", "10.00"), paymenticTransaction("B", "PAID", "10.00"));
  await app.send(source, paymenticTransaction("C", "PAID", "10.00"));
  await raise(app, { key: "one", kind: "invalid_data", cause: "No amount.", sourceId: source.id });
  app.clock.advance(2 * MINUTE_MS);
  await app.drainInbox();
  app.clock.advance(3 * SECOND_MS);
  await send(app);
  app.clock.advance(2 * HOUR_MS);
  await app.api("POST", `/messages/${(await endpoint.messages())[0].id}/replay`, { reason: "Once more" });
  await send(app);
  await heal(app, "one");

  const { toBooking, toApp, toClose } = (await app.api("GET", `/trends?source=${source.slug}`)).total;
  expect(toBooking).toMatchObject({ count: 3, halfUnderSeconds: 1, mostUnderSeconds: 300 });
  expect([endpoint.requests.length, toApp.steps]).toEqual([
    4,
    [
      { underSeconds: 5, count: 1 },
      { underSeconds: 300, count: 2 },
    ],
  ]);
  expect(toClose.steps).toEqual([{ underSeconds: 14_400, count: 1 }]);
});
