// A payout's way to the bank, and what a month makes of it.
import { expect, test } from "vitest";
import { reviewOverduePayouts } from "@/lib/books/payouts/review";
import { verify } from "@/lib/oversight/verification/run";
import { unzip } from "@/testing/downloads";
import { mt940, payoutEvent } from "@/testing/payouts";
import { startReconciling, statementForm } from "@/testing/reconciliation";

const WHY = { reason: "checked", evidence: "ticket 7" };
const traced = (value) => ({ trace_id: { status: "supported", value } });

async function start() {
  const app = await startReconciling({ now: "2027-01-12T12:00:00Z" });
  const source = await app.addSource("stripe", { name: "Stripe" });
  let balance = 0;
  return {
    ...app,
    source,
    async statement(first, last, ...lines) {
      const file = mt940(balance, first, last, lines);
      balance += lines.reduce((sum, [, cents]) => sum + cents, 0);
      await app.api("POST", "/bank-statements", statementForm({}, file));
      await app.settle();
      await reviewOverduePayouts(app.ctx);
    },
    statuses: async () => Object.fromEntries((await app.list("/payouts")).map((one) => [one.externalId, one.status])),
    open: async () =>
      (await app.openExceptions(source))
        .filter(({ kind }) => kind.startsWith("payout"))
        .sort((a, b) => a.amount - b.amount),
  };
}

test("a late payout is an exception until its line comes, or somebody has found it elsewhere", async () => {
  const app = await start();
  await app.deliver(app.source, payoutEvent("a", 5000, "paid", traced("TRACE-AAAA-1")), payoutEvent("b", 7000, "paid"));
  await app.deliver(app.source, payoutEvent("old", 900, "paid", { sentAt: "2026-11-01T12:00:00Z" }));
  await app.deliver(app.source, payoutEvent("euro", 900, "paid", { currency: "eur" }));
  await app.statement("2026-12-01", "2026-12-07");
  expect(await app.statuses()).toEqual({ po_a: "in_transit", po_b: "in_transit", po_old: "sent", po_euro: "sent" });
  await app.statement("2026-12-07", "2026-12-08");
  const late = await app.open();
  expect(late).toMatchObject([{ kind: "payout_late", amount: "50.00" }, { kind: "payout_late" }]);

  await app.api("POST", `/exceptions/${late[1].id}/close`, { resolution: "accepted", ...WHY });
  await app.deliver(app.source, payoutEvent("b", 7000, "paid", traced("TRACE-BBBB-2")));
  await app.statement("2026-12-08", "2026-12-09", ["2026-12-09", 5000, "STRIPE TRACE-AAAA-1"]);
  expect([await app.statuses(), await app.open()]).toMatchObject([{ po_a: "arrived", po_b: "sent" }, []]);

  // One that is told of after its line was read is never late, not even for a moment.
  await app.statement("2026-12-09", "2026-12-20", ["2026-12-10", 1234, "STRIPE"]);
  await app.deliver(app.source, payoutEvent("c", 1234, "paid", { sentAt: "2026-12-08T12:00:00Z" }));
  await app.settle();
  expect([(await app.statuses()).po_c, await app.sql`select from exceptions where kind = 'payout_late'`]).toEqual([
    "arrived",
    [{}, {}],
  ]);
});

test("a short payout's charge can be adjusted, and that is taken back when the rest comes", async () => {
  const app = await start();
  await app.deliver(app.source, payoutEvent("a", 10000, "paid", traced("TRACE-AAAA-1")));
  await app.statement("2026-12-01", "2026-12-03", ["2026-12-03", 8500, "STRIPE TRACE-AAAA-1"]);
  const [short] = await app.open();
  expect([short, await app.statuses()]).toMatchObject([{ kind: "payout_short", amount: "15.00" }, { po_a: "short" }]);
  const inBank = async () => (await app.list("/ledger/trial-balance")).find(({ account }) => account === "bank").debit;
  const faults = async () =>
    (await verify(app.ctx, undefined, { rests: false })).results.flatMap(({ findings }) => findings);
  await app.api("POST", `/exceptions/${short.id}/adjust`, { kind: "adjustment", ...WHY });
  expect([await inBank(), await app.open(), await faults()]).toEqual(["85.00", [], []]);

  await app.statement("2026-12-03", "2026-12-04", ["2026-12-04", 1500, "STRIPE TRACE-AAAA-1"]);
  expect([await inBank(), await app.statuses(), await faults()]).toEqual(["100.00", { po_a: "arrived" }, []]);

  await app.deliver(app.source, payoutEvent("a", 10000, "failed", { at: "2026-12-05T12:00:00Z" }));
  expect((await app.open()).map(({ kind }) => kind).sort()).toEqual(["payout_failed", "payout_surplus"]);
  await app.statement("2026-12-04", "2026-12-05", ["2026-12-05", -10000, "RETURN TRACE-AAAA-1"]);
  expect(await app.open()).toMatchObject([{ kind: "payout_failed" }]);
});

test("a month waits for its payouts, lines and statements, and keeps what was in transit at its end", async () => {
  const app = await start();
  await app.deliver(app.source, payoutEvent("a", 5000, "paid"));
  await app.deliver(app.source, payoutEvent("b", 7000, "paid", { sentAt: "2026-12-30T12:00:00Z" }));
  await app.statement("2026-12-01", "2026-12-15", ["2026-12-03", 5000, "STRIPE"], ["2026-12-10", 111, "Who knows"]);
  const blockers = async () => (await app.api("GET", "/months/2026-12")).blockers;
  const kinds = async () => (await blockers()).map(({ kind }) => kind);
  expect(await kinds()).toEqual(["payouts_in_transit", "unmatched_lines", "days_without_statement"]);
  await app.statement("2026-12-15", "2027-01-04", ["2027-01-04", 7000, "STRIPE"]);
  expect(await kinds()).toEqual(["unmatched_lines"]);

  const waive = (await blockers()).map(({ id }) => id);
  await app.api("POST", "/months/2026-12/close", { signedAs: "A Controller", note: "Asked the bank", waive });
  expect((await app.list("/months/2026-12/cash")).map(({ place, balance }) => `${place} ${balance}`)).toEqual([
    "provider -120.00",
    "in_transit 70.00",
    "bank 51.11",
  ]);
  expect(await app.list("/months/2026-12/payouts")).toMatchObject([
    { externalId: "po_a", arrivedOn: "2026-12-03", inTransit: "0.00" },
    { externalId: "po_b", arrivedOn: "2027-01-04", inTransit: "70.00" },
  ]);
  const pack = unzip((await app.call("GET", "/months/2026-12/pack")).bytes);
  expect(Object.keys(pack).filter((name) => name.startsWith("bank-statements/"))).toHaveLength(2);
  expect(pack["reports/payouts.csv"]).toContain("po_b");
  expect(pack["reports/bank-loose-ends.csv"]).toContain("unmatched_lines");
});
