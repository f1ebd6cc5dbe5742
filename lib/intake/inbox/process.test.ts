import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { paymenticEvent, paymenticPaid, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startApp } from "@/testing/app";
import { bookBatch } from "./book-batch";
import { claimBatch, LEASE_MS } from "./claim";
import { finishBatch, LeaseLost } from "./finish";
import { MAX_CRASHES, MAX_TRIES, beginRetry } from "./retry";

const QUIET = { env: { QUITTANCE_LOG_LEVEL: "silent" } };
const outcomes = async (app, id) =>
  (await app.sql`select outcome from attempts where notification_id = ${id} order by number`).map(
    ({ outcome }) => outcome,
  );
const received = async (app, source) => (await app.list(`/sources/${source.slug}/balances`))[0]?.received;

/** Makes the ledger refuse one amount, which is after the payment's row has been written. */
const poison = (app) => app.sql`alter table transfers add constraint poison check (amount <> 13)`;

test("a record that fails is rolled back alone, backs off, and after its last try goes to its owner", async () => {
  const app = await startApp(QUIET);
  const source = await app.addSource();
  await poison(app);
  await app.deliver(
    source,
    ...Array.from({ length: 50 }, (_, index) => paymenticPaid(index === 2 ? "13.00" : "10.00")),
  );
  expect([await received(app, source), (await app.list("/payments")).length]).toEqual(["490.00", 49]);

  const [{ id }] = await app.list("/notifications", { state: "retrying" });
  const waits = [];
  for (let tries = 1; tries < MAX_TRIES; tries++) {
    const [{ due }] =
      await app.sql`select extract(epoch from due_at)::float * 1000 as due from notifications where id = ${id}`;
    waits.push(due - app.clock.now());
    app.clock.advance(waits.at(-1) + 1);
    await app.drainInbox();
  }
  expect(waits).toEqual(waits.toSorted((a, b) => a - b));
  expect(await outcomes(app, id)).toEqual(Array(MAX_TRIES).fill("failed"));
  expect(await app.list("/exceptions", { status: "open" })).toMatchObject([
    { kind: "processing_failed", owner: { id: app.adminId } },
  ]);

  await app.sql`alter table transfers drop constraint poison`;
  await app.api("POST", `/notifications/${id}/replay`, { reason: "mended" });
  await app.drainInbox();
  expect([await received(app, source), await app.list("/exceptions", { status: "open" })]).toEqual(["503.00", []]);
});

test("work whose worker died is taken up when the lease ends; the late worker then writes nothing", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.send(source, paymenticPaid());
  const lease = newId(app.clock.now());
  const batch = await claimBatch(app.ctx, lease);
  await app.drainInbox();
  expect(await received(app, source)).toBeUndefined();

  app.clock.advance(LEASE_MS);
  await app.drainInbox();
  await expect(transaction(app.ctx, async (tx) => finishBatch(tx, lease, await bookBatch(tx, batch)))).rejects.toThrow(
    LeaseLost,
  );
  expect([await outcomes(app, batch[0].id), await received(app, source)]).toEqual([["crashed", "applied"], "10.00"]);
});

test("a record that keeps killing the worker ends in the lane, and the rest of its batch is booked", async () => {
  const app = await startApp();
  const source = await app.addSource();
  for (const amount of ["13.00", "10.00"]) await app.send(source, paymenticPaid(amount));
  const [killer] = await claimBatch(app.ctx, newId(app.clock.now()));
  for (let crashes = 1; crashes < MAX_CRASHES; crashes++) {
    app.clock.advance(LEASE_MS);
    const lease = newId(app.clock.now());
    await beginRetry(app.ctx, (await claimBatch(app.ctx, lease)).slice(0, 1), lease);
  }
  app.clock.advance(LEASE_MS);
  await app.drainInbox();
  expect(await outcomes(app, killer.id)).toEqual(Array(MAX_CRASHES).fill("crashed"));
  expect(await app.list("/exceptions", { status: "open" })).toMatchObject([{ kind: "processing_failed" }]);
  expect(await received(app, source)).toBe("10.00");
});

test.each([
  { crashes: 1, commits: 1 },
  { crashes: 2, commits: 2 },
  { crashes: 3, commits: 30 },
])("after $crashes crashes, a batch of 30 is booked in $commits commits", async ({ crashes, commits }) => {
  const app = await startApp();
  const source = await app.addSource();
  await Promise.all(Array.from({ length: 30 }, () => app.send(source, paymenticPaid())));
  await app.sql`update notifications set tries = ${crashes}, attempts = ${crashes}`;
  await app.drainInbox();
  expect(await app.sql`select distinct xmin::text from transfers`).toHaveLength(commits);
  expect(await received(app, source)).toBe("300.00");
});

test("a crash on the last allowed try does not cost the booking", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.send(source, paymenticPaid());
  await app.sql`update notifications set tries = ${MAX_TRIES}, attempts = ${MAX_TRIES}`;
  await app.drainInbox();
  expect(await received(app, source)).toBe("10.00");
});

test("invalid data goes to the source's owner at once, naming the field; after a replay it is the replayer's", async () => {
  const app = await startApp();
  const [owner, replayer] = [await app.addPerson("support"), await app.addPerson("support")];
  const source = await app.addSource("paymentic", { supportOwnerId: owner.id });
  await app.deliver(source, paymenticPaid("ten"));
  const open = () => app.list("/exceptions", { status: "open" });
  expect(await open()).toMatchObject([
    { kind: "invalid_data", cause: expect.stringMatching(/^amount .*"ten"/), owner: { id: owner.id } },
  ]);

  const [{ id }] = await app.list("/notifications");
  await replayer.api("POST", `/notifications/${id}/replay`, { reason: "another look" });
  await app.drainInbox();
  expect(await open()).toMatchObject([{ owner: { id: replayer.id } }]);
});

test("ids that Postgres cannot hold, or cannot index, stay distinct payments", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const ids = ["a\0", "a\\u0000", "a\ud800", "a\ud801", `${"x".repeat(9000)}1`, `${"x".repeat(9000)}2`, '{"},NULL'];
  await app.deliver(source, ...ids.map((id) => paymenticTransaction(id, "PAID", "1.00", { externalReferenceId: id })));
  expect(await received(app, source)).toBe("7.00");
});

test("test money is ignored by a live source; live money at a test source is raised", async () => {
  const app = await startApp();
  const paid = (livemode) => stripeEvent("payment_intent.succeeded", stripePayment(100).intent(), { livemode });
  await app.deliver(await app.addSource("stripe"), paid(false));
  await app.deliver(await app.addSource("stripe", { mode: "test" }), paid(true));
  expect((await app.list("/notifications")).map(({ state }) => state)).toEqual(["exception", "ignored"]);
  expect(await app.list("/payments")).toEqual([]);
});

test("the roll-ups equal the rows, before and after they are folded", async () => {
  const app = await startApp();
  const source = await app.addSource();
  for (const notification of [paymenticPaid(), paymenticPaid("ten"), paymenticEvent("OTHER", {}), paymenticPaid()])
    await app.deliver(source, notification);
  const counts = async () =>
    Object.fromEntries(
      await app.sql`select state, sum(count)::int from inbox_totals group by 1 having sum(count) <> 0`.values(),
    );
  for (const aheadMs of [0, 50 * HOUR_MS, 0]) {
    expect([await counts(), await received(app, source)]).toEqual([{ applied: 2, exception: 1, ignored: 1 }, "20.00"]);
    app.clock.advance(aheadMs);
    await app.work();
  }
  expect(
    await app.sql`select from inbox_totals where not folded union all select from ledger_totals where not folded`,
  ).toHaveLength(0);
});
