// Statements that disagree, that nobody approves, or that come after their month was closed.
import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { bankDays, startBanking } from "@/testing/bank";
import { camt } from "@/tools/fake-providers/bank-files";

const on = (day, more = {}) => ({ day: `2026-12-${day}`, ...more });

async function start() {
  const app = await startBanking();
  await app.api("POST", "/wallets", { reference: "cust-77", currency: "PLN", mode: "live" });
  const atRisk = async () =>
    (await app.list("/exceptions", { status: "open" }))
      .flatMap(({ kind, amount }) => (kind.startsWith("bank_") ? amount : []))
      .sort();
  return { ...app, atRisk };
}

test("a day that is issued again under other references or words is booked once", async () => {
  const app = await start();
  await app.statement([[1500, "Top up cust-77", on("03", { reference: "A1" })]]);
  await app.statement([[1500, "Top up cust-77", on("03", { reference: "B1" })]]);
  expect(await app.inBank()).toBe(15);

  await app.statement([[700, "Top up cust-77", on("07")]], {
    opening: 1500,
    firstDay: "2026-12-04",
    lastDay: "2026-12-09",
  });
  await app.statement([[700, "Top up cust-77, thanks", on("07")]], { opening: 1500 });
  expect([await app.inBank(), await app.open()]).toEqual([22, []]);

  // A later statement's line that is dated back is new, and is not missing from the earlier ones.
  const days = { opening: 2200, firstDay: "2026-12-14", lastDay: "2026-12-15" };
  await app.statement([[700, "Wallet cust-77", on("07")]], days);
  expect([await app.inBank(), await app.open()]).toEqual([29, []]);
});

test("statements that disagree are an exception until the wrong one is discarded", async () => {
  const app = await start();
  const wrong = await app.statement([[1500, "Top up cust-77"]]);
  expect((await app.statement([[1600, "Top up cust-77"]])).warning).toContain("1 line");
  expect(await app.atRisk()).toEqual(["15.00", "16.00"]);
  await app.act(`/bank-statements/${wrong.id}/discard`);
  expect([await app.inBank(), await app.atRisk()]).toEqual([16, []]);

  // A shorter file may be an earlier download, until the next day opens with its balance.
  const kept = [200, "Top up cust-77", on("04")];
  const longer = await app.statement([kept, [300, "Top up cust-77", on("04")]], { opening: 1600 });
  await app.statement([kept], { opening: 1600 });
  expect(await app.atRisk()).toEqual([]);
  await app.statement([[-100, "Fee", on("05")]], { opening: 1800 });
  expect(await app.atRisk()).toEqual(["3.00"]);
  await app.act(`/bank-statements/${longer.id}/discard`);
  expect([await app.inBank(), await app.atRisk()]).toEqual([18, []]);
});

const topUps = (...amounts) => amounts.map((cents) => [cents, "Top up cust-77", on("08")]);
const WEEK = { firstDay: "2026-12-06", lastDay: "2026-12-09" };

test.each([
  ["whole, then split", [900], [400, 500], 9],
  ["split, then whole", [400, 500], [900], 9],
  ["two batches, and a transfer like one of their parts", [900, 400, 300], [400, 500, 400, 100, 200], 16],
  ["a batch of debits beside it", [900, -300], [400, 500, -100, -200], 9],
])("a batch that only one format splits is counted once: %s", async (_, first, second, total) => {
  const app = await start();
  const one = await app.statement(topUps(...first), WEEK);
  const two = await app.upload(camt(bankDays(topUps(...second), WEEK)));
  expect([two.added, await app.inBank(), await app.atRisk()]).toEqual([0, total, []]);
  expect(two.warning).toContain("batch");
  await app.act(`/bank-statements/${one.id}/discard`);
  expect([await app.inBank(), await app.findings()]).toEqual([total, ["passed"]]);
});

test("a later download adds only what follows the batch, and lines that do not add up are no batch", async () => {
  const app = await start();
  await app.statement(topUps(900));
  await app.upload(camt(bankDays(topUps(400, 500, 700))));
  expect([await app.inBank(), await app.atRisk()]).toEqual([16, []]);

  const days = { opening: 1600, firstDay: "2026-12-09", lastDay: "2026-12-12" };
  const later = (...amounts) => amounts.map((cents) => [cents, "Top up cust-77", on("10")]);
  await app.statement(later(900), days);
  await app.upload(camt(bankDays(later(400, 600), days)));
  expect(await app.atRisk()).toEqual(["10.00", "9.00"]);
});

test("transfers that nobody approves are an exception, also once their statement was declined", async () => {
  const app = await start();
  const second = await app.addPerson("finance");
  const { id, proposalId } = await app.statement([[1500, "Top up cust-77"]]);
  await second.api("POST", `/approvals/${proposalId}/decline`, { reason: "Not sure" });
  app.clock.advance(4 * DAY_MS);
  await app.settle();
  expect(await app.atRisk()).toEqual(["15.00"]);
  await app.act(`/bank-statements/${id}/discard`);
  expect(await app.atRisk()).toEqual([]);
});

test("a line of a closed month is booked and taken back in the open one", async () => {
  const app = await start();
  const november = { day: "2026-11-27" };
  const early = await app.statement([[1500, "Top up cust-77", november]], { lastDay: "2026-11-27" });
  const waive = (await app.api("GET", "/months/2026-11")).blockers.map(({ id }) => id);
  await app.api("POST", "/months/2026-11/close", { signedAs: "A Controller", note: "The rest is late", waive });
  await app.statement([[700, "Top up cust-77", { day: "2026-11-30" }]], { opening: 1500 });
  await app.act(`/bank-statements/${early.id}/discard`);
  const months = await app.sql`select to_char(effective_at, 'MM') as month,
    sum(case debit when 'bank' then amount else -amount end)::float from transfers where 'bank' in (debit, credit) group by 1 order by 1`;
  expect([months.map(({ sum }) => sum), await app.findings()]).toEqual([[15, -8], ["passed"]]);
});
