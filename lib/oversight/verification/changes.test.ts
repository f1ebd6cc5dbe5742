import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { tellStories } from "@/lib/oversight/samples/stories";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { addInvoice } from "@/testing/exceptions";
import { startWithProcessor } from "@/testing/wallets";
import { ROWS_PER_STEP } from "./contract/check";
import { verify } from "./run";
import { startVerification } from "./start";

/** Other databases' transactions on the server can make a run cover rows again that the run before it covered. */
async function verifyWhenSettled(app) {
  const [{ xid }] = await app.sql`select pg_current_xact_id()::text as xid`;
  const isSettled = async () =>
    (await app.sql`select pg_snapshot_xmin(pg_current_snapshot()) > ${xid}::xid8 as is`)[0].is;
  await expect.poll(isSettled, { timeout: 60_000 }).toBe(true);
  await verify(app.ctx);
}

async function startVerified() {
  const { app, source, newWallet } = await startWithProcessor();
  const shop = await app.addSource();
  await addInvoice(app, "old", "10.00");
  await app.deliver(shop, paymenticPaid("10.00", { externalReferenceId: "old" }), paymenticPaid("7.00"));
  await app.work();
  await verifyWhenSettled(app);
  return { app, source, shop, newWallet };
}

async function nextDay(app) {
  app.clock.advance(DAY_MS);
  await app.work();
  const [run] = await app.list("/verifications");
  return { ...run, failing: run.checks.filter(({ failed }) => failed).map(({ name }) => name) };
}

const counts = ({ checks }) => Object.fromEntries(checks.map(({ name, checked }) => [name, checked]));

test("the daily run covers every new record of each kind, over more than one step, and no old one", async () => {
  const { app, source, newWallet } = await startVerified();
  const [first] = await app.list("/verifications");
  const stories = tellStories({ provider: "stripe", seed: 1, count: ROWS_PER_STEP + 1, to: app.clock.now() });
  await app.deliver(source, ...stories.flatMap(({ notifications }) => notifications));
  await addInvoice(app, "new", "10.00");
  await (await newWallet("25.00")).post("debits", "5.00");
  await app.work();
  const daily = await nextDay(app);
  expect(daily).toMatchObject({ status: "passed", scope: "changes", changedSince: first.startedAt });
  const { results } = await verify(app.ctx);
  const added = results.map(({ name, checked }) => [name, checked - counts(first)[name]]);
  expect(counts(daily)).toEqual({ ...Object.fromEntries(added), ledger: expect.any(Number) });
  expect(counts(daily).ledger).toBeGreaterThanOrEqual(Object.fromEntries(added).ledger);
  expect(await app.sql`select from verification_keys`).toHaveLength(0);
});

test.each([
  ["update payments set amount = 8 where amount = 7", ["payments"]],
  [`update notifications set facts = replace(facts::text, '"7"', '"8"')::json`, ["payments", "evidence"]],
  ["update ledger_totals set amount = amount + 1 where kind = 'payment'", ["ledger"]],
  ["update invoices set reference = 'other'", ["allocations"]],
])("it finds a change to an old record: %s", async (statement, failing) => {
  const { app } = await startVerified();
  await app.sql.unsafe(statement);
  expect(await nextDay(app)).toMatchObject({ scope: "changes", failing });
});

test("it finds a second credit for an old top-up", async () => {
  const { app, newWallet } = await startVerified();
  await (await newWallet("25.00")).post("debits", "5.00");
  await app.work();
  await verifyWhenSettled(app);
  await app.sql.begin((tx) =>
    tx.unsafe(`set local session_replication_role = replica;
      create temporary table again on commit drop as select * from transfers where kind = 'top_up';
      update again set id = gen_random_uuid(), key = 'again';
      insert into transfers table again`),
  );
  expect(await nextDay(app)).toMatchObject({ scope: "changes", failing: expect.arrayContaining(["top_ups"]) });
});

test("a change that commits after a run is found by the next, and then by each until it is mended", async () => {
  const { app } = await startVerified();
  await app.sql.begin(async (tx) => {
    await tx`update invoices set paid = 4`;
    expect((await nextDay(app)).failing).toEqual([]);
  });
  for (let day = 0; day < 3; day++)
    expect(await nextDay(app)).toMatchObject({ scope: "changes", failing: ["invoices"] });
  await app.sql`update invoices set paid = 10`;
  const mended = await nextDay(app);
  expect(mended.checks.find(({ name }) => name === "invoices")).toMatchObject({ scope: "everything", failed: 0 });
  expect(await app.list("/exceptions", { status: "open" })).not.toContainEqual(
    expect.objectContaining({ kind: "verification_failed" }),
  );
});

test("a deleted row is found within a week, when the daily run covers everything", async () => {
  const { app } = await startVerified();
  await app.sql.begin((tx) => tx.unsafe("set local session_replication_role = replica; delete from attempts"));
  for (let day = 1; day < 7; day++) expect((await nextDay(app)).scope).toBe("changes");
  expect(await nextDay(app)).toMatchObject({ scope: "everything", changedSince: null, failing: ["notifications"] });
});

test("it covers everything after a restore, and when that is asked for while it runs", async () => {
  const { app } = await startVerified();
  await app.sql`with dumped as (delete from verifications returning *) insert into verifications table dumped`;
  expect((await nextDay(app)).scope).toBe("everything");

  const running = await startVerification(app.ctx, "changes");
  expect(running.changedSince).not.toBeNull();
  expect(await app.api("POST", "/verifications")).toMatchObject({ id: running.id, scope: "everything" });
  await app.work();
  expect(counts(await app.api("GET", `/verifications/${running.id}`)).payments).toBe(2);
});

test("a run that was in progress in a backup begins again on the new server, whose transaction ids are lower", async () => {
  const { app } = await startVerified();
  await app.sql`update invoices set paid = 4`;
  const { id } = await startVerification(app.ctx, "changes");
  await app.sql`update verifications
    set since_xid = since_xid::bigint + 1e6, oldest_xid = oldest_xid::bigint + 1e6, written_by = written_by::bigint + 1e6`;
  await app.work();
  expect(await app.api("GET", `/verifications/${id}`)).toMatchObject({ status: "failed", scope: "everything" });
  expect(await nextDay(app)).toMatchObject({ scope: "changes", failing: ["invoices"] });
});
