// Several official records about one payment, each of which says something that the others do not.
import { expect, test } from "vitest";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { serve } from "@/testing/loopback";
import { HEADER, NOON, notified, row, startReconciling } from "@/testing/reconciliation";
import { stripeApi } from "@/tools/fake-providers/stripe-api";

const at = new Date(NOON);
const payment = () => stripePayment(3000, "usd", { createdAt: at });
const paymentsExport = (p) => `id,Created date (UTC),Amount,Currency,Status\n${p.chargeId},${NOON},30.00,usd,Paid`;
const balanceReport = (p) =>
  `balance_transaction_id,created_utc,reporting_category,currency,gross,payment_intent_id,charge_id
txn_${p.id},${NOON},charge,usd,30.00,${p.id},${p.chargeId}`;

const addStripe = async (app, objects) =>
  app.addSource("stripe", { api: { baseUrl: await serve(stripeApi(objects).listener), key: "sk_live_sample" } });
const openGaps = (app, source) => app.list("/gaps", { source: source.slug, status: "open" });
const adjust = (app, { exception }) =>
  app.api("POST", `/exceptions/${exception.id}/adjust`, { kind: "adjustment", reason: "checked", evidence: "ticket" });

async function balanceOf(app, source) {
  const transfers = await app.list("/ledger/transfers", { source: source.slug, account: "provider_balance" });
  return transfers.reduce((sum, { debit, amount }) => sum + (debit === "provider_balance" ? 1 : -1) * amount, 0);
}

test("a missing payment is one gap, whichever of its ids each record gives and in either order", async () => {
  const app = await startReconciling();
  const pull = () => undefined;
  for (const [first, second] of [
    [paymentsExport, balanceReport],
    [balanceReport, paymentsExport],
    [paymentsExport, pull],
    [pull, paymentsExport],
  ]) {
    const p = payment();
    const source = await addStripe(app, [p.intent(), p.charge()]);
    await adjust(app, (await app.reconcile(source, first(p))).gaps[0]);
    await app.reconcile(source, second(p));
    await app.apply(...(await openGaps(app, source)));
    expect(await openGaps(app, source)).toEqual([]);
    expect(await balanceOf(app, source), `${first.name}, then ${second.name}`).toBe(30);
  }
});

test("a gap under a charge's id heals when a later file gives the PaymentIntent's", async () => {
  const app = await startReconciling();
  const [p, source] = [payment(), await app.addSource("stripe")];
  await app.reconcile(source, paymentsExport(p).replace("30.00", "29.70"));
  await app.deliver(source, stripeEvent("payment_intent.succeeded", p.intent(), { at }));
  await app.settle();
  expect(await openGaps(app, source)).toMatchObject([{ kind: "amount_differs", externalId: p.chargeId }]);

  await app.reconcile(source, balanceReport(p));
  expect(await openGaps(app, source)).toEqual([]);
});

test("a refund that a wrong file brought is a gap in a statement whose mapping has refunds, though it lists none", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A", "110.00"));
  await app.apply(...(await app.reconcile(source, `${HEADER},refunded\n${row("A", "110.00")},9.00`)).gaps);

  const columns = Object.fromEntries([...HEADER.split(","), "type"].map((name) => [name, name]));
  const mapping = { columns, types: { Sale: "payment", Return: "refund" } };
  const run = await app.reconcile(source, `${HEADER},type\n${row("A", "110.00")},Sale`, { mapping });
  expect(run.gaps).toMatchObject([{ kind: "refund_unlisted", amount: "9.00" }]);
});

test("a fee that waits for approval goes when a later statement says that there was none, or a corrected one leaves it out", async () => {
  const app = await startReconciling();
  const [source, second] = [await app.addSource(), await app.addPerson("finance")];
  await app.deliver(source, notified("A"), notified("B"), notified("C"));
  await app.reconcile(source, `${HEADER},fee\n${row("A")},1.80\n${row("B")},0.40\n${row("C")},0.25`);
  await app.reconcile(source, `${HEADER},fee\n${row("A")},0.00\n${row("B")},`);
  // One with no column for fees says nothing of them.
  await app.reconcile(source, [HEADER, row("A"), row("B"), row("C")].join("\n"));

  for (const { id } of await app.list("/approvals", { status: "pending" }))
    await second.api("POST", `/approvals/${id}/approve`, {});
  await app.settle();
  expect(await app.balances(source)).toEqual(["PLN 30.00 received, 0.25 fees"]);
});

test("a gap about a refund also counts a fee that differs, both at risk and when it is adjusted", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(source, notified("A", "100.00", { commission: "1.00" }));
  const { gaps } = await app.reconcile(source, `${HEADER},refunded,fee\n${row("A", "100.00")},25.00,3.00`);
  expect(gaps).toMatchObject([{ kind: "refund_differs", amount: "27.00" }]);

  await adjust(app, gaps[0]);
  expect(await balanceOf(app, source)).toBe(72);
  const { id } = await app.api("POST", "/verifications");
  await app.work();
  expect(await app.api("GET", `/verifications/${id}`)).toMatchObject({ status: "passed" });
});
