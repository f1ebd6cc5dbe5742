import { expect, test } from "vitest";
import { startDeciding } from "@/testing/decisions";

test("an excess that was kept follows what is paid and refunded afterwards", async () => {
  const app = await startDeciding();
  const invoice = await app.bill("FV/1", "100.00");
  await app.pay("A", "120.00", "FV/1");
  await app.adjust();
  expect(await invoice.read()).toMatchObject({ status: "paid", kept: "20.00" });
  await app.pay("B", "10.00", "FV/1");
  expect(await app.raised()).toEqual(["invoice_overpaid 10.00"]);
  await app.adjust();
  expect(await invoice.read()).toMatchObject({ status: "paid", kept: "30.00" });

  await app.refund("A", "15.00");
  expect((await app.decisions()).map(({ standing }) => standing)).toEqual(["0.00", "15.00"]);
  await app.refund("A", "15.00");
  expect(await invoice.read()).toMatchObject({ status: "paid", kept: "0.00" });
  expect([await app.balanceOf("invoices_settled"), await app.raised()]).toEqual(["-100", []]);

  // Nobody has decided about this excess.
  await app.pay("C", "5.00", "FV/1");
  expect(await app.raised()).toEqual(["invoice_overpaid 5.00"]);
  await app.expectProof();
});

test("keeping a part leaves the rest open, and no more can be kept than a refund has left", async () => {
  const app = await startDeciding();
  await app.bill("FV/1", "100.00");
  await app.pay("A", "150.00", "FV/1");
  await app.adjust({ amount: "1.00" });
  expect(await app.raised()).toEqual(["invoice_overpaid 49.00"]);

  const approver = await app.addPerson("finance");
  const { proposalId } = await app.adjust({ amount: "49.00" });
  await app.refund("A", "15.00");
  const { status, json } = await approver.call("POST", `/approvals/${proposalId}/approve`, {});
  expect([status, json.message]).toEqual([422, "amount: the difference is 34.00 PLN"]);
});

test("a written-off invoice is not called paid, and the app hears each turn", async () => {
  const app = await startDeciding();
  const types = ["invoice.paid", "invoice.written_off", "invoice.updated"];
  await app.api("POST", "/endpoints", { url: app.url, mode: "live", paused: true, types });
  const told = async () => (await app.list("/messages")).map(({ type }) => type).reverse();
  const invoice = await app.bill("FV/1", "100.00");
  const writeOff = (amount?) => app.tried(`/invoices/${invoice.id}/write-off`, { amount });
  expect((await writeOff("4.996")).json.message).toBe("amount: PLN has 2 decimals");

  await writeOff();
  expect(await invoice.read()).toMatchObject({ status: "written_off", writtenOff: "100.00", paidAt: null });
  expect((await writeOff()).status).toBe(409);
  await app.reverse();
  expect(await invoice.read()).toMatchObject({ status: "open", outstanding: "100.00" });
  await writeOff();
  await app.pay("A", "60.00", "FV/1");
  expect(await invoice.read()).toMatchObject({ status: "written_off", writtenOff: "40.00" });
  await app.pay("B", "40.00", "FV/1");
  expect(await invoice.read()).toMatchObject({ status: "paid", writtenOff: "0.00" });

  expect(await told()).toEqual(["invoice.written_off", "invoice.updated", "invoice.written_off", "invoice.paid"]);
  expect([await app.balanceOf("write_offs"), await app.raised()]).toEqual(["0", []]);
  await app.expectProof();
});

test("an invoice that is refunded after its due date is overdue, and a reversed write-off raises it again", async () => {
  const app = await startDeciding();
  await app.pay("A", "100.00", "FV/1");
  await app.bill("FV/1", "100.00", { dueAt: "2026-12-02T00:00:00Z" });
  await app.work();
  await app.refund("A", "40.00");
  expect(await app.list("/invoices", { status: "overdue" })).toHaveLength(1);
  await app.adjust({ kind: "write_off" });
  expect(await app.raised()).toEqual([]);
  await app.reverse();
  expect(await app.raised()).toEqual(["invoice_short 40.00"]);
});
