import { expect, test } from "vitest";
import { storeArrivals } from "@/lib/intake/inbox/arrival";
import { claimBatch } from "@/lib/intake/inbox/claim";
import { transaction } from "@/lib/kernel/context";
import { newTransactionId, paymenticPaid, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { findSource } from "@/lib/registers/sources/find";
import { verifierOf } from "@/lib/registers/sources/verifier";
import { startApp } from "@/testing/app";
import { openExceptions, postedAs } from "@/testing/exceptions";
import { previewBulkReplay } from "./preview";
import { runBulkReplays, SLICE } from "./run";

/** Puts notifications in the lane as if processing had kept failing, for a cause that is now gone. */
async function strand(app, source, notifications) {
  const arrivals = notifications.map((each) => ({ ...each(source.secret), receivedAt: app.ctx.now() }));
  await transaction(app.ctx, async (tx) =>
    storeArrivals(tx, verifierOf(tx, await findSource(tx, source.slug)), arrivals),
  );
  await app.sql`update notifications set state = 'exception', due_at = null where state = 'queued'`;
}

const many = (count) => Array.from({ length: count }, () => paymenticPaid("10.00"));
const filter = { state: "exception" };

test("the preview gives the count and the money that then moves, counting each payment once", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const twice = newTransactionId();
  await strand(app, source, [
    paymenticTransaction(twice, "PAID", "5.00"),
    ...many(300),
    paymenticPaid("ten"),
    paymenticTransaction(twice, "PAID", "5.00"),
  ]);
  const preview = await app.api("POST", "/replays/preview", { filter });
  expect(preview).toMatchObject({
    count: 303,
    rehearsed: 303,
    outcomes: { applied: 301, unchanged: 1, invalid: 1 },
    effect: [{ kind: "payment", amount: "3005.00" }],
  });
  expect(await postedAs(app, "payment")).toEqual([]);

  app.clock.advance(10);
  await strand(app, source, many(1));
  const support = await app.addPerson("support");
  const { id } = await support.api("POST", "/replays", { filter, asOf: preview.asOf, reason: "The fault is mended" });
  await app.work();
  expect(await app.api("GET", `/replays/${id}`)).toMatchObject({
    status: "done",
    total: 303,
    counts: { ...preview.outcomes, pending: 0, queued: 0 },
  });
  expect(await app.sql`select sum(amount)::int from transfers`).toEqual([{ sum: 3005 }]);
  const [invalid] = await app.list(`/replays/${id}/results`, { result: "invalid" });
  expect(invalid.note).toContain("amount");
  expect(await openExceptions(app, { kind: "invalid_data" })).toMatchObject([
    { notificationId: invalid.id, owner: { id: support.id } },
  ]);
});

test("live traffic goes first, and another process finishes what one began", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await strand(app, source, many(SLICE + 50));
  const { id } = await app.api("POST", "/replays", { filter, reason: "Mended" });
  await runBulkReplays(app.ctx);
  await app.send(source, paymenticPaid("1.00", {}, { id: "live" }));
  expect((await claimBatch(app.ctx, crypto.randomUUID())).map(({ externalId }) => externalId)).toContain("live");

  app.clock.advance(60_000);
  app.startWorker(app.newContext());
  app.startWorker(app.newContext());
  await expect
    .poll(() => app.api("GET", `/replays/${id}`), { timeout: 60_000 })
    .toMatchObject({ status: "done", counts: { applied: SLICE + 50 } });
  expect(await app.sql`select count(*)::int from replays`).toEqual([{ count: SLICE + 50 }]);
}, 90_000);

test("cancelling stops all that is not yet in the inbox's queue", async () => {
  const app = await startApp();
  await strand(app, await app.addSource(), many(SLICE + 50));
  const { id } = await app.api("POST", "/replays", { filter, reason: "Mended" });
  await runBulkReplays(app.ctx);
  await app.api("POST", `/replays/${id}/cancel`, {});
  await app.work();
  expect(await app.api("GET", `/replays/${id}`)).toMatchObject({
    status: "canceled",
    finishedAt: expect.any(String),
    counts: { applied: SLICE, pending: 50 },
  });
  expect(await app.list("/notifications", filter)).toHaveLength(50);
  expect((await app.call("POST", `/replays/${id}/cancel`, {})).status).toBe(409);
});

test("a choice is one of ids, a filter and exceptions, and a slip never replays the whole inbox", async () => {
  const app = await startApp();
  await app.deliver(await app.addSource(), paymenticPaid("ten"), paymenticPaid());
  const [{ groupId, notificationId }] = await openExceptions(app);
  const start = (fields) => app.call("POST", "/replays", { reason: "Try", ...fields });
  for (const fields of [
    {},
    { ids: [], filter },
    { filter: { status: "exception" } },
    { filter, preview: true },
    { exceptions: {} },
    { filter, reason: "" },
  ])
    expect((await start(fields)).status, JSON.stringify(fields)).toBe(400);
  expect((await start({ ids: [] })).status).toBe(422);
  expect((await start({ exceptions: { groups: [groupId] } })).json.total).toBe(1);
  const ids = [notificationId, ...Array.from({ length: 70_000 }, () => crypto.randomUUID())];
  expect((await start({ ids })).json.total).toBe(1);
});

test("a preview that cannot cover all takes what is not booked first, and says how much of that is left", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, ...many(4));
  await strand(app, source, many(3));
  const preview = (most) => previewBulkReplay(app.ctx, { userId: app.adminId, role: "admin" }, { filter: {} }, most);
  expect(await preview(2)).toMatchObject({ count: 7, rehearsed: 2, unbookedLeft: 1, effect: [{ amount: "20.00" }] });
  expect(await preview(4)).toMatchObject({ unbookedLeft: 0, outcomes: { applied: 3, unchanged: 1 } });
});
