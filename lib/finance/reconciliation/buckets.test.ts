// Every row of a statement ends somewhere, and a statement that was a mistake can be taken back.
import { expect, test } from "vitest";
import { csv, NOON, notified, row, startReconciling } from "@/testing/reconciliation";
import { Buckets } from "./runs/buckets";

const columns = { id: "Id", type: "Type", amount: "Gross", date: "Day" };
const types = { Sale: "payment", Payout: "payout", Fee: "fee" };
const mapping = { columns, currency: "PLN", types };
const line = (id, type, amount, at = NOON) => `${id},${type},${amount},${at}`;
const statement = (...lines) => ["Id,Type,Gross,Day", ...lines].join("\n");

const bucketsOf = ({ summary }) =>
  summary.rows.buckets.map(({ bucket, count, sums }) => [bucket, count, ...sums.map(({ amount }) => amount)].join(" "));
const openGaps = async (app) =>
  (await app.list("/gaps", { status: "open" })).map(({ kind, amount }) => `${kind} ${amount}`).sort();
const netOf = async (app, kind) =>
  (
    await app.sql`select sum(case when reversal then -amount else amount end)::float from transfers where kind = ${kind}`
  )[0].sum;

async function undo(app, id, action, input = {}) {
  await app.api("POST", `/reconciliations/${id}/${action}`, input);
  await app.settle();
  return app.report(id);
}

test("the buckets equal the file, and each opens to its rows", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A"), notified("B"), notified("C"));
  const lines = [
    ...[line("A", "Sale", "10.00"), line("B", "Sale", "10.00"), line("C", "Sale", "12.00")],
    ...[line("OLD", "Sale", "5.00", "2026-11-01T12:00:00Z"), line("OUT", "Payout", "-20.00")],
    line("X", "Levy", "-1.50"),
  ];
  const run = await app.reconcile(source, statement(...lines, "Total,,15.50,"), { mapping });
  expect(bucketsOf(run)).toEqual([
    ...["agreed 2 20.00", "gap 1 12.00", "booked 1 -20.00", "outside 1 5.00", "aside 1", "unplaced 1 -1.50"],
  ]);
  expect(run.summary).toMatchObject({ rows: { count: 7, sums: [{ amount: "15.50" }] }, unknownTypes: ["Levy"] });
  expect(await openGaps(app)).toEqual(["amount_differs 2.00", "row_unplaced 1.50"]);

  const rowsOf = (bucket, query = "") => app.call("GET", `/reconciliations/${run.id}/rows?bucket=${bucket}${query}`);
  const listed = [];
  for (const { id } of run.summary.rows.buckets) listed.push((await rowsOf(id)).json.data.map(({ line }) => line));
  expect(listed).toEqual([[2, 3], [4], [6], [5], [8], [7]]);
  const agreed = run.summary.rows.buckets[0].id;
  const { nextCursor } = (await rowsOf(agreed, "&limit=1")).json;
  expect((await rowsOf(agreed, `&cursor=${nextCursor}`)).json).toEqual({
    headers: ["Id", "Type", "Gross", "Day"],
    data: [{ line: 3, cells: ["B", "Sale", "10.00", NOON] }],
    nextCursor: null,
  });
  expect([(await rowsOf(200)).status, (await rowsOf(agreed, "&cursor=x")).status]).toEqual([404, 400]);

  await app.api("POST", "/gaps/accept", { ids: [run.gap("C").id], reason: "a tip", evidence: "ticket 7" });
  const again = await undo(app, run.id, "retry", { mapping: { ...mapping, types: { ...types, Levy: "fee" } } });
  expect(bucketsOf(again)).toEqual(["agreed 3 0.00", "gap 1 12.00", "booked 1 -1.50", "outside 1 5.00", "aside 1"]);
  expect([await openGaps(app), await netOf(app, "payout"), await netOf(app, "fee")]).toEqual([[], 20, 1.5]);

  await app.reconcile(source, statement(...lines.slice(0, 5), "Total,,15.50,"));
  expect(await openGaps(app)).toEqual(["movement_unlisted 1.50", "total_differs 1.50"]);
});

test("buckets that lose a row or an amount fail the reconciliation", () => {
  const file = new Map([["PLN", 5_000_000n]]);
  const filled = (amount, change = (_: Buckets) => {}) => {
    const buckets = new Buckets();
    buckets.put(2, buckets.place("agreed"), { amount, currency: "PLN" });
    change(buckets);
    return buckets;
  };
  expect(filled("5").close(1, file).buckets).toHaveLength(1);
  expect(() => filled("5").close(2, file)).toThrow("not each in one bucket");
  expect(() => filled("5", (all) => all.put(2, all.place("gap"), undefined)).close(2, file)).toThrow("one bucket");
  expect(() => filled("4").close(1, file)).toThrow("differ by 1.00 PLN");
});

test("a payout is booked once, corrected by a later file, and questioned when no statement lists it", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const record = (amount, reference) =>
    app.call("POST", "/ledger/transfers", {
      source: source.slug,
      amount,
      currency: "PLN",
      day: "2026-12-01",
      reference,
      reason: "Seen",
    });
  await record("80.00", "BANK-1");
  await record("9.00", "TYPO");
  const file = (amount) => statement(line("P1", "Payout", "-80.00"), line("P2", "Payout", amount));
  const first = await app.reconcile(source, file("-200.00"), { mapping });
  expect([await openGaps(app), await netOf(app, "payout")]).toEqual([["movement_unlisted 9.00"], 289]);
  expect((await record("200.00", "BANK-2")).json.message).toContain("a statement lists a payout of this amount");
  await app.apply(...first.gaps);

  for (const [amount, net] of [
    ["-2.00", 82],
    ["-200.00", 280],
    ["-2.00", 82],
  ]) {
    app.clock.advance(1000);
    const run = await app.reconcile(source, file(amount));
    expect(await openGaps(app)).toEqual(["movement_differs 198.00"]);
    await app.apply(...run.gaps);
    expect([await openGaps(app), await netOf(app, "payout")]).toEqual([[], net]);
  }
});

test("a discarded file takes its gaps, adjustments and proposals with it, and leaves other files' gaps as they were", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, ...["RESTATED", "CLOSED", "RIGHT", "ADJUSTED"].map((id) => notified(id)));
  const right = await app.reconcile(
    source,
    csv(row("RESTATED", "11.00"), row("CLOSED", "12.00"), row("RIGHT"), row("ADJUSTED")),
  );
  const before = await openGaps(app);
  const sales = { RESTATED: "15.00", CLOSED: "10.00", RIGHT: "17.00", ADJUSTED: "18.00" };
  const lines = Object.entries(sales).map(([id, amount]) => line(id, "Sale", amount));
  const wrong = await app.reconcile(source, statement(...lines, line("OUT", "Payout", "-3.00")), { mapping });
  const why = { reason: "checked", evidence: "ticket 7" };
  const adjustment = { kind: "adjustment", side: "debit", amount: "8.00", currency: "PLN", ...why };
  await app.api("POST", `/exceptions/${wrong.gap("ADJUSTED").exception.id}/adjust`, adjustment);
  await app.addPerson("finance");
  const { proposalId } = await app.api("POST", `/gaps/${wrong.gap("RIGHT").id}/apply`, why);

  expect(await undo(app, wrong.id, "discard", { reason: why.reason })).toMatchObject({
    status: "discarded",
    summary: null,
  });
  expect(await openGaps(app)).toEqual([...before, "movement_unlisted 3.00"]);
  expect([(await app.api("GET", `/approvals/${proposalId}`)).status, await netOf(app, "adjustment")]).toEqual([
    "withdrawn",
    0,
  ]);
  expect((await app.api("GET", `/sources/${source.slug}/reconciliation`)).mappings).toBe(0);
  expect((await app.report(right.id)).openGaps).toBe(2);

  await app.api("POST", "/gaps/accept", { reconciliationId: right.id, ...why });
  await app.api("POST", `/reconciliations/${right.id}/sign`, {});
  for (const [id, action] of [
    [wrong.id, "discard"],
    [wrong.id, "retry"],
    [right.id, "discard"],
    [right.id, "retry"],
  ])
    expect(
      (await app.call("POST", `/reconciliations/${id}/${action}`, action === "discard" ? { reason: why.reason } : {}))
        .status,
    ).toBe(409);
});

test("mapping again closes the gaps of the wrong column, also when the new mapping cannot read the file", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A"), notified("B"));
  const file = ["Id,Net,Gross,Day", `A,8.13,10.00,${NOON}`, `B,8.13,10.00,${NOON}`].join("\n");
  const reading = (amount) => ({ mapping: { columns: { id: "Id", amount, date: "Day" }, currency: "PLN" } });
  const { id, openGaps: count } = await app.reconcile(source, file, reading("Net"));
  expect(count).toBe(2);
  for (const [column, status, open] of [
    ["Day", "failed", 0],
    ["Net", "done", 2],
    ["Gross", "done", 0],
  ]) {
    expect((await undo(app, id, "retry", reading(column))).status).toBe(status);
    expect(await app.openExceptions(source)).toHaveLength(open);
  }
});
