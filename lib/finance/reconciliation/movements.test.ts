// Payouts and fees in statements that are corrected, repeated or discarded.
import { expect, test } from "vitest";
import { NOON, startReconciling } from "@/testing/reconciliation";

const mapping = { columns: { id: "Id", type: "Type", amount: "Gross", date: "Day" }, currency: "PLN" };
const statement = (...rows) => ["Id,Type,Gross,Day", ...rows].join("\n");
const PAYOUT = `W,Payout,-50.00,${NOON}`;

const booked = async (app, source, kind) =>
  (
    await app.sql`select coalesce(sum(case when reversal then -amount else amount end), 0)::float as sum from transfers
      where kind = ${kind} and source_id = (select id from sources where slug = ${source.slug})`
  )[0].sum;

async function discard(app, { id }) {
  await app.api("POST", `/reconciliations/${id}/discard`, { reason: "the wrong file" });
  await app.settle();
}

test("a row without an id of its own corrects the booked one, and is not booked beside it", async () => {
  const app = await startReconciling();
  const header =
    "Psp Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Batch Number";
  const report = (amount, batch = 7) => `${header}\n,${NOON},MerchantPayout,TX1,,,,EUR,${amount},,${batch}`;
  const adyen = await app.addSource("adyen");
  for (const [source, file, fields] of [
    [adyen, report, {}],
    [await app.addSource(), (amount) => statement(`,Payout,-${amount},${NOON}`), { mapping }],
  ]) {
    await app.reconcile(source, file(100), fields);
    const { gaps } = await app.reconcile(source, file(120));
    expect(gaps).toMatchObject([{ kind: "movement_differs", amount: "20.00" }]);
    await app.apply(...gaps);
    expect([(await app.reconcile(source, file(120))).found, await booked(app, source, "payout")]).toEqual([[], 120]);
  }
  expect([(await app.reconcile(adyen, report(30, 8))).found, await booked(app, adyen, "payout")]).toEqual([[], 150]);

  await app.addPerson("finance");
  for (const amount of [70, 75]) await app.reconcile(adyen, report(amount, 9));
  expect(await app.list("/approvals", { status: "pending" })).toMatchObject([{ effect: [{ amount: "75.00" }] }]);
});

test("fees that share an id are each booked, and a payout that is listed twice is booked once", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const fees = ["A,Fee,-0.30,2026-11-10", `A,Fee,-0.30,${NOON}`];
  await app.reconcile(source, statement(fees[0]), { mapping, from: "2026-11-10", to: "2026-11-11" });
  await app.reconcile(source, statement(fees[1]));
  expect(await booked(app, source, "fee")).toBe(0.6);
  const run = await app.reconcile(source, statement(...fees, PAYOUT, PAYOUT), { from: "2026-11-01" });
  expect(run.gaps).toMatchObject([{ kind: "row_unplaced", amount: "50.00" }]);
  expect([await booked(app, source, "fee"), await booked(app, source, "payout")]).toEqual([0.6, 50]);
});

test("of two statements of one payout, either may be discarded", async () => {
  const app = await startReconciling();
  const uploadTwice = async (source) => [
    await app.reconcile(source, statement(PAYOUT), { mapping }),
    await app.reconcile(source, statement(PAYOUT), { mapping }),
  ];
  const source = await app.addSource();
  const open = [];
  for (const run of await uploadTwice(source)) {
    await discard(app, run);
    open.push((await app.list("/gaps", { status: "open" })).map(({ kind }) => kind));
  }
  expect(open).toEqual([[], ["movement_unlisted"]]);

  await app.addPerson("finance");
  const [first, second] = await uploadTwice(await app.addSource());
  await discard(app, second);
  expect(await app.report(first.id)).toMatchObject({ status: "done", bookings: "proposed" });
});

test("a file of payouts alone does not make its days clean", async () => {
  const app = await startReconciling();
  const source = await app.addSource("stripe");
  const file = `id,Amount,Created (UTC),Currency,Arrival Date (UTC),Status,Balance Transaction\npo_1,5.00,${NOON},usd,${NOON},paid,txn_1`;
  expect(await app.reconcile(source, file)).toMatchObject({ status: "done", found: [] });
  const [day] = await app.list(`/sources/${source.slug}/calendar`, { first: "2026-12-01", last: "2026-12-01" });
  expect(day).toMatchObject({ state: "not_due", reconciliationId: null });
});
