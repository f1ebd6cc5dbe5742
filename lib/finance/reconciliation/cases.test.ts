import { expect, test } from "vitest";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import { openWork } from "@/testing/cases";
import { NOON, notified, startReconciling, transactionAt } from "@/testing/reconciliation";

test("a pull finds that a pending refund has failed, although no money differs", async () => {
  const app = await startReconciling();
  const refunds = [{ id: "R", status: "REJECTED", amount: "4.00" }];
  const source = await app.addPulledSource([transactionAt("A", { refunds })]);
  await app.deliver(source, notified("A"), paymenticRefund("A", "R", "PENDING", "4.00", { at: new Date(NOON) }));
  expect((await app.reconcile(source)).found).toEqual([]);
  await app.settle();
  expect(await app.list("/refunds")).toMatchObject([{ status: "failed" }]);
  expect(await openWork(app)).toEqual(["refund_failed 4.00"]);
});

test("a statement's dispute is work once it is applied, and ends with its reversal", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A"));
  const mapping = {
    columns: { id: "Id", type: "Type", amount: "Gross", date: "Day" },
    currency: "PLN",
    types: { Sale: "payment", Chargeback: "dispute", Reversal: "dispute_reversal" },
  };
  const rows = ["Id,Type,Gross,Day", `A,Sale,10.00,${NOON}`, `A,Chargeback,-10.00,${NOON}`];
  const applyRows = async () => app.apply(...(await app.reconcile(source, rows.join("\n"), { mapping })).gaps);
  await applyRows();
  expect(await app.list("/disputes")).toMatchObject([{ status: "withheld", amount: "10.00", respondBy: null }]);
  expect(await openWork(app, { kind: "dispute" })).toEqual(["dispute 10.00"]);

  rows.push("A,Reversal,10.00,2026-12-01T18:00:00Z");
  await applyRows();
  expect(await app.list("/disputes")).toMatchObject([{ status: "won", moved: false }]);
  expect(await openWork(app, { kind: "dispute" })).toEqual([]);
});
