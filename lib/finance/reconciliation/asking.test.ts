import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { csv, NOON, notified, row, startReconciling, transactionAt } from "@/testing/reconciliation";
import { claimRun, LEASE_MS } from "./runs/lease";

const ids = (length, prefix = "P") => Array.from({ length }, (_, index) => `${prefix}${index}`);
const fileOf = (names, amount = "10.00") => csv(...names.map((id) => row(id, amount)));
const kindsOpen = async (app, source) => (await app.openExceptions(source)).map(({ kind }) => kind);
const countGaps = async (app) => (await app.sql`select count(*)::integer from gaps where open`)[0].count;
const answer = (person, { id }, verb, body = {}) =>
  person.call("POST", `/reconciliations/${id}/${verb}`, verb === "retry" ? body : { reason: "checked", ...body });

async function book(app, source, names, status = "PAID") {
  for (let start = 0; start < names.length; start += 100)
    await app.deliver(source, ...names.slice(start, start + 100).map((id) => notified(id, "10.00", { status })));
}

test("a wrong file raises no gap, says what is likely wrong with it, and can be mapped again or discarded", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await book(app, source, ids(1000));

  const cents = await app.reconcile(source, fileOf(ids(1000), "1000"));
  expect(cents).toMatchObject({ status: "waiting", found: [], summary: null });
  expect(cents.disagreement).toMatchObject({
    compared: 1000,
    gaps: 1000,
    kinds: [{ kind: "amount_differs", count: 1000 }],
    totals: [
      { currency: "PLN", official: { count: 1000, paid: "1000000.00" }, ours: { count: 1000, paid: "10000.00" } },
    ],
    likelyCause: expect.stringContaining("minor units"),
  });
  expect(cents.disagreement.examples[0]).toEqual({
    externalId: "P0",
    lines: [2],
    cause: "The amount of P0 is 1000.00 PLN according to the file, and 10.00 PLN here.",
  });
  expect(await kindsOpen(app, source)).toEqual(["reconciliation_waiting"]);
  expect(await app.sql`select from pg_tables where tablename like 'staging%'`).toHaveLength(0);
  expect((await answer(app, cents, "sign")).status).toBe(409);

  await answer(app, cents, "retry", { mapping: { unit: "major", timeZone: "UTC" } });
  await app.settle();
  expect(await kindsOpen(app, source), "it asks again").toEqual(["reconciliation_waiting"]);
  expect((await answer(app, cents, "confirm", { digest: cents.disagreement.digest })).status).toBe(409);
  await answer(app, cents, "retry", { mapping: { unit: "minor" } });
  await app.settle();
  expect(await app.report(cents.id)).toMatchObject({ status: "done", found: [], disagreement: null });
  await app.api("DELETE", `/sources/${source.slug}/reconciliation/mappings`);

  for (const [content, cause] of [
    [fileOf(ids(1000, "ORDER-")), "The totals agree and the ids do not"],
    [fileOf(ids(900, "OTHER-")), "another account's"],
    [fileOf(ids(1000), "9.70"), "the net"],
    [fileOf([...ids(1000), ...ids(1000)]), "twice"],
  ]) {
    const run = await app.reconcile(source, content);
    expect(run.disagreement.likelyCause).toContain(cause);
    await answer(app, run, "discard");
    await app.settle();
    expect((await app.report(run.id)).status).toBe("discarded");
    expect((await answer(app, run, "confirm")).status).toBe(409);
  }
  expect(await kindsOpen(app, source)).toEqual([]);
  expect(await app.sql`select from gaps`).toHaveLength(0);

  const mostlyRight = await app.reconcile(source, fileOf([...ids(1000), ...ids(999, "LOST")]));
  expect(mostlyRight).toMatchObject({ status: "done", summary: { gaps: 999 } });
});

test("one of two confirmations counts, and raises what differs then, even after a crash", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const [finance, support] = [await app.addPerson("finance"), await app.addPerson("support")];
  const run = await app.reconcile(source, fileOf(ids(1200)));
  expect(run.disagreement).toMatchObject({ gaps: 1200, likelyCause: expect.stringContaining("unknown here") });
  await book(app, source, ids(20));

  expect((await answer(support, run, "confirm")).status).toBe(403);
  const { digest } = run.disagreement;
  const replies = await Promise.all([app, finance].map((person) => answer(person, run, "confirm", { digest })));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(await kindsOpen(app, source)).toEqual([]);

  expect(await claimRun(app.ctx, "file")).toBeDefined();
  app.clock.advance(LEASE_MS);
  await app.settle();
  const { status, summary } = await app.api("GET", `/reconciliations/${run.id}`);
  expect({ status, ...summary }).toMatchObject({ status: "done", gaps: 1180, agreed: 20, rows: { count: 1200 } });
  expect(summary.notes.join()).toContain("finance confirmed");
  expect(await countGaps(app)).toBe(1180);

  const again = await app.reconcile(source, fileOf(ids(1200)));
  expect(again.status, "gaps that stand are not asked about").toBe("done");
  expect(await countGaps(app)).toBe(1180);
});

test("a daily pull that waits tells finance, checks no day, holds the month, and asks again if it finds far more", async () => {
  const app = await startReconciling({ now: "2026-12-01T09:00:00Z" });
  const transactions = ids(1000).map((id) => transactionAt(id));
  const source = await app.addPulledSource(transactions);
  await book(app, source, [...ids(1000), ...ids(300, "MORE")], "PENDING");
  app.clock.set("2027-01-02T03:00:00Z");
  await app.sql`insert into reconciliations (id, source_id, occasion, "from", "to", created_at, status)
    select '00000000-0000-7000-8000-000000000000', id, 'scheduled', '2026-11-30Z', '2026-12-01Z', ${NOON}, 'discarded' from sources`;
  await app.settle();
  await app.settle();
  const [run, ...earlier] = await app.list("/reconciliations");
  expect(earlier, "no later day is pulled").toHaveLength(1);
  expect(run).toMatchObject({ status: "waiting", range: "2026-12-01" });
  expect(run.disagreement.totals).toEqual([
    { currency: "PLN", official: { count: 1000, paid: "10000.00" }, ours: { count: 0, paid: "0.00" } },
  ]);
  expect(await kindsOpen(app, source)).toContain("reconciliation_waiting");
  const calendar = await app.api("GET", `/sources/${source.slug}/calendar?first=2026-12-01&last=2026-12-01`);
  expect(calendar.data[0].state).toBe("never_checked");
  const { blockers } = await app.api("GET", "/months/2026-12");
  expect(blockers.map(({ text }) => text).join()).toContain("waits for an answer");

  const asking = (await app.openExceptions(source)).find(({ kind }) => kind === "reconciliation_waiting");
  await app.api("POST", `/exceptions/${asking.id}/close`, { resolution: "accepted", reason: "seen", evidence: "seen" });
  await app.settle();
  expect(await kindsOpen(app, source)).not.toContain("reconciliation_waiting");
  app.clock.advance(DAY_MS);
  await app.settle();
  expect(await kindsOpen(app, source), "closing it is no answer").toContain("reconciliation_waiting");

  transactions.push(...ids(300, "MORE").map((id) => transactionAt(id)));
  await answer(app, run, "confirm");
  await app.settle();
  expect(await app.report(run.id)).toMatchObject({
    status: "waiting",
    confirmedAt: null,
    disagreement: { gaps: 1300 },
  });
  expect(await kindsOpen(app, source)).toContain("reconciliation_waiting");

  await answer(app, run, "discard");
  app.clock.advance(DAY_MS);
  await app.settle();
  expect((await app.list("/reconciliations")).length).toBeGreaterThan(2);
  expect(await kindsOpen(app, source)).not.toContain("reconciliation_waiting");
  expect(await countGaps(app)).toBe(0);
});

test("pulled records that agree, new fees and history are no disagreement, however many", async () => {
  const app = await startReconciling();
  const source = await app.addPulledSource(ids(1000).map((id) => transactionAt(id)));
  await book(app, source, ids(1000));
  expect(await app.reconcile(source)).toMatchObject({ status: "done", found: [] });
  const withFees = ["id,amount,currency,status,date,fee", ...ids(1000).map((id) => `${row(id)},0.20`)].join("\n");
  expect(await app.reconcile(source, withFees)).toMatchObject({ status: "done", found: [] });
  await app.api("PATCH", `/sources/${source.slug}/reconciliation`, { booksStartOn: "2026-12-03" });
  expect(await app.reconcile(source, fileOf(ids(1000, "OLD")))).toMatchObject({ status: "done", found: [] });
});

test("a gap shows its order, and its customer to those who may see customers", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const content = `id,amount,currency,status,date,reference,email,customer name\n${row("A")},FV/14,ann@example.com,Ann Lee`;
  const path = `/gaps/${(await app.reconcile(source, content)).gap("A").id}`;
  expect(await app.api("GET", path)).toMatchObject({
    reference: "FV/14",
    customer: { name: "Ann Lee", email: "ann@example.com" },
  });
  const viewer = await app.addPerson("viewer");
  expect(await viewer.api("GET", path)).toMatchObject({ reference: "FV/14", customer: { name: null, email: null } });
});
