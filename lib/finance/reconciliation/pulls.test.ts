import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import { serve } from "@/testing/loopback";
import { csv, DAY, NOON, notified, row, startReconciling, transactionAt } from "@/testing/reconciliation";
import { paymenticApi, paymenticError } from "@/tools/fake-providers/paymentic-api";
import { beatForIntake } from "./outages/notice";
import { LEASE_MS } from "./runs/lease";

const kinds = async (app, source) => (await app.openExceptions(source)).map(({ kind }) => kind);
const about = async (app, source, kind) => (await app.openExceptions(source)).filter((each) => each.kind === kind);

test("support applies what the API said; a fee that only it states is booked without a gap", async () => {
  const app = await startReconciling();
  const source = await app.addPulledSource([
    ...[
      transactionAt("LOST"),
      transactionAt("WRONG", { amount: "12.00" }),
      transactionAt("FEE", { commission: "0.19" }),
    ],
    transactionAt("TOLD-LATE", { createdAt: "2026-11-30T10:00:00Z", paidAt: "2026-11-30T10:00:00Z" }),
  ]);
  await app.deliver(source, ...["WRONG", "FEE", "TOLD-LATE", "UNKNOWN-THERE"].map((id) => notified(id)));
  const run = await app.reconcile(source);
  expect(run.found).toEqual(["amount_differs WRONG", "missing_at_provider UNKNOWN-THERE", "missing_here LOST"]);
  expect(run.summary.cannotCheck.join()).toMatch(/refund/i);
  expect(await app.balances(source)).toEqual(["PLN 40.00 received, 0.19 fees"]);

  const agreeing = csv(...["WRONG", "FEE", "TOLD-LATE", "UNKNOWN-THERE"].map((id) => row(id)));
  await app.reconcile(source, agreeing);
  expect((await app.report(run.id)).openGaps, "a file does not close what the API showed").toBe(3);

  const support = await app.addPerson("support");
  const outcome = await support.api("POST", "/gaps/apply", { reconciliationId: run.id, reason: "checked" });
  expect(outcome).toMatchObject({ status: "applied", count: 2, effect: [{ kind: "payment", amount: "12.00" }] });
  await app.settle();
  expect(await app.balances(source)).toEqual(["PLN 52.00 received, 0.19 fees"]);
  expect(await kinds(app, source)).toEqual(["gap"]);
  expect((await app.call("POST", `/gaps/${run.gap("UNKNOWN-THERE").id}/apply`, { reason: "why not" })).status).toBe(
    409,
  );
});

test("a pull whose staged records a crash of Postgres emptied starts again, and reports nothing as missing", async () => {
  const app = await startReconciling();
  const provider = paymenticApi([transactionAt("LOST")]);
  const baseUrl = await serve(async (request, response) => {
    if (provider.calls.length === 2)
      for (const { tablename } of await app.sql`select tablename from pg_tables where tablename like 'staging%'`)
        await app.sql`truncate ${app.sql(tablename)}`;
    provider.listener(request, response);
  });
  const source = await app.addSource("paymentic", { api: { baseUrl, key: "sample-key", pointId: "000cb241" } });
  const { id, ...interrupted } = await app.reconcile(source);
  expect(interrupted).toMatchObject({ status: "running", found: [] });
  app.clock.advance(LEASE_MS);
  await app.settle();
  expect(await app.report(id)).toMatchObject({ status: "done", found: ["missing_here LOST"] });
});

test("more gaps than one batch holds are all applied", async () => {
  const app = await startReconciling();
  const ids = Array.from({ length: 300 }, (_, index) => `P${index}`);
  const source = await app.addPulledSource(ids.map((id) => transactionAt(id)));
  await app.deliver(source, ...ids.map((id) => notified(id, "10.00", { status: "PENDING" })));
  const run = await app.reconcile(source);
  await app.api("POST", "/gaps/apply", { source: source.slug, reason: "checked" });
  await app.settle();
  expect(await app.balances(source)).toEqual(["PLN 3000.00 received"]);
  expect(await app.report(run.id)).toMatchObject({ openGaps: 0, summary: { gaps: 300 } });
});

test("an unfinished refund is looked up by its id, and so is the payment that a refund waits for", async () => {
  const app = await startReconciling();
  const refunds = [{ id: "R1", status: "DONE", amount: "4.00", updatedAt: NOON }];
  const source = await app.addPulledSource([
    transactionAt("A", { refunds }),
    transactionAt("B", { createdAt: "2026-11-01T00:00:00Z", paidAt: "2026-11-01T00:00:00Z" }),
  ]);
  await app.deliver(source, notified("A"), paymenticRefund("A", "R1", "PENDING", "4.00", { at: new Date(NOON) }));
  const run = await app.reconcile(source);
  expect(run.found).toEqual(["refund_differs A"]);
  await app.apply(...run.gaps);
  expect(await app.balances(source)).toEqual(["PLN 10.00 received, 4.00 refunded"]);

  await app.deliver(source, paymenticRefund("B", "R2", "DONE", "1.00"));
  app.clock.advance(2 * MINUTE_MS);
  await app.settle();
  expect(await app.balances(source)).toEqual(["PLN 20.00 received, 5.00 refunded"]);
  expect(await app.openExceptions(source)).toEqual([]);
});

test("history is booked with no gap and no message", async () => {
  const app = await startReconciling();
  const earlier = { createdAt: "2026-11-10T10:00:00Z", paidAt: "2026-11-10T10:00:00Z" };
  const source = await app.addPulledSource([transactionAt("OLD", earlier), transactionAt("NEW")]);
  await app.api("POST", "/endpoints", { url: `${app.url}/nowhere`, mode: "live" });
  await app.api("PATCH", `/sources/${source.slug}/reconciliation`, { booksStartOn: DAY.from });
  const run = await app.reconcile(source, undefined, { from: "2026-11-01" });
  expect(run).toMatchObject({ found: ["missing_here NEW"], summary: { booked: { count: 1 } } });
  expect(await app.balances(source)).toEqual(["PLN 10.00 received"]);
  expect(await app.list("/messages")).toEqual([]);
});

test("each day is pulled once it has ended; a failure reaches its owner and is tried again", async () => {
  const app = await startReconciling({ now: "2026-12-01T09:00:00Z" });
  const source = await app.addPulledSource([transactionAt("LOST")]);
  const states = async () =>
    (await app.api("GET", `/sources/${source.slug}/calendar?first=2026-11-30&last=2026-12-04`)).data.map(
      ({ state }) => state,
    );
  await app.settle();
  expect(await app.list("/reconciliations")).toEqual([]);

  source.provider.interfere = () => paymenticError(401, "UNAUTHORIZED");
  app.clock.set("2026-12-04T01:00:00Z");
  await app.settle();
  expect(await about(app, source, "reconciliation_missed")).toHaveLength(1);
  expect(await states()).toEqual(["not_due", "never_checked", "never_checked", "never_checked", "not_due"]);

  source.provider.interfere = undefined;
  app.clock.advance(HOUR_MS);
  for (let turn = 0; turn < 4; turn++) await app.settle();
  expect((await app.list("/reconciliations")).map(({ range }) => range)).toEqual([
    "2026-12-03",
    "2026-12-02",
    "2026-12-01",
  ]);
  expect(await states()).toEqual(["not_due", "gaps", "clean", "clean", "not_due"]);
  expect(await about(app, source, "reconciliation_missed")).toEqual([]);

  await app.api("PATCH", `/sources/${source.slug}/reconciliation`, { daily: false });
  app.clock.advance(DAY_MS);
  await app.settle();
  expect(await app.list("/reconciliations")).toHaveLength(3);
});

test("a silence of the heartbeat is reconciled at once, or a file is asked for", async () => {
  const app = await startReconciling({ now: "2026-12-01T01:00:00Z" });
  const begunEarlier = transactionAt("BEGUN-EARLIER", { createdAt: "2026-11-30T20:00:00Z" });
  const [pulled, keyless] = [await app.addPulledSource([transactionAt("LOST"), begunEarlier]), await app.addSource()];
  for (const at of ["01:00", "01:04", "21:04", "21:05"]) {
    app.clock.set(`2026-12-01T${at}:00Z`);
    await beatForIntake(app.ctx);
  }
  await app.settle();
  const [outage, ...others] = await app.list("/outages", { source: pulled.slug });
  expect(others).toEqual([]);
  expect(outage).toMatchObject({ cause: "down", from: "2026-12-01T01:04:00.000Z", reconciliation: { openGaps: 2 } });
  expect(await about(app, pulled, "missed_notification")).toHaveLength(2);
  expect(await about(app, keyless, "file_needed")).toHaveLength(1);

  await app.reconcile(keyless, csv(), { to: "2026-12-01T10:00:00Z" });
  expect(await about(app, keyless, "file_needed"), "half of the outage is not enough").toHaveLength(1);
  await app.reconcile(keyless, csv());
  expect(await about(app, keyless, "file_needed")).toEqual([]);
});

test("a run of rejections is an outage; stray ones amid good traffic are not", async () => {
  const app = await startReconciling({ now: "2026-12-01T10:00:00Z" });
  const source = await app.addPulledSource([transactionAt("LOST")]);
  async function rejectEvery(pauseMs, between = async () => {}) {
    for (let count = 0; count < 6; count++) {
      await app.send({ ...source, secret: "0".repeat(64) }, notified(`X${count}`));
      app.clock.advance(pauseMs);
      await between();
      await app.work();
    }
  }
  const accept = () => app.deliver(source, notified("FINE", "1.00", { status: "PENDING" }));
  await rejectEvery(2 * MINUTE_MS, accept);
  expect(await app.list("/outages")).toEqual([]);

  app.clock.advance(MINUTE_MS);
  await rejectEvery(30 * MINUTE_MS);
  expect(await app.list("/outages")).toMatchObject([{ cause: "rejecting", to: null }]);
  await accept();
  await app.settle();
  const [{ reconciliation }] = await app.list("/outages");
  expect((await app.report(reconciliation.id)).found).toEqual(["missing_here LOST"]);
});
