// Faults that take several parts of the product together to go wrong.
import { get } from "node:http";
import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startApp } from "@/testing/app";
import { notified, startReconciling, HEADER } from "@/testing/reconciliation";
import { addWallet } from "@/testing/wallets";

/** Copies of a stored notification, all of one instant. */
const multiply = (app, count) => app.sql`
  insert into notifications (id, source_id, external_id, type, origin, fingerprint, body_bytes, received_at, state)
  select (left(id::text, 24) || lpad(to_hex(copy), 12, '0'))::uuid, source_id, repeat('x', 200) || copy, type, origin,
    fingerprint, body_bytes, received_at, 'ignored'
  from notifications, generate_series(1, ${count - 1}::int) copy`;

async function startWithNotifications(count) {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, paymenticPaid());
  await multiply(app, count);
  return { app, source };
}

test("a pool of two serves 30 intakes, debits and replays at once, beside a worker", async () => {
  const app = await startApp({ env: { QUITTANCE_POOL_SIZE: "2" } });
  const [source, wallet] = [await app.addSource(), await addWallet(app, "100.00")];
  await app.deliver(source, paymenticPaid());
  const [{ id }] = await app.list("/notifications");
  app.startWorker();
  const replies = await Promise.all(
    Array.from({ length: 30 }, (_, index) => [
      app.send(source, paymenticPaid()),
      wallet.post("debits", "1.00"),
      app.call("POST", `/notifications/${id}/replay`, { reason: "test", preview: index % 2 === 0 }),
    ]).flat(),
  );
  expect(replies.filter(({ ok }) => !ok)).toEqual([]);
  await expect.poll(() => app.list(`/sources/${source.slug}/balances`)).toMatchObject([{ received: "310.00" }]);
  expect(await wallet.read()).toMatchObject({ balance: "70.00" });
});

test("a replay two days after arrival is not judged by its signature's age", async () => {
  const app = await startApp();
  const source = await app.addSource("stripe");
  await app.send(source, stripeEvent("payment_intent.succeeded", stripePayment(1250, "eur").intent()));
  app.clock.advance(2 * DAY_MS);
  const [{ id }] = await app.list("/notifications");
  await app.api("POST", `/notifications/${id}/replay`, { reason: "test" });
  await app.drainInbox();
  expect(await app.list(`/sources/${source.slug}/balances`)).toMatchObject([{ received: "12.50" }]);
});

test("payments whose references nobody here knows are booked, and raise nothing", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.api("POST", "/invoices", { reference: "ours", amount: "10.00", currency: "PLN", mode: "live" });
  await app.deliver(
    source,
    ...["ours", "theirs", null].map((id) => paymenticPaid("10.00", { externalReferenceId: id })),
  );
  await app.work();
  expect(await app.list(`/sources/${source.slug}/balances`)).toMatchObject([{ received: "30.00" }]);
  expect(await app.list("/exceptions")).toEqual([]);
});

test("120 rows of one instant come once each, in pages of 50", async () => {
  const { app } = await startWithNotifications(120);
  const ids = (await app.list("/notifications", { limit: "50" })).map(({ id }) => id);
  expect([ids.length, new Set(ids).size]).toEqual([120, 120]);
});

test("70,000 named notifications are one bulk replay", async () => {
  const { app } = await startWithNotifications(70_000);
  const ids = (await app.sql`select id from notifications`).map(({ id }) => id);
  expect(await app.api("POST", "/replays", { ids, reason: "test" })).toMatchObject({ total: 70_000 });
}, 120_000);

test("an export whose reader has stalled holds no snapshot, and intake goes on", async () => {
  const { app, source } = await startWithNotifications(50_000);
  const headers = { authorization: `Bearer ${app.key}` };
  const stalled = await new Promise((resolve) => get(`${app.url}/api/v1/exports/notifications`, { headers }, resolve));
  expect(stalled.statusCode).toBe(200);
  await app.deliver(source, paymenticPaid());
  const snapshots = () => app.sql`
    select from pg_stat_activity where datname = current_database() and backend_type = 'client backend'
      and pid <> pg_backend_pid() and (backend_xmin is not null or xact_start is not null)`;
  await expect.poll(snapshots).toHaveLength(0);
  expect(stalled.complete).toBe(false);
  stalled.destroy();
}, 120_000);

test("the ledger's list, its export and a reconciliation agree on a day of 25 hours", async () => {
  const app = await startReconciling();
  await app.sql`update company set time_zone = 'Europe/Warsaw'`;
  const source = await app.addSource();
  const times = ["2026-10-24T21:59:59Z", "2026-10-24T22:00:00Z", "2026-10-25T22:59:59Z", "2026-10-25T23:00:00Z"];
  await app.deliver(source, ...times.map((at, index) => notified(`P${index}`, `${index + 1}1.00`, { at })));
  const day = { first: "2026-10-25", last: "2026-10-25" };
  expect((await app.list("/ledger/transfers", day)).map(({ amount }) => amount).sort()).toEqual(["21.00", "31.00"]);
  const exported = await app.call("GET", `/exports/ledger-journal?${new URLSearchParams(day)}`);
  expect(
    exported.bytes
      .toString()
      .match(/,\d1\.00,/g)
      .sort(),
  ).toEqual([",21.00,", ",31.00,"]);
  const run = await app.reconcile(source, HEADER, { from: "2026-10-25", to: "2026-10-26" });
  expect(run.found).toEqual(["missing_at_provider P1", "missing_at_provider P2"]);
});
