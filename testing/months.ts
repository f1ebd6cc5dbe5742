import { expect } from "vitest";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeApi } from "@/tools/fake-providers/stripe-api";
import { fakeStripeProcessor } from "@/tools/fake-providers/stripe-processor";
import { startApp } from "./app";
import { serve } from "./loopback";
import { addWallet, TOP_UP } from "./wallets";

export async function startInWarsaw(now) {
  const app = await startApp({ now });
  await app.api("PATCH", "/company", { timeZone: "Europe/Warsaw" });
  return app;
}

/** The ids of the month's blockers of this kind, for `waive`. */
export const waiversOf = async (app, month, kind = "unreconciled_days") =>
  (await app.api("GET", `/months/${month}`)).blockers.filter((each) => each.kind === kind).map(({ id }) => id);

export const paidAt = (id, amount, at, fields = {}) =>
  paymenticTransaction(id, "PAID", amount, fields, { at: new Date(at) });

const seconds = (at) => new Date(at).getTime() / 1000;

/** A Stripe account's objects, and the events that it sends for them. */
function stripeAccount() {
  const [objects, events] = [[], []];
  const moved = (id, at, category, amount, fields = {}) => {
    const { fee = 0 } = fields;
    const transaction = { id, object: "balance_transaction", created: seconds(at), currency: "usd", amount, fee };
    objects.push({ ...transaction, net: amount - fee, reporting_category: category, ...fields });
  };
  const sent = (type, object, at) => {
    objects.push({ ...object, created: seconds(at) });
    events.push(stripeEvent(type, { ...object, created: seconds(at) }, { at: new Date(at) }));
  };
  function paid(suffix, at, amount, fee, { currency = "usd", settled = amount, charge = {} } = {}) {
    const payment = stripePayment(amount, currency, { suffix, createdAt: new Date(at) });
    sent("payment_intent.succeeded", payment.intent(), at);
    objects.push(payment.charge(charge));
    moved(`txn_${suffix}`, at, "charge", settled, { fee, source: payment.chargeId, exchange_rate: settled / amount });
    return payment;
  }

  paid("september", "2026-09-28T10:00:00Z", 20000, 610);
  const refunded = paid("refunded", "2026-10-02T10:00:00Z", 100000, 2930, { charge: { amount_refunded: 12550 } });
  const refund = refunded.refund("r", 12550);
  sent("refund.created", refund, "2026-10-05T10:00:00Z");
  moved(refund.balance_transaction, "2026-10-05T10:00:00Z", "refund", -12550, { source: refund.id });
  const disputed = paid("disputed", "2026-10-08T10:00:00Z", 8000, 262, { charge: { disputed: true } });
  const dispute = disputed.dispute("lost", 1, 1500);
  dispute.balance_transactions[0].created = seconds("2026-10-12T10:00:00Z");
  sent("charge.dispute.funds_withdrawn", dispute, "2026-10-12T10:00:00Z");
  moved(dispute.balance_transactions[0].id, "2026-10-12T10:00:00Z", "dispute", -8000, {
    fee: 1500,
    source: dispute.id,
  });
  paid("euros", "2026-10-15T10:00:00Z", 5000, 190, { currency: "eur", settled: 5500 });
  moved("txn_radar", "2026-10-20T10:00:00Z", "fee", -250, { description: "Radar" });
  moved("txn_payout", "2026-10-28T10:00:00Z", "payout", -90000);
  paid("november", "2026-10-31T23:00:00Z", 7700, 253);
  return { objects, events };
}

/**
 * October 2026 in Warsaw, where the 25th has 25 hours, with a little of September and November around it. It ends on
 * 2 November with the Stripe account reconciled.
 */
export async function buildOctober() {
  const app = await startInWarsaw("2026-09-27T08:00:00Z");
  const account = stripeAccount();
  const api = stripeApi(account.objects);
  const processor = fakeStripeProcessor({ now: app.clock.now });
  const stripe = await app.addSource("stripe", {
    slug: "stripe",
    api: { baseUrl: await serve(api.listener), key: "sk_live_sample" },
  });
  const cards = await app.addSource("stripe", {
    slug: "cards",
    api: { baseUrl: await serve(processor.listener), key: processor.apiKey },
  });
  const shop = await app.addSource("paymentic", { slug: "shop" });
  const trial = await app.addSource("paymentic", { slug: "trial", mode: "test" });
  await app.sql`insert into reconciliation_settings (source_id, daily) select id, false from sources`;
  const as = await app.addPerson("app");
  const spend = async (wallet, amount) => expect((await wallet.post("debits", amount)).status).toBe(200);

  const acme = await addWallet(as, "30.00", { reference: "acme", topUp: { source: cards.slug, ...TOP_UP } });
  await spend(acme, "2.00");
  app.clock.set("2026-10-03T08:00:00Z");
  const bolt = await addWallet(as, "50.00", { reference: "bolt" });
  await as.api("POST", `${bolt.path}/recurring-charges`, {
    reference: "number",
    amount: "9.99",
    nextDueOn: "2026-10-10",
  });
  await spend(bolt, "0.0075");
  await spend(acme, "18.00");
  await app.work();
  app.clock.set("2026-10-10T08:00:00Z");
  await app.work();
  const [topUp] = await acme.topUps();
  const links = { payment_intent: topUp.externalId, charge: null };
  await app.deliver(cards, stripeEvent("refund.created", stripePayment(9000).refund("w", 1500, "succeeded", links)));

  app.clock.set("2026-11-01T06:00:00Z");
  await spend(bolt, "1.00");
  await app.deliver(
    shop,
    paidAt("SEPTEMBER", "40.00", "2026-09-30T21:59:59Z", { commission: "0.40" }),
    paidAt("FIRST", "100.00", "2026-09-30T22:00:00Z", { commission: "1.20" }),
    paidAt("LONG-DAY-START", "10.01", "2026-10-24T22:00:00Z"),
    paidAt("LONG-DAY-END", "20.02", "2026-10-25T22:59:59Z"),
    paidAt("NEXT-DAY", "30.03", "2026-10-25T23:00:00Z"),
    paidAt("LAST", "200.00", "2026-10-31T22:59:59Z", { commission: "2.40", externalReferenceId: "=1+1" }),
    paidAt("NOVEMBER", "500.00", "2026-10-31T23:00:00Z"),
    paymenticRefund("FIRST", "REFUND", "DONE", "12.50", { at: new Date("2026-10-07T10:00:00Z") }),
  );
  await app.deliver(trial, paidAt("TRIAL", "999.00", "2026-10-10T10:00:00Z"));
  await app.deliver(stripe, ...account.events);

  app.clock.set("2026-11-02T08:00:00Z");
  const payout = { source: "shop", amount: "150.00", currency: "PLN", day: "2026-10-29", reference: "BANK-1" };
  await app.api("POST", "/ledger/transfers", { ...payout, reason: "On the bank statement" });
  const run = await app.api("POST", "/reconciliations", { source: "stripe", from: "2026-09-27", to: "2026-11-02" });
  await app.work();
  expect(await app.api("GET", `/reconciliations/${run.id}`)).toMatchObject({ status: "done", openGaps: 0 });
  return { app, shop, acme, bolt };
}
