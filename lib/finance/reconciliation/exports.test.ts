// The providers' own exports, beside their notifications and pulls.
import { expect, test } from "vitest";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { serve } from "@/testing/loopback";
import { csv, NOON, row, startReconciling } from "@/testing/reconciliation";
import { stripeApi } from "@/tools/fake-providers/stripe-api";

const at = new Date(NOON);
const TIME = "2026-12-01 12:00:00";
const payment = (cents, currency = "usd") => stripePayment(cents, currency, { createdAt: at });
const succeeded = (p) => [
  stripeEvent("payment_intent.succeeded", p.intent(), { at }),
  stripeEvent("charge.succeeded", p.charge(), { at }),
];
const movements = async (app) =>
  (await app.sql`select kind, reversal, amount::float, currency from transfers where payment_id is null`)
    .map(({ kind, reversal, amount, currency }) => `${kind} ${reversal ? -amount : amount} ${currency}`)
    .sort();

async function addStripe(app, objects = []) {
  return app.addSource("stripe", { api: { baseUrl: await serve(stripeApi(objects).listener), key: "sk_live_sample" } });
}

test("Stripe's payments export: charges stand for their payment, and its fee is the pull's", async () => {
  const app = await startReconciling();
  const [known, lost] = [payment(1500), payment(2000)];
  const fee = (p, cents) => p.balanceTransaction("", cents, 59, { source: p.chargeId, reporting_category: "charge" });
  const refunded = [lost.intent(), lost.charge({ amount_refunded: 500 }), lost.refund("a", 500), fee(lost, 2000)];
  const source = await addStripe(app, [known.intent(), known.charge(), fee(known, 1500), ...refunded]);
  await app.deliver(source, ...succeeded(known));
  const file = [
    "id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Converted Currency,Fee,Taxes On Fee,Status",
    `${known.chargeId},${TIME},15.00,0.00,usd,true,usd,0.50,0.09,Paid`,
    `ch_declined,${TIME},15.00,0.00,usd,false,,0.00,0.00,Failed`,
    `${lost.chargeId},${TIME},20.00,5.00,usd,true,usd,0.59,0.00,Paid`,
  ].join("\n");
  const run = await app.reconcile(source, file);
  expect(run).toMatchObject({
    found: [`missing_here ${lost.chargeId}`],
    summary: { layout: "Stripe payments export" },
  });
  await app.apply(...run.gaps);
  const BOOKS = ["USD 35.00 received, 5.00 refunded, 1.18 fees"];
  expect(await app.balances(source)).toEqual(BOOKS);

  expect((await app.reconcile(source)).found).toEqual([]);
  await app.deliver(source, ...succeeded(lost), stripeEvent("refund.created", lost.refund("a", 500)));
  expect((await app.reconcile(source, file)).found).toEqual([]);
  expect(await app.balances(source)).toEqual(BOOKS);
  expect(await app.openExceptions(source)).toEqual([]);
});

test("a plain file that names a charge is not doubled by its PaymentIntent", async () => {
  const app = await startReconciling();
  const [source, p] = [await app.addSource("stripe"), payment(1000)];
  await app.apply(...(await app.reconcile(source, csv(row(p.chargeId, "10.00", { currency: "USD" })))).gaps);
  await app.deliver(source, ...succeeded(p));
  expect(await app.balances(source)).toEqual(["USD 10.00 received"]);
});

test("a pull finds a refund and a dispute that Stripe never announced", async () => {
  const app = await startReconciling();
  const [refunded, disputed] = [payment(5000), payment(700)];
  const source = await addStripe(app, [
    ...[refunded.intent(), refunded.charge({ amount_refunded: 1500 }), refunded.refund("a", 1500)],
    ...[disputed.intent(), disputed.charge({ disputed: true }), disputed.dispute("lost", 1, 1500)],
  ]);
  await app.deliver(source, ...succeeded(refunded), ...succeeded(disputed));
  const run = await app.reconcile(source);
  expect(run.found).toEqual([`dispute_differs ${disputed.id}`, `refund_differs ${refunded.id}`]);
  await app.apply(...run.gaps);
  expect(await app.balances(source)).toEqual(["USD 57.00 received, 15.00 refunded, 7.00 disputed, 15.00 fees"]);
  expect(await app.openExceptions(source)).toEqual([]);
});

test("a test export is refused by a live source", async () => {
  const app = await startReconciling();
  const file = `id,Created (UTC),Amount,Currency,Status,Mode\nch_1,${TIME},1.00,usd,Paid,Test`;
  expect((await app.reconcile(await app.addSource("stripe"), file)).error).toContain(
    "does not belong in a live source",
  );
});

test("Stripe's balance report books payouts, fees and conversions once, and finds a lost refund", async () => {
  const app = await startReconciling();
  const [source, p] = [await app.addSource("stripe"), payment(10_000, "eur")];
  await app.deliver(source, ...succeeded(p));
  const refund = p.refund("a", 1000);
  const file = [
    "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,charge_id,payment_intent_id,customer_facing_amount,customer_facing_currency",
    `txn_1,${TIME},usd,108.00,3.43,104.57,charge,${p.chargeId},${p.chargeId},${p.id},100.00,eur`,
    `txn_2,${TIME},usd,-10.90,0.00,-10.90,refund,${refund.id},${p.chargeId},${p.id},-10.00,eur`,
    `txn_3,${TIME},usd,-2.00,0.00,-2.00,fee,,,,,`,
    `txn_4,${TIME},usd,-90.00,0.25,-90.25,payout,po_1,,,,`,
  ].join("\n");
  const run = await app.reconcile(source, file);
  expect(run.found).toEqual([`refund_differs ${p.id}`]);
  await app.apply(...run.gaps);
  await app.deliver(source, stripeEvent("refund.created", refund));
  expect(await app.reconcile(source, file)).toMatchObject({ found: [], summary: { booked: { count: 0 } } });
  expect(await app.balances(source)).toEqual(["EUR 100.00 received, 10.00 refunded", "USD 5.68 fees"]);
  expect(await movements(app)).toEqual([
    ...["conversion -10 EUR", "conversion -108 USD", "conversion 10.9 USD", "conversion 100 EUR"],
    ...["fee 0.25 USD", "fee 2 USD", "payout 90 USD"],
  ]);
});

test("Adyen's settlement details report", async () => {
  const app = await startReconciling();
  const source = await app.addSource("adyen");
  const of = (originalReference) => ({ originalReference, at });
  await app.deliver(
    source,
    adyenEvent("AUTHORISATION", "PAID", 5200, { at }),
    adyenEvent("REFUND", "R1", 200, of("PAID")),
  );
  const line = (psp, type, modification, money) => `${psp},2026-12-01 04:00:00,PST,${type},${modification},${money},7`;
  const file = [
    "Psp Reference,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Markup (NC),Scheme Fees (NC),Interchange (NC),Batch Number",
    line("PAID", "Settled", "PAID", "EUR,,52,EUR,,51.5,,.11,.09,0.3"),
    line("PAID", "Refunded", "R1", "EUR,2,,EUR,2,,,,,"),
    line("PAID", "Chargeback", "D1", "EUR,50,,EUR,57.5,,7.5,,,"),
    line("LOST", "Settled", "C1", "EUR,,10,EUR,,10,,,,"),
    line("", "Fee", '"Transaction Fees, November"', ",,,EUR,1.2,,,,,"),
    line("", "MerchantPayout", "TX1", ",,,EUR,0.8,,,,,"),
  ].join("\n");
  const run = await app.reconcile(source, file);
  expect(run.found).toEqual(["dispute_differs PAID", "missing_here LOST"]);
  expect(run.gap("LOST").official.at).toBe(at.toISOString());
  await app.apply(...run.gaps);
  await app.deliver(
    source,
    adyenEvent("AUTHORISATION", "LOST", 1000, { at }),
    adyenEvent("CHARGEBACK", "D1", 5000, of("PAID")),
  );
  expect((await app.reconcile(source, file)).found).toEqual([]);
  expect(await app.balances(source)).toEqual(["EUR 62.00 received, 2.00 refunded, 50.00 disputed, 9.20 fees"]);
  expect(await movements(app)).toEqual(["fee 1.2 EUR", "payout 0.8 EUR"]);
});

test("equal fees in an Adyen report are each booked, once", async () => {
  const app = await startReconciling();
  const source = await app.addSource("adyen");
  const fee = `,${TIME},Fee,Refund fee,,,,EUR,0.25,`;
  const header =
    "Psp Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC)";
  for (let time = 0; time < 2; time++) await app.reconcile(source, [header, fee, fee].join("\n"));
  expect(await movements(app)).toEqual(["fee 0.25 EUR", "fee 0.25 EUR"]);
});

test("an Adyen payment that settles in another currency is converted once, before its fees", async () => {
  const app = await startReconciling();
  const source = await app.addSource("adyen");
  await app.deliver(source, adyenEvent("AUTHORISATION", "PAID", 10000, { at }));
  const file = [
    "Psp Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC)",
    `PAID,${TIME},Settled,PAID,EUR,,100,USD,,107,1`,
    `PAID,${TIME},Refunded,R1,EUR,10,,USD,11,,0.1`,
  ].join("\n");
  for (let time = 0; time < 2; time++) await app.reconcile(source, file);
  expect(await movements(app)).toEqual([
    ...["conversion -10 EUR", "conversion -108 USD", "conversion 10.9 USD", "conversion 100 EUR"],
  ]);
});
