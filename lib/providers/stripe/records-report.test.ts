import { expect, test } from "vitest";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { serve } from "@/testing/loopback";
import { NOON, startReconciling } from "@/testing/reconciliation";
import { stripeApi } from "@/tools/fake-providers/stripe-api";

const payment = (cents, currency) => stripePayment(cents, currency, { createdAt: new Date(NOON) });

async function start(objects) {
  const app = await startReconciling();
  const api = { baseUrl: await serve(stripeApi(objects).listener), key: "sk_live_sample" };
  const source = await app.addSource("stripe", { api });
  async function takeIn(file) {
    const { gaps, error } = await app.reconcile(source, file);
    expect(error).toBeFalsy();
    if (gaps.length > 0) await app.apply(...gaps);
  }
  const ledger = () => app.sql`
    select kind, currency, sum(case when reversal then -amount else amount end)::float as net
    from transfers group by 1, 2 order by 1, 2`;
  return { takeIn, ledger: async () => (await ledger()).map((row) => Object.values(row).join(" ")) };
}

function account() {
  const [abroad, disputed] = [payment(10_000, "eur"), payment(700, "usd")];
  const refund = abroad.refund("a", 1000);
  const dispute = disputed.dispute("lost", 1, 1500);
  const moved = (p, name, amount, fee, category, source) =>
    p.balanceTransaction(name, amount, fee, { currency: "usd", reporting_category: category, source });
  const rows = [
    [moved(abroad, "", 10_800, 343, "charge", abroad.chargeId), abroad, "100.00,eur"],
    [moved(abroad, "a", -1090, -10, "refund", refund.id), abroad, "-10.00,eur"],
    [moved(disputed, "", 700, 50, "charge", disputed.chargeId), disputed, "7.00,usd"],
    [moved(disputed, "withdrawn", -700, 1500, "dispute", dispute.id), disputed, "-7.00,usd"],
    [moved(abroad, "fee", -200, 0, "fee", null)],
    [moved(abroad, "payout", -5000, 25, "payout", "po_1")],
  ];
  const report = [
    "balance_transaction_id,created_utc,currency,gross,fee,reporting_category,source_id,charge_id,payment_intent_id,customer_facing_amount,customer_facing_currency",
    ...rows.map(([{ id, amount, fee, reporting_category, source }, p, facing = ","]) => {
      const money = [amount, fee].map((cents) => (cents / 100).toFixed(2));
      return [
        id,
        "2026-12-01 12:00:00",
        "usd",
        ...money,
        reporting_category,
        source,
        p?.chargeId,
        p?.id,
        facing,
      ].join();
    }),
  ].join("\n");
  const objects = [
    ...[abroad.intent(), abroad.charge({ amount_refunded: 1000 }), refund],
    ...[disputed.intent(), disputed.charge({ disputed: true }), dispute],
    ...rows.map(([transaction]) => transaction),
  ];
  return { report, objects };
}

test.each(["pull", "report"])(
  "a pull and the itemized report book the same, once, with the %s first",
  async (first) => {
    const { report, objects } = account();
    const { takeIn, ledger } = await start(objects);
    for (const file of first === "pull" ? [undefined, report] : [report, undefined]) {
      await takeIn(file);
      expect(await ledger()).toEqual([
        ...["conversion EUR 90", "conversion USD -97.1", "dispute USD 7", "fee USD 21.08"],
        ...["payment EUR 100", "payment USD 7", "payout USD 50", "refund EUR 10"],
      ]);
    }
  },
);

test("a pull does not take for a refund what was released before basil", async () => {
  const p = payment(10_000, "usd");
  const { takeIn, ledger } = await start([
    p.intent("succeeded", { amount_received: 7000 }),
    p.charge({ amount_captured: 7000, amount_refunded: 3000 }),
    p.refund("a", 3000),
    p.balanceTransaction("", 10_000, 0, { reporting_category: "charge", source: p.chargeId }),
    p.balanceTransaction("a", -3000, 0, { reporting_category: "partial_capture_reversal", source: p.refund("a").id }),
  ]);
  await takeIn();
  expect(await ledger()).toEqual(["payment USD 70"]);
});
