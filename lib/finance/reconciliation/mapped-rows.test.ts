// Mapped rows that leave something unsaid: whose refund they are, or which way their money went.
import { expect, test } from "vitest";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import { NOON, notified, startReconciling } from "@/testing/reconciliation";

const mapping = { columns: { id: "Id", type: "Type", amount: "Gross", fee: "Fee", date: "When" }, currency: "PLN" };
const file = (at, ...rows) => ["Id,Type,Gross,Fee,When", ...rows.map((row) => `${row},${at}`)].join("\n");
const refunded = (id, refundId, amount) => paymenticRefund(id, refundId, "DONE", amount, { at: new Date(NOON) });

test("refunds under their payment's id are that payment's, and each is its own", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, ...["A", "B", "C"].map((id) => notified(id)));
  await app.deliver(source, refunded("B", "R1", "4.00"), refunded("C", "R2", "2.00"), refunded("C", "R3", "3.00"));
  const sales = ["A", "B", "C"].map((id) => `${id},Sale,10.00,`);
  const rows = file(NOON, ...sales, "A,Refund,-4.00,", "C,Refund,-2.00,", "C,Refund,-3.00,");
  expect((await app.reconcile(source, rows, { mapping })).found).toEqual(["refund_differs A", "refund_unlisted B"]);
});

test("a statement too short to show its signs is read as the earlier ones were", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A", "100.00"));
  const lost = file(NOON, "A,Sale,100.00,-2.00", "A,Chargeback,-100.00,-15.00");
  await app.apply(...(await app.reconcile(source, lost, { mapping })).gaps);
  expect(await app.balances(source)).toEqual(["PLN 100.00 received, 100.00 disputed, 17.00 fees"]);
  const won = file("2026-12-02T12:00:00Z", "A,Chargeback,100.00,15.00");
  await app.apply(...(await app.reconcile(source, won, { from: "2026-12-02", to: "2026-12-03" })).gaps);
  expect(await app.balances(source)).toEqual(["PLN 100.00 received, 2.00 fees"]);
});
