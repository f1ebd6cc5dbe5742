import { expect, test } from "vitest";
import { serve } from "@/testing/loopback";
import { startInWarsaw } from "@/testing/months";
import { statementForm } from "@/testing/reconciliation";
import { stripeApi } from "@/tools/fake-providers/stripe-api";

const moved = (id, at, net) => ({
  id,
  object: "balance_transaction",
  created: Date.parse(at) / 1000,
  currency: "usd",
  amount: net,
  fee: 0,
  net,
  reporting_category: "other_adjustment",
});

test("the month-end balance is pulled unasked, and is right although money moves while it is read", async () => {
  const app = await startInWarsaw("2026-12-31T12:00:00Z");
  const objects = [
    moved("txn_december", "2026-12-31T22:59:59Z", 5000),
    moved("txn_january", "2026-12-31T23:00:00Z", 700),
  ];
  const { listener } = stripeApi(objects);
  let balanceCalls = 0;
  const baseUrl = await serve((request, response) => {
    if (request.url === "/v1/balance" && ++balanceCalls === 2)
      objects.push(moved("txn_now", "2027-01-01T08:00:00Z", 31));
    listener(request, response);
  });
  await app.addSource("stripe", { api: { baseUrl, key: "sk_live_sample" } });
  app.clock.set("2027-01-01T08:00:00Z");
  await app.work();
  await app.work();
  expect(await app.list("/months/2026-12/provider-balances")).toMatchObject([
    { other: "50.00", providerBalance: "50.00", difference: "0.00", origin: "pulled" },
  ]);
  expect(balanceCalls).toBe(3);
});

test("a pull that cannot be made says why, and a stated figure needs its evidence", async () => {
  const app = await startInWarsaw("2027-01-04T12:00:00Z");
  await app.addSource("paymentic", { slug: "shop" });
  await app.addSource("stripe", {
    slug: "stripe",
    api: { baseUrl: await serve(stripeApi([]).listener), key: "sk_live_wrong" },
  });
  const post = (path, body) => app.call("POST", `/months/2026-12/provider-balances${path}`, body);
  expect((await post("/pull", { source: "shop" })).status).toBe(422);
  expect((await post("/pull", { source: "stripe" })).status).toBe(502);
  const figure = { source: "shop", currency: "PLN", amount: "7" };
  expect((await post("", figure)).json.message).toMatch(/^evidence/);
  await post("", { ...figure, evidence: "Statement 12" });
  expect(await app.list("/months/2026-12/provider-balances")).toMatchObject([{ closing: "0.00", difference: "-7.00" }]);
});

test("Stripe's itemized report books its payout, account fee and conversion once, however often it is read", async () => {
  const app = await startInWarsaw("2026-12-01T12:00:00Z");
  await app.addSource("stripe", { slug: "stripe" });
  app.clock.set("2027-01-04T12:00:00Z");
  const report = [
    "balance_transaction_id,created_utc,reporting_category,currency,gross,fee,source_id,payment_intent_id,customer_facing_amount,customer_facing_currency",
    "txn_1,2026-12-05 10:00:00,charge,usd,110.00,3.49,ch_1,pi_1,100.00,eur",
    "txn_2,2026-12-20 10:00:00,fee,usd,-2.50,0.00,,,,",
    "txn_3,2026-12-28 10:00:00,payout,usd,-90.00,0.00,po_1,,,",
  ].join("\n");
  for (const times of [1, 2]) {
    const form = statementForm({ source: "stripe", from: "2026-12-01", to: "2027-01-01" }, report);
    const { id } = await app.api("POST", "/reconciliations", form);
    await app.work();
    if (times === 1) {
      await app.api("POST", "/gaps/apply", { reconciliationId: id, reason: "From the report" });
      await app.call("POST", `/reconciliations/${id}/book`, { reason: "From the report" });
      await app.work();
    }
    expect(await app.list("/months/2026-12/provider-balances")).toMatchObject([
      { currency: "EUR", payments: "100.00", conversions: "-100.00", closing: "0.00" },
      { currency: "USD", conversions: "110.00", fees: "5.99", payouts: "90.00", closing: "14.01" },
    ]);
  }
  expect((await app.api("GET", "/months/2026-12")).blockers).toEqual([]);
});
