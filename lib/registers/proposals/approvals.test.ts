import { describe, expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import {
  newRefundId,
  newTransactionId,
  paymenticPaid,
  paymenticRefund,
  paymenticTransaction,
} from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { addInvoice, GROUNDS, historyOf, openExceptions, postedAs } from "@/testing/exceptions";
import { approvalDuties } from "./duties";

/** An invoice of 100 that had 60 at its due date. */
async function shortInvoice() {
  const app = await startApp({ now: "2027-03-01T10:00:00Z" });
  const source = await app.addSource();
  const invoice = await addInvoice(app, "FV/1", "100.00", { dueAt: "2027-03-02T00:00:00Z" });
  await app.deliver(source, paymenticPaid("60.00", { externalReferenceId: "FV/1" }));
  app.clock.advance(DAY_MS);
  await app.work();
  const [{ id }] = await openExceptions(app, { kind: "invoice_short" });
  const writeOff = (as, fields = {}) =>
    as.call("POST", `/exceptions/${id}/adjust`, {
      kind: "write_off",
      amount: "40.00",
      currency: "PLN",
      ...GROUNDS,
      ...fields,
    });
  return { app, source, invoice, id, writeOff };
}

describe("approval", () => {
  test("a proposal does not outlive its proposer's finance role", async () => {
    const { app, writeOff } = await shortInvoice();
    const finance = await app.addPerson("finance");
    const { proposalId } = (await writeOff(finance)).json;
    expect((await app.api("GET", `/search?q=${proposalId}`)).landing).toBe(`/approvals/${proposalId}`);
    await app.api("PATCH", `/people/${finance.id}`, { role: "support" });
    expect((await app.call("POST", `/approvals/${proposalId}/approve`, {})).json.message).toContain("withdrawn");
    expect(await postedAs(app, "write_off")).toEqual([]);
  });

  test("money moves only when a second person approves, and once", async () => {
    const { app, id, invoice, writeOff } = await shortInvoice();
    const [finance, support] = [await app.addPerson("finance"), await app.addPerson("support")];
    expect((await writeOff(support)).status).toBe(403);
    expect((await writeOff(finance, { evidence: undefined })).status).toBe(400);
    const effect = [{ debit: "write_offs", credit: "invoices_settled", amount: "40.00" }];
    expect((await writeOff(finance, { preview: true, evidence: undefined })).json).toMatchObject({
      status: "preview",
      needsApproval: true,
      effect,
    });
    expect(await app.list("/approvals")).toEqual([]);

    const { proposalId, status } = (await writeOff(finance)).json;
    expect(status).toBe("pending");
    expect((await writeOff(finance)).json.proposalId).toBe(proposalId);
    const approve = async (as) => (await as.call("POST", `/approvals/${proposalId}/approve`, {})).status;
    expect([await approve(finance), await approve(support)]).toEqual([403, 403]);
    expect(await postedAs(app, "write_off")).toEqual([]);

    expect((await Promise.all([approve(app), approve(app)])).sort()).toEqual([200, 409]);
    expect(await postedAs(app, "write_off")).toEqual(["write_offs>invoices_settled 40"]);
    expect(await app.api("GET", `/invoices/${invoice.id}`)).toMatchObject({
      status: "written_off",
      paid: "60.00",
      writtenOff: "40.00",
    });
    expect((await historyOf(app, id)).at(-1)).toMatchObject({
      resolution: "written_off",
      by: { id: finance.id },
      proposalId,
    });
  });

  test("a proposal that is left waiting reaches someone who can approve it", async () => {
    const { app, writeOff } = await shortInvoice();
    const finance = await app.addPerson("finance");
    const { proposalId } = (await writeOff(app)).json;
    async function chased() {
      await approvalDuties[0].run(app.ctx, new AbortController().signal);
      return openExceptions(app, { kind: "approval_waiting" });
    }
    expect(await chased()).toEqual([]);
    app.clock.advance(DAY_MS);
    expect(await chased()).toMatchObject([{ owner: { id: finance.id } }]);
    await finance.api("POST", `/approvals/${proposalId}/approve`, {});
    expect(await chased()).toEqual([]);
  });

  test("with nobody else in finance it goes through, marked as unreviewed", async () => {
    const { app, writeOff } = await shortInvoice();
    await app.addPerson("support");
    expect((await writeOff(app, { amount: "40.01" })).json.message).toContain("the difference is 40.00 PLN");
    expect((await writeOff(app, { amount: "15.00" })).json.status).toBe("unreviewed");
    expect(await app.list("/approvals", { status: "unreviewed" })).toHaveLength(1);
    expect(await openExceptions(app, { kind: "invoice_short" })).toMatchObject([{ amount: "25.00" }]);
  });

  test("a proposal whose cause has gone cannot be approved, only declined", async () => {
    const { app, source, writeOff } = await shortInvoice();
    const { proposalId } = (await writeOff(await app.addPerson("finance"))).json;
    await app.deliver(source, paymenticPaid("40.00", { externalReferenceId: "FV/1" }));
    expect((await app.call("POST", `/approvals/${proposalId}/approve`, {})).status).toBe(409);
    expect(await app.api("POST", `/approvals/${proposalId}/decline`, { reason: "Paid" })).toMatchObject({
      status: "declined",
    });
    expect(await postedAs(app, "write_off")).toEqual([]);
  });

  test("closing an exception withdraws the proposal to mend it", async () => {
    const { app, id, writeOff } = await shortInvoice();
    const { proposalId } = (await writeOff(await app.addPerson("finance"))).json;
    const close = (as) => as.call("POST", `/exceptions/${id}/close`, { resolution: "accepted", ...GROUNDS });
    expect((await close(await app.addPerson("support"))).status).toBe(403);
    expect(await app.list("/approvals", { status: "pending" })).toHaveLength(1);
    await close(app);
    expect(await app.api("GET", `/approvals/${proposalId}`)).toMatchObject({
      status: "withdrawn",
      decidedBy: { id: app.adminId },
    });
  });

  test("an effect that changed after the proposal must be seen again", async () => {
    const { app, source, invoice } = await shortInvoice();
    const finance = await app.addPerson("finance");
    const transaction = newTransactionId();
    await app.deliver(source, paymenticTransaction(transaction, "PAID", "40.00"));
    const [{ id: paymentId }] = await app.list("/payments", { q: transaction });
    const { proposalId } = await finance.api("POST", `/invoices/${invoice.id}/match`, { paymentId, ...GROUNDS });
    await app.deliver(source, paymenticRefund(transaction, newRefundId(), "DONE", "10.00"));
    expect((await app.call("POST", `/approvals/${proposalId}/approve`, {})).status).toBe(409);
    const { digest, changed } = await app.api("GET", `/approvals/${proposalId}/preview`);
    expect(changed).toBe(true);
    expect(await app.api("POST", `/approvals/${proposalId}/approve`, { digest })).toMatchObject({
      effect: [{ amount: "30.00" }],
    });
  });
});

describe("closures", () => {
  test("a match closes the shortfall, and later news of the payment does not undo it", async () => {
    const { app, source, invoice, id } = await shortInvoice();
    const transaction = newTransactionId();
    await app.deliver(source, paymenticTransaction(transaction, "PAID", "40.00", { externalReferenceId: "FV-1" }));
    const [{ id: paymentId }] = await app.list("/payments", { q: transaction });
    await app.api("POST", `/invoices/${invoice.id}/match`, { paymentId, exceptionId: id, ...GROUNDS });
    expect(await app.api("GET", `/exceptions/${id}`)).toMatchObject({ resolution: "matched" });
    expect(await addInvoice(app, "FV-1", "40.00")).toMatchObject({ status: "open" });
    await app.deliver(source, paymenticRefund(transaction, newRefundId(), "DONE", "5.00"));
    expect(await app.api("GET", `/invoices/${invoice.id}`)).toMatchObject({
      paid: "95.00",
      payments: [{ allocated: "60.00" }, { allocated: "35.00" }],
    });
  });

  test("test money and other currencies cannot be matched", async () => {
    const { app, source, invoice } = await shortInvoice();
    await app.deliver(await app.addSource("paymentic", { mode: "test" }), paymenticPaid("41.00"));
    await app.deliver(source, paymenticPaid("41.00", { currency: "EUR" }));
    const payments = await app.list("/payments", { q: "41.00" });
    expect(payments).toHaveLength(2);
    for (const { id: paymentId } of payments)
      expect((await app.call("POST", `/invoices/${invoice.id}/match`, { paymentId, ...GROUNDS })).status).toBe(422);
  });

  test("a correction is booked, and the stored bytes stay as they came", async () => {
    const app = await startApp();
    const [finance, viewer] = [await app.addPerson("finance"), await app.addPerson("viewer")];
    await app.deliver(await app.addSource(), paymenticPaid("ten"));
    const [{ id, notificationId }] = await openExceptions(app);
    const storedBody = async () => (await app.call("GET", `/notifications/${notificationId}/body`)).bytes.toString();
    const stored = await storedBody();
    const correct = (amount) =>
      finance.call("POST", `/exceptions/${id}/correct`, { body: stored.replace("ten", amount), ...GROUNDS });
    expect((await correct("eleven")).json.message).toContain("invalid too");

    const { proposalId, effect } = (await correct("10.00")).json;
    expect(effect).toMatchObject([{ kind: "payment", amount: "10.00" }]);
    expect(await app.sql`select from corrections`).toHaveLength(0);
    const detailsFor = async (as) => (await as.api("GET", `/approvals/${proposalId}`)).details;
    expect([await detailsFor(app), await detailsFor(viewer)]).toEqual([
      [{ label: "amount", value: '"ten" → "10.00"' }],
      [],
    ]);

    await app.api("POST", `/approvals/${proposalId}/approve`, {});
    await app.drainInbox();
    expect(await postedAs(app, "payment")).toEqual(["provider_balance>collections 10"]);
    expect(await storedBody()).toBe(stored);
    expect(await app.api("GET", `/exceptions/${id}`)).toMatchObject({ resolution: "corrected" });
    expect(await app.sql`select input, details::text from proposals`).toEqual([{ input: null, details: "[]" }]);
  });

  test("an adjustment keeps an overpayment, and its exception is not simply reopened", async () => {
    const { app, source } = await shortInvoice();
    await app.deliver(source, paymenticPaid("45.00", { externalReferenceId: "FV/1" }));
    const [{ id, amount, currency }] = await openExceptions(app, { kind: "invoice_overpaid" });
    await app.api("POST", `/exceptions/${id}/adjust`, {
      kind: "adjustment",
      side: "debit",
      amount,
      currency,
      ...GROUNDS,
    });
    expect(await postedAs(app, "adjustment")).toEqual(["invoices_settled>adjustments 5"]);
    expect((await app.call("POST", `/exceptions/${id}/reopen`, { reason: GROUNDS.reason })).status).toBe(409);
  });
});
