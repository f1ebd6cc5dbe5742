// Refunds, disputes and reversals, across statements of different periods.
import { expect, test } from "vitest";
import { raiseOverduePayments } from "@/lib/books/booking/overdue-payments";
import { DAY_MS } from "@/lib/kernel/durations";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { csv, HEADER, NOON, notified, row, startReconciling, transactionAt } from "@/testing/reconciliation";

const noon = (day) => `2026-11-${day}T12:00:00Z`;
const only = (day) => ({ from: `2026-11-${day}`, to: `2026-11-${day + 1}` });
const refund = (id, name, amount, at = NOON) => paymenticRefund(id, name, "DONE", amount, { at: new Date(at) });
const back = (id, amount, at = NOON) => row(id, `-${amount}`, { at });
const withRefunded = (...rows) => [`${HEADER},refunded`, ...rows].join("\n");
const openGaps = async (app) =>
  (await app.list("/gaps", { status: "open" }))
    .map(({ kind, externalId, amount }) => `${kind} ${externalId} ${amount}`)
    .sort();
const openKinds = async (app, source) => (await app.openExceptions(source)).map(({ kind }) => kind);

test("each refund row is matched to one booked refund, and totals count only the file's own", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(
    source,
    ...["SMALLER", "EQUAL", "AGREES", "UNLISTED"].map((id) => notified(id, "200.00")),
    ...[refund("SMALLER", "a", "150.00"), refund("EQUAL", "b", "20.00"), refund("UNLISTED", "c", "7.00")],
    ...[refund("AGREES", "d", "30.00"), refund("AGREES", "later", "40.00", "2026-12-02T12:00:00Z")],
  );
  const file = csv(
    ...["SMALLER", "EQUAL", "AGREES", "UNLISTED"].map((id) => row(id, "200.00")),
    ...[back("SMALLER", "15.00"), back("EQUAL", "20.00"), back("EQUAL", "20.00"), back("AGREES", "30.00")],
  );
  const run = await app.reconcile(source, file);
  expect(await openGaps(app)).toEqual([
    ...["refund_differs EQUAL 20.00", "refund_differs SMALLER 135.00", "refund_unlisted UNLISTED 7.00"],
  ]);
  expect(run.summary.totals).toMatchObject([{ official: { net: "715.00" }, ours: { net: "593.00" } }]);
  expect(run.summary.totals[0].explained.map(({ amount }) => amount)).toEqual(["115.00", "7.00"]);
  const { difference } = await app.api("GET", `/exceptions/${run.gap("UNLISTED").exception.id}`);
  expect(difference).toMatchObject({ side: "debit", amount: "7.00" });

  await app.apply(run.gap("EQUAL"), run.gap("SMALLER"));
  const BOOKS = ["PLN 800.00 received, 132.00 refunded"];
  expect(await app.balances(source)).toEqual(BOOKS);
  await app.deliver(source, refund("EQUAL", "announced-late", "20.00", app.clock.now()));
  expect(await app.balances(source)).toEqual(BOOKS);

  const nextDay = { from: "2026-12-02", to: "2026-12-03" };
  await app.reconcile(source, csv(back("AGREES", "40.00", "2026-12-02T12:00:00Z")), nextDay);
  expect(await openGaps(app)).toEqual(["refund_unlisted UNLISTED 7.00"]);
  const rows = [back("AGREES", "40.00", "2026-12-02T12:00:00Z"), back("UNLISTED", "7.00", "2026-12-02T00:00:10Z")];
  await app.reconcile(source, csv(...rows), nextDay);
  expect((await app.reconcile(source, file)).found).toEqual([]);
  expect(await app.openExceptions(source)).toEqual([]);
});

test("a refund that one week's row has matched is not there for another's, in whichever order they are read", async () => {
  const app = await startReconciling();
  for (const days of [
    [10, 20],
    [20, 10],
  ]) {
    const source = await app.addSource();
    await app.deliver(source, notified("A", "200.00", { at: noon(10) }), refund("A", "a", "20.00", noon(10)));
    const file = (day) =>
      csv(...(day === 10 ? [row("A", "200.00", { at: noon(10) })] : []), back("A", "20.00", noon(day)));
    expect((await app.reconcile(source, file(days[0]), only(days[0]))).found).toEqual([]);
    const { found, gaps } = await app.reconcile(source, file(days[1]), only(days[1]));
    expect(found).toEqual(["refund_differs A"]);
    expect((await app.reconcile(source, file(10), only(10))).openGaps).toBe(1);
    await app.apply(...gaps);
    expect(await app.balances(source)).toEqual(["PLN 200.00 received, 40.00 refunded"]);
    const dates = (await app.list("/ledger/transfers", { source: source.slug, kind: "refund" })).map(
      (t) => t.effectiveAt,
    );
    expect(dates.map((at) => at.slice(8, 10)).sort()).toEqual(["10", "20"]);
  }
  expect(await openGaps(app)).toEqual([]);
});

test("a refunded amount is booked in its statement's period, and a refund announced after it is counted or questioned", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A", "300.00", { at: noon(10) }));
  const file = withRefunded(`${row("A", "300.00", { at: noon(10) })},50.00`);
  await app.apply(...(await app.reconcile(source, file, { from: "2026-11-01", to: "2026-12-01" })).gaps);
  expect((await app.list("/months/2026-11/provider-balances"))[0].refunds).toBe("50.00");

  app.clock.advance(60_000);
  await app.deliver(source, refund("A", "a", "30.00", app.clock.now()));
  expect(await app.balances(source)).toEqual(["PLN 300.00 received, 80.00 refunded"]);
  expect(await app.openExceptions(source)).toMatchObject([{ kind: "refund_unclear", amount: "30.00" }]);
  await app.deliver(source, refund("A", "b", "20.00", app.clock.now()));
  expect(await app.balances(source)).toEqual(["PLN 300.00 received, 50.00 refunded"]);
  expect(await app.openExceptions(source)).toEqual([]);
});

test("a gap puts at risk all that differs, and a pull that states no refunds does not erase a file's", async () => {
  const app = await startReconciling();
  for (const order of [
    ["pull", "file"],
    ["file", "pull"],
  ]) {
    const source = await app.addPulledSource([transactionAt("LOST", { amount: "140.00" })]);
    for (const origin of order)
      await app.reconcile(source, origin === "file" ? withRefunded(`${row("LOST", "140.00")},50.00`) : undefined);
    expect(await openGaps(app)).toEqual(["missing_here LOST 140.00", "refund_differs LOST 50.00"]);
    for (const kind of ["missing_here", "refund_differs"])
      await app.apply(...(await app.list("/gaps", { status: "open", kind })));
    expect(await app.balances(source)).toEqual(["PLN 140.00 received, 50.00 refunded"]);
  }
  const source = await app.addSource();
  await app.deliver(source, notified("BOTH", "155.00"));
  await app.reconcile(source, withRefunded(`${row("BOTH", "140.00")},20.00`));
  expect(await openGaps(app)).toEqual(["amount_differs BOTH 35.00"]);
});

test("a pulled record can be applied again after a file has overruled it", async () => {
  const app = await startReconciling();
  const source = await app.addPulledSource([transactionAt("A", { amount: "12.00" })]);
  await app.deliver(source, notified("A"));
  for (const [file, amount] of [
    [undefined, "12.00"],
    [csv(row("A", "15.00")), "15.00"],
    [undefined, "12.00"],
  ]) {
    app.clock.advance(1000);
    await app.apply(...(await app.reconcile(source, file)).gaps);
    expect(await app.balances(source)).toEqual([`PLN ${amount} received`]);
  }
});

test("a later batch takes a payment back on its own day, and a third settles it again", async () => {
  const app = await startReconciling();
  const source = await app.addSource("adyen");
  await app.deliver(source, adyenEvent("AUTHORISATION", "P", 10000, { at: new Date(noon(10)) }));
  const header =
    "Psp Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC)";
  const batch = (day, type, money) =>
    app.reconcile(source, `${header}\nP,2026-11-${day} 12:00:00,${type},M,EUR,${money},EUR,${money}`, only(day));
  const batches = [
    () => batch(10, "Settled", ",100"),
    () => batch(15, "SettledReversed", "100,"),
    () => batch(20, "Settled", ",100"),
  ];
  const payments = async () =>
    (
      await app.sql`select extract(day from effective_at)::integer as day, reversal from transfers where kind = 'payment' order by 1`
    ).map(({ day, reversal }) => (reversal ? -day : day));
  expect((await batches[0]()).found).toEqual([]);
  const reversal = await batches[1]();
  expect(reversal).toMatchObject({
    found: ["status_differs P"],
    summary: { totals: [{ official: { net: "-100.00" } }] },
  });
  expect((await batches[0]()).openGaps).toBe(1);
  await app.apply(...reversal.gaps);
  expect(await payments()).toEqual([10, -15]);
  await app.apply(...(await batches[2]()).gaps);
  expect(await payments()).toEqual([10, -15, 20]);
  for (const again of batches) expect((await again()).found).toEqual([]);
});

test("a debit's first row proves no payment, and an outcome that never comes reaches a person", async () => {
  const app = await startReconciling();
  const source = await app.addSource("stripe");
  const at = new Date(NOON);
  const [pending, unheard] = [5000, 7000].map((cents) => stripePayment(cents, "usd", { createdAt: at }));
  await app.deliver(source, stripeEvent("payment_intent.processing", pending.intent("processing"), { at }));
  const file = [
    "balance_transaction_id,created_utc,currency,gross,fee,reporting_category,source_id,charge_id,payment_intent_id",
    `txn_1,2026-12-01 12:00:00,usd,50.00,0,charge,${pending.chargeId},${pending.chargeId},${pending.id}`,
    `txn_2,2026-12-01 12:00:00,usd,70.00,0,charge,${unheard.chargeId},${unheard.chargeId},${unheard.id}`,
  ].join("\n");
  const run = await app.reconcile(source, file);
  expect(run.found).toEqual([`missing_here ${unheard.id}`]);
  await app.apply(...run.gaps);
  expect(await app.balances(source)).toEqual(["USD 70.00 received"]);
  const failure = (p) =>
    stripeEvent("payment_intent.payment_failed", p.intent("requires_payment_method"), { at: app.clock.now() });
  await app.deliver(source, failure(unheard));
  expect(await app.balances(source)).toEqual([]);
  expect((await app.reconcile(source, file)).found).toEqual([]);

  await raiseOverduePayments(app.ctx);
  expect(await openKinds(app, source)).toEqual([]);
  app.clock.advance(30 * DAY_MS);
  await raiseOverduePayments(app.ctx);
  expect(await app.openExceptions(source)).toMatchObject([{ kind: "payment_overdue", amount: "50.00" }]);
  await app.deliver(source, failure(pending));
  expect(await openKinds(app, source)).toEqual([]);
});

test("a payment that fails after it was paid is raised, and its record takes it back", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A"), notified("A", "10.00", { status: "FAILED", at: "2026-12-02T12:00:00Z" }));
  expect(await openKinds(app, source)).toEqual(["failed_after_paid"]);
  await app.apply(...(await app.reconcile(source, csv(row("A", "10.00", { status: "failed" })))).gaps);
  expect([await app.balances(source), await openKinds(app, source)]).toEqual([[], []]);
});

test("a row finds its payment without an id in common: a refund without a parent, a charge of a checkout", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A"), refund("A", "R1", "3.00"), refund("A", "R2", "4.00"));
  const statement = ["Id,Type,Sum,Day", `A,Sale,10.00,${NOON}`, `R1,Back,-3.00,${NOON}`, `OWN-7,Back,-4.00,${NOON}`];
  const columns = { id: "Id", type: "Type", amount: "Sum", date: "Day" };
  const mapping = { columns, currency: "PLN", types: { Sale: "payment", Back: "refund" } };
  const run = await app.reconcile(source, [...statement, `OWN-8,Back,-5.00,${NOON}`].join("\n"), { mapping });
  expect(run.found).toEqual(["missing_here OWN-8"]);

  const stripe = await app.addSource("stripe");
  const seconds = [0, 1, 2, 600];
  const paid = seconds.map((after) =>
    stripePayment(5000, "usd", { createdAt: new Date(Date.parse(NOON) + after * 1000) }),
  );
  const sessions = paid.slice(0, 3).map((p, index) => {
    const at = new Date(Date.parse(NOON) + (5 + index) * 1000);
    return stripeEvent("checkout.session.completed", p.session("paid"), { at });
  });
  await app.deliver(stripe, ...sessions);
  const times = ["00:00", "00:01", "00:02", "10:00"];
  const rows = paid.map((p, index) => `${p.chargeId},2026-12-01 12:${times[index]},50.00,0.00,usd,true,Paid`);
  const exported = ["id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Status", ...rows].join("\n");
  expect((await app.reconcile(stripe, exported)).found).toEqual([`missing_here ${paid[3].chargeId}`]);
});

test("a pull asks for an older payment that is still pending here", async () => {
  const app = await startReconciling();
  const source = await app.addPulledSource([transactionAt("SLOW", { createdAt: noon(27), paidAt: noon(29) })]);
  await app.deliver(source, notified("SLOW", "10.00", { status: "PENDING", at: noon(27) }));
  expect((await app.reconcile(source)).found).toEqual(["status_differs SLOW"]);
});

test("a refund that only a wrong file stated is questioned by the right one, and can be taken back", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, ...["COLUMN", "ROW", "REAL"].map((id) => notified(id)), refund("REAL", "a", "1.00"));
  const untilNow = { to: "2026-12-04" };
  const others = [row("ROW"), row("REAL"), back("REAL", "1.00")];
  await app.apply((await app.reconcile(source, withRefunded(`${row("COLUMN")},9.00`), untilNow)).gap("COLUMN"));
  await app.apply(
    ...(await app.reconcile(source, csv(...others, back("ROW", "4.00")))).gaps.filter((gap) => gap.canApply),
  );
  expect(await app.balances(source)).toEqual(["PLN 30.00 received, 14.00 refunded"]);

  const run = await app.reconcile(source, csv(row("COLUMN"), ...others), untilNow);
  expect(run.found).toEqual(["refund_unlisted COLUMN", "refund_unlisted ROW"]);
  await app.apply(...run.gaps);
  expect([await app.balances(source), await openGaps(app)]).toEqual([["PLN 30.00 received, 1.00 refunded"], []]);
});
