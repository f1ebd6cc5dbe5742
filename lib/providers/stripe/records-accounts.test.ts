// What a pull makes of connected accounts, of Stripe's other balances and of debits on their way.
import { expect, test } from "vitest";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { serve } from "@/testing/loopback";
import { NOON, startReconciling } from "@/testing/reconciliation";
import { stripeApi } from "@/tools/fake-providers/stripe-api";

const at = new Date(NOON);
const seconds = (time) => Date.parse(time) / 1000;
const addStripe = async (app, listener) =>
  app.addSource("stripe", { api: { baseUrl: await serve(listener), key: "sk_live_sample" } });

test("a Connect endpoint is pulled account by account, without the platform's own", async () => {
  const app = await startReconciling();
  const [heard, lost, platforms] = [100, 200, 300].map((cents) => stripePayment(cents, "usd", { createdAt: at }));
  const objectsOf = (...payments) => stripeApi(payments.flatMap((p) => [p.intent(), p.charge()])).listener;
  const apis = { acct_1: objectsOf(heard, lost), own: objectsOf(platforms) };
  const source = await addStripe(app, (request, response) =>
    apis[request.headers["stripe-account"] ?? "own"](request, response),
  );
  await app.deliver(source, stripeEvent("payment_intent.succeeded", heard.intent(), { at, account: "acct_1" }));
  const run = await app.reconcile(source);
  expect(run.found).toEqual([`missing_here ${lost.id}`]);
  await app.apply(...run.gaps);
  expect((await app.reconcile(source)).found).toEqual([]);
});

test("a month ties out beside a reserve and debits that were on their way at its end", async () => {
  const app = await startReconciling();
  const [begun, ended] = ["2026-11-29T12:00:00Z", NOON];
  const [card, pending, late, failed] = [100_000, 5000, 7000, 9000].map((cents) =>
    stripePayment(cents, "usd", { createdAt: new Date(begun) }),
  );
  const entered = (p, type = "payment") =>
    p.balanceTransaction("", p.charge().amount, 100, { type, source: p.chargeId, reporting_category: "charge" });
  const failure = failed.balanceTransaction("back", -9000, 400, {
    type: "payment_failure_refund",
    source: failed.chargeId,
    reporting_category: "charge_failure",
    created: seconds(ended),
  });
  const reserved = (name, change, balance_type) =>
    card.balanceTransaction(name, change, 0, { reporting_category: "risk_reserved_funds", balance_type });
  const objects = [
    ...[
      card.intent(),
      card.charge(),
      entered(card, "charge"),
      reserved("out", -30_000, "payments"),
      reserved("in", 30_000, "risk_reserved"),
    ],
    ...[pending.intent("processing"), pending.charge({ status: "pending" }), entered(pending)],
    ...[late.intent(), late.charge(), entered(late)],
    failed.intent("requires_payment_method", { last_payment_error: { code: "insufficient_funds" } }),
    ...[failed.charge({ status: "failed", failure_balance_transaction: failure.id }), entered(failed), failure],
  ];
  const source = await addStripe(app, stripeApi(objects).listener);
  await app.deliver(source, stripeEvent("payment_intent.succeeded", late.intent(), { at }));
  const run = await app.reconcile(source, undefined, { from: "2026-11-01", to: "2026-12-02" });
  await app.apply(...run.gaps.filter(({ canApply }) => canApply));
  await app.api("POST", "/months/2026-11/provider-balances/pull", { source: source.slug });
  const { data } = await app.api("GET", "/months/2026-11/provider-balances?mode=live");
  expect(data).toMatchObject([{ closing: "697.00", providerBalance: "697.00" }]);
  expect(await app.balances(source)).toEqual(["USD 1070.00 received, 7.00 fees"]);
});
