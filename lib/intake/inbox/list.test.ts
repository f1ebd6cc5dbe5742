import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import {
  newRefundId,
  newTransactionId,
  paymenticPaid,
  paymenticRefund,
  paymenticTransaction,
} from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";

const START = "2027-03-01T12:00:00Z";
const invalid = () => paymenticPaid("1.005");
const orphanRefund = () => paymenticRefund(newTransactionId(), newRefundId(), "DONE", "1.00");

test("every combination of filters pages through exactly its rows, newest first", async () => {
  const app = await startApp({ now: START });
  const sources = [await app.addSource(), await app.addSource()];
  for (let round = 0; round < 4; round++) {
    for (const source of sources)
      await app.deliver(source, paymenticPaid("1.00"), paymenticPaid("2.00"), invalid(), orphanRefund());
    app.clock.advance(MINUTE_MS);
  }
  const all = await app.list("/notifications");
  expect(all).toHaveLength(32);
  expect(all.map((row) => row.id)).toEqual(
    all
      .map((row) => row.id)
      .sort()
      .reverse(),
  );

  const [from, to] = ["2027-03-01T12:01:00.000Z", "2027-03-01T12:03:00.000Z"];
  const { type } = all.find((row) => row.state === "applied");
  for (const bySource of [{}, { source: sources[0].slug }])
    for (const byState of [{}, { state: "applied" }, { state: "exception" }])
      for (const byType of [{}, { type }])
        for (const range of [{}, { from, to }]) {
          const fields = { ...bySource, ...byState, ...byType };
          const expected = all
            .filter((row) => Object.entries(fields).every(([name, value]) => row[name] === value))
            .filter((row) => !range.from || (row.receivedAt >= from && row.receivedAt < to));
          expect(expected).not.toEqual([]);
          expect(await app.list("/notifications", { ...fields, ...range, limit: "3" })).toEqual(expected);
        }
});

test("a search finds a notification by its own ids and by its payment's, and takes wildcards literally", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const transaction = newTransactionId();
  await app.deliver(source, paymenticTransaction(transaction, "PAID", "7.00", { externalReferenceId: "order_77%" }));
  await app.deliver(source, paymenticPaid("8.00", { externalReferenceId: "orderX779" }));
  const [, wanted] = await app.list("/notifications");

  for (const q of [wanted.id, wanted.externalId, transaction, "order_", ` order_77% `])
    expect(await app.list("/notifications", { q }), q).toEqual([wanted]);
  for (const q of ["%", "\\", "\0"]) expect(await app.list("/notifications", { q }), q).toEqual([]);
});

test("an unknown source or cursor is refused by name", async () => {
  const app = await startApp();
  expect((await app.call("GET", "/notifications?source=nobody")).json.message).toMatch(/no such source/);
  expect((await app.call("GET", "/notifications?cursor=x")).json.message).toMatch(/^cursor/);
});

test("the types are listed once each, by source", async () => {
  const app = await startApp();
  const [busy, quiet] = [await app.addSource(), await app.addSource()];
  await app.deliver(busy, paymenticPaid("1.00"), paymenticPaid("2.00"), orphanRefund());
  await app.deliver(quiet, paymenticPaid("1.00"));
  expect(await app.list("/notification-types")).toHaveLength(2);
  expect(await app.list("/notification-types", { source: quiet.slug })).toHaveLength(1);
});

test("the histogram counts each notification once, where it arrived, in its present state", async () => {
  const app = await startApp({ now: START });
  const source = await app.addSource();
  await app.deliver(source, paymenticPaid("1.00"), paymenticPaid("2.00"), invalid());
  app.clock.advance(2 * HOUR_MS);
  await app.send(source, paymenticPaid("3.00"));

  async function filled(query = "") {
    const { buckets } = await app.api("GET", `/notification-counts?${query}`);
    expect(buckets.length).toBeLessThanOrEqual(73);
    return buckets
      .filter(({ counts }) => Object.keys(counts).length > 0)
      .map(({ from, counts }) => [from.slice(11, 16), counts]);
  }
  const noon = ["12:00", { applied: 2, exception: 1 }];
  expect(await filled()).toEqual([noon, ["14:00", { queued: 1 }]]);
  await app.work();
  expect(await filled()).toEqual([noon, ["14:00", { applied: 1 }]]);
  expect(await filled("state=exception")).toEqual([["12:00", { exception: 1 }]]);
  expect(await filled("from=1970-01-01T00:00:00Z&to=9999-01-01T00:00:00Z")).toEqual([
    ["00:00", { applied: 3, exception: 1 }],
  ]);

  app.clock.advance(5 * DAY_MS);
  await app.work();
  expect(await filled("from=2027-03-01T12:10:00Z&to=2027-03-01T12:20:00Z")).toEqual([noon]);
  expect(await filled("state=exception")).toEqual([["12:00", { exception: 1 }]]);
});
