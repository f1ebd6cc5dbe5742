import { expect, test } from "vitest";
import { inventMonth, invoiceFile, MATCHES, score } from "@/bench/support/bank-month";
import { formOf, startBanking } from "@/testing/bank";
import { payoutEvent } from "@/testing/payouts";
import { mt940 } from "@/tools/fake-providers/bank-files";

const EWA = { name: "EWA SOWA", account: "PL27114020040000300201355387" };
const LATER = { day: "2026-12-07" };

test("a month with known answers is matched nearly whole, and nothing wrongly", async () => {
  const app = await startBanking();
  const { invoices, days, answers } = inventMonth(1, 400, 600);
  await app.api("POST", "/invoices/import", formOf(invoiceFile(invoices), { mode: "live" }));
  await app.upload(mt940(days));
  const { share, wrong } = score(answers, await app.sql.unsafe(MATCHES));
  expect(wrong).toEqual([]);
  expect(share).toBeGreaterThan(0.95);
  expect(await app.findings()).toEqual(["passed"]);
});

test("nothing of it is matched wrongly where invoices have no customer", async () => {
  const app = await startBanking();
  const { invoices, days, answers } = inventMonth(1, 2000);
  const nameless = invoices.map((invoice) => ({ ...invoice, customer: "" }));
  await app.api("POST", "/invoices/import", formOf(invoiceFile(nameless), { mode: "live" }));
  await app.upload(mt940(days));
  const { share, wrong } = score(answers, await app.sql.unsafe(MATCHES));
  expect(wrong).toEqual([]);
  // Six in ten have a price of their own, which confirms the number.
  expect(share).toBeGreaterThan(0.55);
});

test("a transfer pays several invoices or a wallet, whichever comes first, and its return takes it back", async () => {
  const app = await startBanking();
  await app.api("POST", "/endpoints", { url: "http://127.0.0.1:9/app", mode: "live" });
  await app.bill("FV/1", "10.00");
  // The return comes first, in a later statement.
  await app.statement(
    [
      [-3000, "Zwrot przelewu", { ...EWA, ...LATER }],
      [-400, "Wages", { ...EWA, ...LATER }],
    ],
    { opening: 4500 },
  );
  await app.statement([
    [3000, "fv 1,FV-2", EWA],
    [1500, "Top up cust-77"],
  ]);
  expect(await app.states()).toEqual(["unmatched", "unmatched", "unmatched", "aside"]);

  await app.bill("FV/2", "20.00");
  const wallet = await app.api("POST", "/wallets", { reference: "cust-77", currency: "PLN", mode: "live" });
  await app.settle();
  expect(await app.states()).toEqual(["payment", "payment", "return", "aside"]);
  expect([await app.paid(), await app.inBank()]).toEqual([{ "FV/1": 0, "FV/2": 0 }, 15]);
  expect((await app.api("GET", `/wallets/${wallet.id}`)).balance).toBe("15.00");
  expect((await app.list("/messages")).map(({ type }) => type)).toEqual(
    expect.arrayContaining(["payment.paid", "payment.refunded", "wallet.credited"]),
  );

  await app.statement(
    [
      [3000, "FV/1 FV/2", { day: "2026-12-08" }],
      [1000, "FV/1", { day: "2026-12-08" }],
    ],
    { opening: 1100 },
  );
  expect(await app.paid()).toEqual({ "FV/1": 10, "FV/2": 20 });
  expect((await app.lines()).at(-1)).toMatchObject({
    state: "unmatched",
    note: "It names FV/1, on which nothing is owed.",
  });
  expect([await app.findings(), await app.open()]).toEqual([["passed"], []]);
});

test("a line finds its payout by reference or as the only candidate, before or after it, and is then no payment", async () => {
  const app = await startBanking();
  const source = await app.addSource("stripe");
  const sentAt = "2026-12-02T10:00:00Z";
  const send = async (...payouts) => {
    await app.deliver(
      source,
      ...payouts.map(([name, cents, more]) => payoutEvent(name, cents, "paid", { sentAt, ...more })),
    );
    await app.settle();
  };
  const traced = (value) => ({ trace_id: { status: "supported", value } });
  await app.bill("FV/70", "70.00");
  await app.bill("FV/80", "80.00");
  await app.bill("FV/90", "90.00");
  await send(["short", 5000, traced("TRACE12345")], ["twin1", 6000], ["twin2", 6000], ["named", 8000], ["owed", 9000]);
  await app.statement([
    [4900, "trace 12345"],
    [6000, "STRIPE"],
    [7000, "FV/70 TRACE67890"],
    [8000, "FV/80", { name: "STRIPE PAYMENTS" }],
    [9000, "Thanks", EWA],
    [2500, "STRIPE"],
    [3300, "STRIPE", { day: "2026-12-20" }],
  ]);
  expect(await app.states()).toEqual([
    "payout",
    "unmatched",
    "payment",
    "payout",
    "unmatched",
    "unmatched",
    "unmatched",
  ]);
  await send(["late", 2500], ["traced", 7000, traced("TRACE67890")], ["early", 3300]);
  expect(await app.states()).toEqual(["payout", "unmatched", "payout", "payout", "unmatched", "payout", "unmatched"]);
  expect(await app.paid()).toEqual({ "FV/70": 0, "FV/80": 0, "FV/90": 0 });

  const { id, suggestions } = await app.api("GET", `/bank-lines/${(await app.lines())[1].id}`);
  expect(suggestions.map(({ shares }) => shares[0].label).sort()).toEqual(["po_twin1", "po_twin2"]);
  await app.addPerson("finance");
  const { kind, id: payoutId, label } = suggestions[0].shares[0];
  expect(await app.act(`/bank-lines/${id}/match`, { shares: [{ kind, id: payoutId }] })).toMatchObject({
    status: "done",
  });
  const statuses = Object.fromEntries(
    (await app.list("/payouts")).map(({ externalId, status }) => [externalId, status]),
  );
  expect(statuses).toMatchObject({ [label]: "arrived", po_short: "short", po_late: "arrived", po_traced: "arrived" });
  expect(await app.findings()).toEqual(["passed"]);
});

test("a person's split, change and setting aside are decisions that can be reversed", async () => {
  const app = await startBanking();
  const [one, two] = [await app.bill("FV/1", "10.00"), await app.bill("FV/2", "50.00")];
  const euros = await app.bill("FV/3", "30.00", { currency: "EUR" });
  await app.statement([
    [3000, "For the chairs", EWA],
    [-500, "Discount", LATER],
  ]);
  const [credit, debit] = await app.lines();
  const path = `/bank-lines/${credit.id}`;
  const invoice = ({ id }, amount = undefined) => ({ kind: "invoice", id, amount });
  const refusal = async (fields) => (await app.call("POST", `${path}/match`, { reason: "So", ...fields })).json.message;
  expect(await refusal({ shares: [invoice(one, "31.00")] })).toContain("more than the line's 30.00 PLN");
  expect(await refusal({ shares: [invoice(euros)] })).toContain("in EUR");
  expect(await refusal({ shares: [], seen: "aside" })).toContain("changed since you saw it");
  expect((await app.api("GET", `${path}/targets?q=fv`)).targets.map(({ label }) => label).sort()).toEqual([
    "FV/1",
    "FV/2",
  ]);

  await app.act(`${path}/match`, { shares: [invoice(one, "10.00"), invoice(two)] });
  expect([await app.paid(), await app.inBank()]).toMatchObject([{ "FV/1": 10, "FV/2": 20 }, 30]);
  await app.act(`${path}/match`, { shares: [invoice(two, "25.00")] });
  await app.act(`/bank-lines/${debit.id}/match`, { shares: [{ kind: "transfer", id: credit.id }] });
  expect([await app.paid(), await app.inBank()]).toMatchObject([{ "FV/1": 0, "FV/2": 25 }, 25]);
  expect(await app.findings()).toEqual(["passed"]);

  const reverse = async () => app.act(`/decisions/${(await app.api("GET", path)).decisionId}/reverse`);
  await reverse();
  expect([await app.states(), await app.inBank()]).toEqual([["unmatched", "aside"], 0]);
  await app.act(`${path}/set-aside`);
  await reverse();
  await app.act(`${path}/match`, { shares: [invoice(two)] });
  expect([await app.paid(), await app.inBank()]).toMatchObject([{ "FV/2": 30 }, 30]);
  expect((await app.list("/decisions")).map(({ status }) => status)).toEqual([
    "standing",
    "reversed",
    "lapsed",
    "reversed",
    "reversed",
  ]);
  expect([await app.findings(), await app.open()]).toEqual([["passed"], []]);
});

test("a rule sets aside lines like it, but hides no customer's money, and can be removed", async () => {
  const app = await startBanking();
  await app.bill("FV/1", "10.00");
  await app.statement([[42, "Odsetki 11/2026"]]);
  const rule = await app.act("/bank-rules", { direction: "credit", text: "ODSETKI" });
  await app.statement(
    [
      [57, "odsetki 12/2026", LATER],
      [1000, "FV/1 z odsetki", LATER],
    ],
    { opening: 42 },
  );
  expect(await app.states()).toEqual(["aside", "aside", "unmatched"]);
  expect(await app.list("/bank-rules")).toMatchObject([{ lines: 2 }]);
  await app.api("DELETE", `/bank-rules/${rule.id}`);
  await app.settle();
  expect(await app.states()).toEqual(["unmatched", "unmatched", "payment"]);
});
