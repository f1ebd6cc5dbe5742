// One payout or fee is booked once however it is told, and a corrected file takes back what it leaves out.
import { expect, test } from "vitest";
import { verify } from "@/lib/oversight/verification/run";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { csv, NOON, notified, row, startReconciling, statementForm, transactionAt } from "@/testing/reconciliation";
import { openRelease } from "@/testing/releases/open";
import { carryOutNext } from "./execution/carry-out";
import { reviewUnclearMovements } from "./unclear-movements";

const mapping = { columns: { id: "Id", parentId: "Of", type: "Type", amount: "Gross", date: "Day" }, currency: "PLN" };
const statement = (...rows) => ["Id,Of,Type,Gross,Day", ...rows.map((one) => `${one},${NOON}`)].join("\n");
const otherMapping = { columns: { id: "Ref", type: "Kind", amount: "Sum", date: "On" }, currency: "PLN" };
const WHY = { reason: "checked", evidence: "ticket 7" };

async function start() {
  const app = await startReconciling();
  return {
    ...app,
    mapped: (source, ...rows) => app.reconcile(source, statement(...rows), { mapping }),
    booked: async (source, kind) =>
      (
        await app.sql`select coalesce(sum(case when reversal then -amount else amount end), 0)::float as sum
          from transfers where kind = ${kind} and source_id = ${source.id}`
      )[0].sum,
    async discard({ id }) {
      await app.api("POST", `/reconciliations/${id}/discard`, { reason: "the wrong file" });
      await app.settle();
    },
  };
}

test("a payout and an account fee are booked once, in whichever order events and layouts tell of them", async () => {
  const app = await start();
  const created = Date.parse(NOON) / 1000;
  const payout = { id: "po_1", object: "payout", amount: 5000, currency: "pln", status: "paid", created };
  const report = `balance_transaction_id,created_utc,currency,gross,reporting_category\ntxn_1,${NOON},pln,-50.00,payout\ntxn_2,${NOON},pln,-3.00,fee`;
  const ways = {
    event: (source) =>
      app.deliver(
        source,
        stripeEvent("payout.paid", { ...payout, balance_transaction: "txn_1" }, { at: new Date(NOON) }),
      ),
    report: (source) => app.reconcile(source, report),
    mapped: (source) => app.mapped(source, "W,,Payout,-50.00", "F,,Fee,-3.00"),
    other: (source) =>
      app.reconcile(source, "Ref,Kind,Sum,On\n7,Payout,-50.00,2026-12-01\n8,Fee,-3.00,2026-12-01", {
        mapping: otherMapping,
      }),
  };
  for (const order of ["event mapped other report", "mapped other event report", "other report mapped event"]) {
    const source = await app.addSource("stripe");
    for (const way of `${order} ${order}`.split(" ")) await ways[way](source);
    expect([await app.booked(source, "payout"), await app.booked(source, "fee")]).toEqual([50, 3]);
    expect(await app.sql`select external_id from payouts where source_id = ${source.id}`).toEqual([
      { external_id: "po_1" },
    ]);
    await app.mapped(source, "W,,Payout,-50.00", "W2,,Payout,-50.00", "F,,Fee,-3.00");
    expect([await app.booked(source, "payout"), await app.openExceptions(source)]).toEqual([100, []]);
  }
  const { results } = await verify(app.ctx, undefined, { rests: false });
  expect(results.flatMap(({ findings }) => findings)).toEqual([]);
});

test("a payout that a person records while a statement's waits for approval is booked once", async () => {
  const app = await start();
  const [source, controller] = [await app.addSource(), await app.addPerson("finance")];
  await app.mapped(source, "W,,Payout,-50.00", "F,,Fee,-3.00");
  const [{ id }] = await app.list("/approvals", { status: "pending" });
  const payout = { source: source.slug, amount: "50.00", currency: "PLN", day: "2026-12-02", reference: "BANK-1" };
  const { proposalId } = await app.api("POST", "/ledger/transfers", { ...payout, reason: "Seen" });
  await controller.api("POST", `/approvals/${proposalId}/approve`, {});
  const { digest, effect } = await controller.api("GET", `/approvals/${id}/preview`);
  expect(effect).toMatchObject([{ kind: "fee" }]);
  await controller.api("POST", `/approvals/${id}/approve`, { digest });
  await app.settle();
  expect([await app.booked(source, "payout"), await app.booked(source, "fee")]).toEqual([50, 3]);
});

test("a payment's fee in a row of its own is the fee that its notification or a pull states", async () => {
  const app = await start();
  const rows = ["A,,Sale,10.00", "F1,A,Fee,-0.20", "F2,A,Fee,-0.10"];
  const source = await app.addSource();
  await app.deliver(source, notified("A", "10.00", { commission: "0.30" }));
  expect((await app.mapped(source, ...rows)).found).toEqual([]);
  const nextDay = { mapping, from: "2026-12-02", to: "2026-12-03" };
  await app.reconcile(source, statement("F,A,Fee,-0.30").replace(NOON, "2026-12-02T12:00:00Z"), nextDay);
  expect(await app.booked(source, "fee")).toBe(0.3);

  const pulled = await app.addPulledSource([transactionAt("A", { commission: "0.30" })]);
  await app.deliver(pulled, notified("A"));
  await app.mapped(pulled, ...rows);
  expect(await app.booked(pulled, "fee")).toBe(0.3);
  expect([(await app.reconcile(pulled)).found, await app.booked(pulled, "fee")]).toEqual([[], 0.3]);
});

test("where ids cannot tell one payout or fee from two, an exception says so until records do", async () => {
  const app = await start();
  const unclear = async (source) => {
    await app.settle();
    return (await app.openExceptions(source)).map(({ kind, amount }) => `${kind} ${amount}`);
  };
  const later = { from: "2026-12-02", to: "2026-12-03" };
  const merged = await app.addSource();
  const other = (rows, days) => app.reconcile(merged, `Ref,Kind,Sum,On\n${rows}`, { mapping: otherMapping, ...days });
  await app.mapped(merged, "W,,Payout,-50.00");
  await other("8,Payout,-50.00,2026-12-02", later);
  expect([await app.booked(merged, "payout"), await unclear(merged)]).toEqual([50, ["movement_unclear 50.00"]]);
  await other("7,Payout,-50.00,2026-12-01\n8,Payout,-50.00,2026-12-02", { to: later.to });
  expect([await app.booked(merged, "payout"), await unclear(merged)]).toEqual([100, []]);

  const doubled = await app.addSource();
  const file = statement("F,A,Fee,-0.30").replace(NOON, "2026-12-02T12:00:00Z");
  const run = await app.reconcile(doubled, file, { mapping, ...later });
  await app.deliver(doubled, notified("A", "10.00", { commission: "0.30" }));
  expect([await app.booked(doubled, "fee"), await unclear(doubled)]).toEqual([0.6, ["fee_unclear 0.30"]]);
  app.clock.advance(1000);
  await app.discard(run);
  await app.apply(...(await app.list("/gaps", { status: "open" })));
  await app.reconcile(doubled, file, { mapping, ...later });
  expect([await app.booked(doubled, "fee"), await unclear(doubled)]).toEqual([0.3, []]);
});

test("discarding a correction offers the figure before it, for as long as that one's statement stands", async () => {
  const app = await start();
  const source = await app.addSource();
  const right = await app.mapped(source, "W,,Payout,-100.00");
  app.clock.advance(1000);
  const wrong = await app.mapped(source, "W,,Payout,-120.00");
  await app.apply(...wrong.gaps);
  for (const [run, amount, left] of [
    [wrong, "20.00", 100],
    [right, "100.00", 0],
  ]) {
    app.clock.advance(1000);
    await app.discard(run);
    const gaps = await app.list("/gaps", { status: "open" });
    expect(gaps).toMatchObject([{ kind: "movement_unlisted", amount }]);
    await app.apply(...gaps);
    expect([await app.booked(source, "payout"), await app.openExceptions(source)]).toEqual([left, []]);
  }
});

test("a payout that a corrected file leaves out is questioned if it is booked, and dropped if it is proposed", async () => {
  const app = await start();
  const [booked, proposed] = [await app.addSource(), await app.addSource()];
  for (const source of [booked, proposed]) await app.deliver(source, notified("A"));
  await app.mapped(booked, "A,,Sale,10.00", "W,,Payout,-50.00");
  expect((await app.mapped(booked, "A,,Sale,10.00")).gaps).toMatchObject([
    { kind: "movement_unlisted", amount: "50.00" },
  ]);

  await app.addPerson("finance");
  const waiting = async () =>
    (await app.list("/approvals", { status: "pending" }))
      .flatMap(({ effect }) => effect.map(({ amount }) => amount))
      .sort();
  await app.mapped(proposed, "A,,Sale,10.00", "W,,Payout,-50.00");
  await app.mapped(proposed, "X,,Payout,-7.00");
  expect(await waiting()).toEqual(["50.00", "7.00"]);
  const corrected = await app.mapped(proposed, "A,,Sale,10.00");
  expect(await waiting()).toEqual(["7.00"]);
  await app.discard(corrected);
  expect(await waiting()).toEqual(["50.00", "7.00"]);
});

test("an adjustment for a row that a corrected file or a pull leaves out is questioned until it ends", async () => {
  const app = await start();
  for (const later of [csv(row("A")), undefined]) {
    const source = await app.addPulledSource([transactionAt("A")]);
    await app.deliver(source, notified("A"));
    const file = csv(row("A"), row("MADE-UP", "70.00"));
    const wrong = await app.reconcile(source, file);
    await app.api("POST", `/exceptions/${wrong.gaps[0].exception.id}/adjust`, { kind: "adjustment", ...WHY });
    await app.reconcile(source, later);
    expect(await app.openExceptions(source)).toMatchObject([{ kind: "decision_misfit", amount: "70.00" }]);
    if (later) await app.reconcile(source, file);
    else await app.discard(wrong);
    expect([await app.openExceptions(source), await app.booked(source, "adjustment")]).toEqual([[], later ? -70 : 0]);
  }
});

test("a row that release 0.1.0 booked from an Adyen report is corrected, and an equal one of another batch is new", async () => {
  const { app } = await openRelease("0.1.0");
  const [{ slug, memo, at, currency, amount }] = await app.sql`
    select slug, memo, to_json(effective_at) #>> '{}' as at, currency, amount::float from transfers
    join sources on sources.id = source_id where kind = 'payout' and provider = 'adyen' order by effective_at limit 1`;
  const header =
    "Psp Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Batch Number";
  const file = `${header}\n,${at},MerchantPayout,${memo},,,,${currency},${(amount + 5).toFixed(2)},,1\n,${at},MerchantPayout,Another,,,,${currency},${amount},,2`;
  const range = { from: new Date(at).toISOString(), to: new Date(Date.parse(at) + 1000).toISOString() };
  const { id } = await app.api("POST", "/reconciliations", statementForm({ source: slug, ...range }, file));
  await carryOutNext(app.ctx, "file", new AbortController().signal);
  expect(await app.list(`/reconciliations/${id}/gaps`)).toMatchObject([{ kind: "movement_differs", amount: "5.00" }]);
  expect((await app.api("GET", `/reconciliations/${id}`)).summary.booked.count).toBe(1);
}, 60_000);

test("a payout to which a file and an event give different amounts is raised, in either order", async () => {
  const app = await start();
  const controller = await app.addPerson("finance");
  const at = new Date(NOON);
  const payout = { id: "po_1", object: "payout", amount: 5000, currency: "pln", status: "paid", created: +at / 1000 };
  for (const order of ["approve event", "event approve"]) {
    const source = await app.addSource("stripe");
    async function approve() {
      for (const { id } of await app.list("/approvals", { status: "pending" })) {
        const { digest } = await controller.api("GET", `/approvals/${id}/preview`);
        await controller.api("POST", `/approvals/${id}/approve`, { digest });
      }
    }
    const event = () =>
      app.deliver(source, stripeEvent("payout.paid", { ...payout, balance_transaction: "txn_1" }, { at }));
    await app.mapped(source, "po_1,,Payout,-70.00");
    for (const step of order.split(" ")) {
      await { approve, event }[step]();
      await app.settle();
    }
    await reviewUnclearMovements(app.ctx);
    expect(await app.openExceptions(source), order).toMatchObject([{ kind: "movement_unclear", amount: "20.00" }]);

    for (const gap of (await app.mapped(source, "po_1,,Payout,-50.00")).gaps) await app.apply(gap);
    await approve();
    await app.settle();
    await reviewUnclearMovements(app.ctx);
    expect(await app.booked(source, "payout"), order).toBe(50);
  }
});

test("of two Stripe reports, only one with payouts' ids, the later corrects the other if it lacks no payment", async () => {
  const app = await start();
  const header = "balance_transaction_id,created_utc,currency,gross,reporting_category,payment_intent_id";
  const [a, b] = ["a", "b"].map((name) => `txn_${name},${NOON},pln,10.00,charge,pi_${name}`);
  const fee = `txn_fee,${NOON},pln,-3.00,fee,`;
  const plain = (...rows) => [header, ...rows].join("\n");
  const paidOut = (...rows) => [`${header},automatic_payout_id`, ...rows.map((one) => `${one},po_1`)].join("\n");
  for (const [first, second, isCorrection] of [
    [plain(a, b, fee), paidOut(a), false],
    [plain(a, b, fee), paidOut(a, b), true],
    [paidOut(a, b, fee), plain(a, b), true],
  ]) {
    const source = await app.addSource("stripe");
    await app.apply(...(await app.reconcile(source, first)).gaps);
    const { found } = await app.reconcile(source, second);
    expect(found.includes("movement_unlisted txn_fee"), second).toBe(isCorrection);
  }
});
