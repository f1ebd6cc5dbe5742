import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { ACCOUNT, bankDays, formOf, startBanking } from "@/testing/bank";
import { notified } from "@/testing/reconciliation";
import { camt, mt940 } from "@/tools/fake-providers/bank-files";

const on = (day) => ({ day: `2026-12-${day}` });
const TWIN = [1000, "Rent"];

test("overlapping files add nothing in any format, and true twins stay apart", async () => {
  const app = await startBanking();
  const first = await app.statement([TWIN, TWIN]);
  expect(first).toMatchObject({ status: "done", lines: 2, added: 2, approval: "not_needed" });
  expect(await app.api("POST", "/bank-statements", formOf(mt940(bankDays([TWIN, TWIN]))))).toMatchObject({
    id: first.id,
    repeated: true,
  });
  expect(await app.statement([TWIN, TWIN, TWIN])).toMatchObject({ lines: 3, added: 1 });

  // Later and earlier parts of the same day, which only their balances tell from a repeat.
  expect(await app.statement([TWIN], { opening: 3000 })).toMatchObject({ added: 1 });
  expect(await app.statement([TWIN], { opening: -1000 })).toMatchObject({ added: 1 });

  const respelled = [...Array(5).fill([1000, "RENT DECEMBER", { reference: "R1" }]), [-500, "Fee", on("04")]];
  const other = camt(bankDays(respelled, { opening: -1000, account: ACCOUNT.slice(2) }));
  const zipped = zipSync({
    "a.xml": Buffer.from(other),
    "copy of a.xml": Buffer.from(other),
    "a.pdf": Buffer.from("%PDF"),
  });
  expect(await app.upload(zipped)).toMatchObject({ format: "camt", lines: 12, added: 1, warning: null });
  expect(await app.list("/bank-accounts")).toMatchObject([
    { number: ACCOUNT, balance: "35.00", missing: [], unmatched: 5 },
  ]);
});

test("an account that is swept each night still knows an overlap from a continuation", async () => {
  const app = await startBanking();
  const swept = (day) => [
    [700, "Sale", on(day)],
    [-700, "Sweep", on(day)],
  ];
  await app.statement([[-500, "Sweep", on("01")], ...swept("02")], { opening: 500 });
  expect(await app.statement([...swept("02"), ...swept("03")])).toMatchObject({ lines: 4, added: 2 });
});

test("missing days and waiting credits are somebody's work until they are dealt with", async () => {
  const app = await startBanking();
  await app.statement([[-1000, "Wages", on("01")]]);
  await app.statement([[-500, "Tax", on("08")]], { opening: -1000 });
  await app.statement([[500, "Who?", on("11")]], { opening: -1200 });
  expect(await app.list("/exceptions", { status: "open" })).toMatchObject([
    { kind: "bank_days_missing", amount: "3.00", cause: expect.stringContaining("2026-12-09 to 2026-12-10") },
  ]);
  await app.statement(
    [
      [500, "Who else?", on("09")],
      [-200, "Fee", on("10")],
    ],
    { opening: -1500 },
  );
  expect(await app.open()).toEqual([]);

  app.clock.advance(4 * DAY_MS);
  await app.settle();
  expect(await app.open()).toEqual(["bank_lines_unmatched"]);
  for (const { id } of await app.lines({ state: "unmatched" })) await app.act(`/bank-lines/${id}/set-aside`);
  expect([await app.open(), await app.inBank()]).toEqual([[], 0]);
});

test("a second person approves a statement once, and discarding it takes back what no other lists", async () => {
  const app = await startBanking();
  const second = await app.addPerson("finance");
  const approve = async (id) => {
    const { digest } = await second.api("GET", `/approvals/${id}/preview`);
    await second.api("POST", `/approvals/${id}/approve`, { digest });
    await app.settle();
  };
  await app.bill("FV/1", "10.00");
  await app.bill("FV/2", "20.00");
  const entries = [
    [1000, "FV/1"],
    [2000, "FV/2"],
    [3000, "FV/3"],
  ];
  const { id, proposalId, approval } = await app.statement(entries);
  expect([approval, await app.inBank()]).toEqual(["pending", 0]);
  expect((await app.call("POST", `/approvals/${proposalId}/approve`, {})).status).toBe(403);
  await second.api("POST", `/approvals/${proposalId}/decline`, { reason: "Not yet" });
  await app.settle();
  expect(await app.api("GET", `/bank-statements/${id}`)).toMatchObject({ approval: "declined" });

  const again = await app.act(`/bank-statements/${id}/propose`);
  expect(again.effect).toMatchObject([
    { kind: "payment", debit: "bank", credit: "collections", amount: "30.00" },
    { kind: "invoice_allocation", amount: "30.00" },
  ]);
  await approve(again.proposalId);
  await app.bill("FV/3", "30.00");
  await app.settle();
  expect([await app.paid(), await app.inBank()]).toEqual([{ "FV/1": 10, "FV/2": 20, "FV/3": 30 }, 60]);

  const shorter = await app.statement(entries.slice(0, 1));
  expect(shorter).toMatchObject({ added: 0, approval: "not_needed" });
  await approve((await app.act(`/bank-statements/${id}/discard`)).proposalId);
  expect([await app.inBank(), await app.lines()]).toMatchObject([0, [{ statementId: shorter.id, held: true }]]);
  await approve((await app.api("GET", `/bank-statements/${shorter.id}`)).proposalId);
  await approve((await app.statement(entries)).proposalId);
  expect([await app.paid(), await app.inBank()]).toEqual([{ "FV/1": 10, "FV/2": 20, "FV/3": 30 }, 60]);
  expect(await app.findings()).toEqual(["passed"]);
});

test("a table is read through a mapping, whose columns are remembered and whose account is not", async () => {
  const app = await startBanking();
  const table = (day) => `Booking date,Details,Paid in,Paid out\n${day}/12/2026,Rent,10.00,\n`;
  const { id, status, question } = await app.upload(table(13));
  expect([status, question]).toEqual(["failed", "columns"]);
  const { suggested: columns } = await app.api("POST", `/bank-statements/${id}/preview`, {});
  expect(columns).toEqual({ date: "Booking date", text: "Details", credit: "Paid in", debit: "Paid out" });
  await app.api("POST", `/bank-statements/${id}/retry`, { mapping: { columns, account: ACCOUNT, currency: "pln" } });
  await app.settle();
  expect(await app.upload(table(14), { currency: "PLN" })).toMatchObject({
    error: expect.stringContaining("names no account"),
  });
  expect(await app.upload(table(14), { account: ACCOUNT })).toMatchObject({
    added: 1,
    warning: expect.stringContaining("no balance"),
  });
  expect((await app.upload(table("01"), { account: ACCOUNT })).question).toBe("dateOrder");
  expect((await app.lines()).map(({ bookedOn }) => bookedOn)).toEqual(["2026-12-13", "2026-12-14"]);
});

test("a viewer sees no names, and an erasure removes them for good", async () => {
  const app = await startBanking();
  await app.bill("FV/2026/1", "10.00", { customer: "Ewa Sowa" });
  const ewa = { name: "EWA SOWA", account: "PL27114020040000300201355387" };
  const entries = [
    [1000, "FV/2026/1", ewa],
    [700, "Gift", ewa],
    [900, "Other", { name: "JAN LIS" }],
  ];
  await app.statement(entries);
  const viewer = await app.addPerson("viewer");
  for (const path of [
    "/bank-lines",
    "/invoices",
    "/reports/invoice-ageing",
    "/approvals",
    "/payments",
    `/bank-lines/${(await app.lines())[1].id}`,
  ])
    expect(JSON.stringify(await viewer.api("GET", path))).not.toMatch(/sowa|PL2711/i);
  expect(await viewer.list("/bank-lines", { q: "sowa" })).toEqual([]);

  await app.act("/erasures", { references: ["FV/2026/1"] });
  await app.act("/erasures", { references: ["JAN LIS"] });
  // One invoice has only her address, and a card paid another under a reference of its own.
  await app.bill("FV/2026/2", "5.00", { customer: "Ola Sowa <ola@example.com>" });
  const { id: invoiceId } = await app.bill("FV/2026/3", "10.00", { customer: "Ola Sowa" });
  await app.deliver(await app.addSource(), notified("CARD"));
  const card = (await app.list("/payments")).find(({ externalId }) => externalId === "CARD");
  await app.act(`/invoices/${invoiceId}/match`, { paymentId: card.id });
  await app.act("/erasures", { email: "ola@example.com", references: ["CARD"] });
  expect(await app.statement([...entries, [-100, "Fee"]])).toMatchObject({ added: 1 });
  const [{ all }] =
    await app.sql`select concat((select json_agg(l) from bank_lines l), (select json_agg(i) from invoices i),
    (select json_agg(p) from payments p), (select json_agg(facts) from notifications), (select json_agg(encode(body, 'escape')) from receipts)) as all`;
  expect(all).not.toMatch(/sowa|PL2711|JAN LIS/i);
  expect(await app.paid()).toEqual({ "FV/2026/1": 10, "FV/2026/2": 0, "FV/2026/3": 10 });
});
