// Payouts as records, in an installation that uploads no bank statements.
import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripeRecordsOf } from "@/lib/providers/stripe/teller";
import { serve } from "@/testing/loopback";
import { payoutEvent, SENT } from "@/testing/payouts";
import { startReconciling } from "@/testing/reconciliation";
import { stripeAccount } from "@/tools/fake-providers/stripe-account";
import { payoutsCarrying } from "./carried";

const LATER = "2026-12-02T12:00:00Z";
const BOTH_DAYS = { to: "2026-12-03" };

async function start() {
  const app = await startReconciling();
  return {
    ...app,
    payouts: (source) => app.list("/payouts", { source: source.slug }),
    inBank: async (source) =>
      (
        await app.sql`select coalesce(sum(case debit when 'bank' then amount else -amount end), 0)::float as sum
          from transfers where kind = 'payout' and source_id = ${source.id}`
      )[0].sum,
  };
}

test("a payout's events give one record in any order, and without statements nothing confirms or misses it", async () => {
  const app = await start();
  const source = await app.addSource("stripe");
  const trace_id = { status: "supported", value: "TRACE-77" };
  await app.deliver(source, payoutEvent("a", 12000, "paid", { at: LATER, trace_id }));
  await app.deliver(source, payoutEvent("a", 12000, "pending"), payoutEvent("a", 12000, "in_transit"));
  expect(await app.payouts(source)).toMatchObject([
    { externalId: "po_a", status: "in_transit", providerStatus: "paid", amount: "120.00", bankReference: "TRACE-77" },
  ]);
  const cashOn = async (asOf) => (await app.list("/cash", { asOf })).map(({ place, balance }) => `${place} ${balance}`);
  expect([await cashOn("2026-11-30"), await cashOn("2026-12-02"), await cashOn("2026-12-04")]).toEqual([
    [],
    ["provider -120.00", "in_transit 120.00"],
    ["provider -120.00"],
  ]);

  app.clock.advance(40 * DAY_MS);
  await app.settle();
  const [{ id, status, expectedOn }] = await app.payouts(source);
  expect([status, expectedOn, await app.inBank(source)]).toEqual(["sent", "2026-12-03", 120]);
  expect(await app.api("GET", `/payouts/${id}`)).toMatchObject({ entries: [{ amount: "120.00" }], contents: null });
  expect((await app.openExceptions(source)).filter(({ kind }) => kind.startsWith("payout"))).toEqual([]);
  expect((await app.api("GET", "/months/2026-12")).blockers.map(({ kind }) => kind)).toEqual(["unreconciled_days"]);
});

test("a failed payout comes back once, whatever tells of it, and is somebody's work until another gets through", async () => {
  const app = await start();
  const report = [
    "balance_transaction_id,created_utc,currency,gross,reporting_category,source_id",
    `txn_a,${SENT},pln,-60.00,payout,po_a`,
    `txn_a_back,${LATER},pln,60.00,payout_reversal,po_a`,
  ].join("\n");
  const failure = { at: LATER, failure_code: "account_closed" };
  const ways = {
    paid: (source) => app.deliver(source, payoutEvent("a", 6000, "paid")),
    failed: (source) => app.deliver(source, payoutEvent("a", 6000, "failed", failure)),
    bare: (source) =>
      app.deliver(source, payoutEvent("a", 6000, "failed", { ...failure, failure_balance_transaction: null })),
    report: (source) => app.reconcile(source, report, BOTH_DAYS),
  };
  for (const order of ["paid failed report", "bare paid report failed", "report bare failed paid"]) {
    const source = await app.addSource("stripe");
    for (const way of order.split(" ")) await ways[way](source);
    expect(await app.payouts(source)).toMatchObject([{ status: "failed", failureReason: "account closed" }]);
    expect(await app.inBank(source)).toBe(0);
    expect(await app.openExceptions(source)).toMatchObject([{ kind: "payout_failed", amount: "60.00" }]);
    await app.deliver(source, payoutEvent("b", 6000, "paid", { sentAt: "2026-12-03T08:00:00Z" }));
    await app.settle();
    expect([await app.openExceptions(source), await app.inBank(source)]).toEqual([[], 60]);
  }
  const source = await app.addSource("stripe");
  await app.deliver(source, payoutEvent("c", 500, "canceled"), payoutEvent("d", -700, "paid"));
  const found = (q) => app.list("/payouts", { source: source.slug, q });
  expect([await found("PO_C"), await found("-7")]).toMatchObject([[{ status: "canceled" }], [{ amount: "-7.00" }]]);
  expect([await app.openExceptions(source), await app.inBank(source)]).toEqual([[], -7]);
  const { data, nextCursor } = await app.api("GET", "/payouts?limit=5");
  expect([data.length, (await app.api("GET", `/payouts?cursor=${nextCursor}`)).data.length]).toEqual([5, 3]);
});

test("a pull gives what a payout carried", async () => {
  const app = await start();
  const account = stripeAccount(
    () => new Date(SENT),
    () => {},
  );
  const api = { baseUrl: await serve(account.listener), key: account.apiKey };
  const source = await app.addSource("stripe", { api });
  const payment = stripePayment(10000, "usd", { createdAt: new Date(SENT) });
  const plot = { ending: "paid", amount: 10000, fee: 300, refunds: [], at: () => new Date(SENT) } as const;
  account.objects.push(...stripeRecordsOf(payment, plot));
  account.withdraw(100, "fee", "Radar");
  account.payOut("Weekly");
  await app.deliver(source, stripeEvent("payment_intent.succeeded", payment.intent(), { at: new Date(SENT) }));
  for (let round = 0; round < 2; round++) expect((await app.reconcile(source)).found).toEqual([]);

  const [{ id, expectedOn }] = await app.payouts(source);
  expect([expectedOn, await app.inBank(source)]).toEqual(["2026-12-02", 96]);
  expect((await app.api("GET", `/payouts/${id}`)).contents).toEqual({
    kinds: [
      { kind: "payment", count: 1, amount: "100.00", fee: "3.00" },
      { kind: "fee", count: 1, amount: "-1.00", fee: "0.00" },
    ],
    net: "96.00",
    difference: "0.00",
  });
  const [{ id: paymentId }] = await app.list("/payments");
  expect(await app.list(`/payouts/${id}/items`, { limit: 1 })).toContainEqual(expect.objectContaining({ paymentId }));
  expect(await payoutsCarrying(app.ctx, source.id, [payment.id])).toMatchObject([{ payout: { id } }]);
});

test("an Adyen batch is its payout's contents, and a return in a later batch fails that payout", async () => {
  const app = await start();
  const source = await app.addSource("adyen");
  const header =
    "Psp Reference,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Creation Date,Batch Number";
  const batch = (number, at, ...rows) =>
    app.reconcile(source, [header, ...rows.map((row) => `${row},${at},${number}`)].join("\n"), BOTH_DAYS);
  await app.deliver(source, adyenEvent("AUTHORISATION", "P", 10000, { at: new Date(SENT) }));
  const rows = [",Balancetransfer,,,,,EUR,4,,", "P,Settled,P,EUR,,100,EUR,,99,1", ",Fee,Fees,,,,EUR,5,,"];
  const first = await batch(7, SENT, ...rows, ",MerchantPayout,TX4711XT batch 7,,,,EUR,90,,");
  const again = await batch(7, SENT, ...rows, ",MerchantPayout,TX4711XT batch 7,,,,EUR,90,,");
  const [{ id, ...payout }] = await app.payouts(source);
  expect(payout).toMatchObject({ externalId: "TX4711XT", bankReference: "TX4711XT", status: "in_transit" });
  const contents = async () => (await app.api("GET", `/payouts/${id}`)).contents;
  expect(await contents()).toMatchObject({ net: "90.00", difference: "0.00" });
  expect(await payoutsCarrying(app.ctx, source.id, ["P"])).toMatchObject([
    { item: { kind: "payment", fee: 1_000_000n } },
  ]);

  const back = await batch(8, LATER, ",BankInstructionReturned,,,,,EUR,,90,");
  expect([await app.payouts(source), await app.openExceptions(source)]).toMatchObject([
    [{ id, status: "failed" }],
    [{ kind: "payout_failed", link: `/bank/payouts/${id}` }],
  ]);
  const statuses = [];
  for (const runs of [[back], [first, again]]) {
    app.clock.advance(1000);
    for (const run of runs) await app.api("POST", `/reconciliations/${run.id}/discard`, { reason: "the wrong file" });
    await app.settle();
    await app.apply(...(await app.list("/gaps", { status: "open" })));
    statuses.push((await app.payouts(source))[0].status);
  }
  expect([statuses, await contents(), await app.openExceptions(source)]).toEqual([
    ["in_transit", "withdrawn"],
    null,
    [],
  ]);
  expect(await app.sql`select from batch_rows`).toHaveLength(0);
});

test("a person's payout is a record too, and the entry that undoes it cancels it", async () => {
  const app = await start();
  const source = await app.addSource();
  const entry = { source: source.slug, currency: "PLN", day: "2026-12-01", reason: "Seen" };
  await app.api("POST", "/ledger/transfers", { ...entry, amount: "80", reference: "BANK-1" });
  const [{ id, ...payout }] = await app.payouts(source);
  expect(payout).toMatchObject({ externalId: "BANK-1", status: "in_transit", expectedOn: "2026-12-03" });
  await app.api("POST", "/ledger/transfers", { ...entry, amount: "-80", reference: "A typo" });
  expect(await app.api("GET", `/payouts/${id}`)).toMatchObject({
    status: "canceled",
    entries: [{ amount: "80.00" }, { amount: "-80.00" }],
  });
  expect([(await app.payouts(source)).length, await app.openExceptions(source)]).toEqual([1, []]);
});
