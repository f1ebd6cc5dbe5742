// A mapped statement of everything that moves a balance, from its upload to the books.
import { expect, test } from "vitest";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import { NOON, notified, startReconciling } from "@/testing/reconciliation";

const COLUMNS = { id: "Id", parentId: "Of", type: "Type", credit: "In", debit: "Out", currency: "Ccy", date: "When" };
const statement = (...rows) => ["Id,Of,Type,In,Out,Ccy,When", ...rows.map((row) => `${row},${NOON}`)].join("\n");
const refunded = (id, refundId, amount) => paymenticRefund(id, refundId, "DONE", amount, {}, { at: new Date(NOON) });

const movements = async (app) =>
  (await app.sql`select kind, reversal, amount::float, currency from transfers where payment_id is null`)
    .map(({ kind, reversal, amount, currency }) => `${kind} ${reversal ? -amount : amount} ${currency}`)
    .sort();

test("a mixed statement gives only true gaps, and the meaning of a new type is asked for once", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A", "100.00"), notified("B", "50.00"), notified("C", "30.00"));
  await app.deliver(source, refunded("A", "R1", "20.00"));
  const file = statement(
    ...["A,,Sale,100.00,,PLN", "B,,Sale,50.00,,PLN", "C,,Sale,30.00,,PLN", "OWN-1,A,Refund,,20.00,PLN"],
    ...["D1,B,Chargeback,,50.00,PLN", "D2,B,Chargeback,50.00,,PLN", "D3,C,Chargeback,,30.00,PLN"],
    ...[
      "X,,Conversion,,43.00,PLN",
      "X,,Conversion,10.00,,EUR",
      "W,,Withdrawal,,60.00,PLN",
      "M,,Monthly plan,,9.00,PLN",
    ],
  );
  const first = await app.reconcile(source, file, { mapping: { columns: COLUMNS } });
  expect(first.summary.unknownTypes).toEqual(["Monthly plan"]);
  expect(first.found).toEqual(["dispute_differs C", expect.stringMatching(/^row_unplaced Monthly plan/)]);

  await app.api("POST", `/reconciliations/${first.id}/retry`, { mapping: { types: { "Monthly plan": "fee" } } });
  await app.settle();
  const again = await app.report(first.id);
  expect(again.found).toEqual(["dispute_differs C"]);
  await app.apply(...again.gaps);

  expect((await app.reconcile(source, file)).found).toEqual([]);
  expect(await app.balances(source)).toEqual(["PLN 180.00 received, 20.00 refunded, 30.00 disputed, 9.00 fees"]);
  expect(await movements(app)).toEqual(["conversion -10 EUR", "conversion 43 PLN", "fee 9 PLN", "payout 60 PLN"]);
  expect(await app.openExceptions(source)).toMatchObject([{ kind: "dispute", amount: "30.00" }]);

  for (const [kind, proposalKind] of Object.entries({
    dispute: "apply_statement_rows",
    payout: "book_statement_fees",
  })) {
    const [{ id }] = await app.list("/ledger/transfers", { kind, mode: "live" });
    const { statement, proposalId } = await app.api("GET", `/ledger/transfers/${id}`);
    expect(statement).toMatchObject({ reconciliationId: first.id, file: { size: file.length } });
    expect((await app.api("GET", `/approvals/${proposalId}`)).kind).toBe(proposalKind);
  }
});

test("a dispute that a later statement gives back under another id is undone", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A", "100.00"));
  const mapping = { columns: COLUMNS };
  await app.apply(
    ...(await app.reconcile(source, statement("A,,Sale,100.00,,PLN", "D1,A,Chargeback,,100.00,PLN"), { mapping })).gaps,
  );
  const won = statement("D2,A,Chargeback,100.00,,PLN").replace(NOON, "2026-12-02T12:00:00Z");
  const run = await app.reconcile(source, won, { from: "2026-12-02", to: "2026-12-03" });
  expect(run.found).toEqual(["dispute_differs A"]);
  await app.apply(...run.gaps);
  expect(await app.balances(source)).toEqual(["PLN 100.00 received"]);
  expect(await app.openExceptions(source)).toEqual([]);
});

test("without a column of parents, a refund under its payment's id is not taken for another payment's", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A"), notified("B"), refunded("B", "R1", "4.00"));
  const file = statement("A,,Sale,10.00,,PLN", "B,,Sale,10.00,,PLN", "A,,Refund,,4.00,PLN");
  const run = await app.reconcile(source, file, { mapping: { columns: { ...COLUMNS, parentId: undefined } } });
  expect(run.found).toContain("refund_differs A");
});
