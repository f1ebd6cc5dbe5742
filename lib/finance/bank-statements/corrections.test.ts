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

  // One format gives a batch as one line, and the other as its transfers.
  const days = { opening: 1700, firstDay: "2026-12-06", lastDay: "2026-12-09" };
  await app.statement([[900, "Top up cust-77", on("08")]], days);
  await app.upload(
    camt(
      bankDays(
        [400, 500].map((cents) => [cents, "Top up cust-77", on("08")]),
        days,
      ),
    ),
  );
  expect([await app.atRisk(), await app.findings()]).toEqual([["9.00", "9.00"], ["passed"]]);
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
