// What one statement says must hold when the next, of another period, has more to say of the same payment.
import { expect, test } from "vitest";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { csv, row, startReconciling } from "@/testing/reconciliation";

const noon = (day) => `2026-11-${day}T12:00:00Z`;
const on = (day) => ({ at: new Date(noon(day)) });
const only = (day) => ({ from: `2026-11-${day}`, to: `2026-11-${day + 1}` });
const causes = async (app, source) => (await app.openExceptions(source)).map(({ cause }) => cause);

const ADYEN =
  "Psp Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC)";
const batch = (app, source, day, rest) => app.reconcile(source, `${ADYEN}\nP,${noon(day)},${rest}`, only(day));

test("a later refund's row leaves standing the gaps about its payment and that payment's fee", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.reconcile(source, csv(row("A", "100.00", { at: noon(10) })), only(10));
  const run = await app.reconcile(source, csv(row("A", "-20.00", { at: noon(15) })), only(15));
  expect(run.gaps).toMatchObject([{ kind: "missing_here", amount: "100.00", canApply: true }]);
  expect(run.summary.totals).toMatchObject([{ official: { net: "-20.00" } }]);
  await app.apply(...run.gaps);
  expect([await app.balances(source), await causes(app, source)]).toEqual([
    ["PLN 100.00 received, 20.00 refunded"],
    [],
  ]);

  const adyen = await app.addSource("adyen");
  const refund = adyenEvent("REFUND", "R", 1000, { originalReference: "P", ...on(15) });
  await app.deliver(adyen, adyenEvent("AUTHORISATION", "P", 10000, on(10)), refund);
  await batch(app, adyen, 10, "Settled,P,EUR,,100,EUR,,99,1");
  await batch(app, adyen, 10, "Settled,P,EUR,,100,EUR,,97,3");
  await batch(app, adyen, 15, "Refunded,R,EUR,10,,EUR,10.1,,0.1");
  expect(await causes(app, adyen)).toEqual(["The fee of P is 3.10 EUR according to the file, and 1.10 EUR here."]);
  await batch(app, adyen, 10, "Settled,P,EUR,,100,EUR,,99,1");
  expect(await causes(app, adyen)).toEqual([]);
});

test("captures in different statements add up", async () => {
  const app = await startReconciling();
  const adyen = await app.addSource("adyen");
  const capture = adyenEvent("CAPTURE", "C1", 6000, { originalReference: "P", ...on(10) });
  await app.deliver(adyen, adyenEvent("AUTHORISATION", "P", 10000, on(10)), capture);
  const first = () => batch(app, adyen, 10, "Settled,C1,EUR,,60,EUR,,60,");
  const unannounced = () => batch(app, adyen, 15, "Settled,C2,EUR,,40,EUR,,40,");
  await first();
  await app.apply(...(await unannounced()).gaps);
  expect(await app.balances(adyen)).toEqual(["EUR 100.00 received"]);
  expect([(await first()).found, (await unannounced()).found]).toEqual([[], []]);

  for (const isEachAnnounced of [true, false]) {
    const [stripe, p] = [await app.addSource("stripe"), stripePayment(10000, "usd", { createdAt: on(10).at })];
    const partly = p.intent("requires_capture", { amount_received: 6000 });
    if (isEachAnnounced)
      await app.deliver(stripe, stripeEvent("payment_intent.amount_capturable_updated", partly, on(10)));
    await app.deliver(stripe, stripeEvent("payment_intent.succeeded", p.intent(), on(15)));
    const header = "balance_transaction_id,created_utc,currency,gross,fee,reporting_category,payment_intent_id";
    const report = (day, money) =>
      app.reconcile(stripe, `${header}\ntxn_${day},${noon(day)},usd,${money},charge,${p.id}`, only(day));
    expect((await report(10, "60.00,1.50")).gaps).toHaveLength(isEachAnnounced ? 0 : 1);
    await report(15, "40.00,1.00");
    expect([await app.balances(stripe), await causes(app, stripe)]).toEqual([["USD 100.00 received, 2.50 fees"], []]);
  }
});

test("a payment that is settled again after a reversal is charged its fee again", async () => {
  const app = await startReconciling();
  const source = await app.addSource("adyen");
  await app.deliver(source, adyenEvent("AUTHORISATION", "P", 10000, on(10)));
  const settled = "Settled,P,EUR,,100,EUR,,99,1";
  const rows = [
    [10, settled],
    [15, "SettledReversed,P,EUR,100,,EUR,100,,"],
    [20, settled],
  ];
  for (const [day, rest] of [...rows, ...rows]) await app.apply(...(await batch(app, source, day, rest)).gaps);
  expect([await app.balances(source), await causes(app, source)]).toEqual([["EUR 100.00 received, 2.00 fees"], []]);
});

test("a refund's row in the balance's currency alone is matched, or is a gap", async () => {
  const app = await startReconciling();
  const [source, p] = [await app.addSource("stripe"), stripePayment(10000, "eur", { createdAt: on(10).at })];
  const refund = p.refund("a", 3000);
  await app.deliver(source, stripeEvent("payment_intent.succeeded", p.intent(), on(10)));
  const header = "balance_transaction_id,created_utc,currency,gross,reporting_category,source_id,payment_intent_id";
  const report = (day, rest) =>
    app.reconcile(source, `${header}\ntxn_${day},${noon(day)},usd,${rest},${refund.id},${p.id}`, only(day));
  expect((await report(15, "-32.40,refund")).gaps).toMatchObject([
    { kind: "refund_differs", amount: "32.40", currency: "USD", canApply: false },
  ]);
  await app.deliver(source, stripeEvent("refund.created", refund, on(15)));
  await app.settle();
  expect([await app.balances(source), await causes(app, source)]).toEqual([
    ["EUR 100.00 received, 30.00 refunded"],
    [],
  ]);
  await app.apply(...(await report(20, "32.10,refund_failure")).gaps);
  expect([await app.balances(source), await causes(app, source)]).toEqual([
    ["EUR 100.00 received"],
    [expect.stringContaining("still owed 30.00 EUR")],
  ]);
});
