import { expect, test } from "vitest";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startDeciding } from "@/testing/decisions";
import { GROUNDS } from "@/testing/exceptions";
import { addWallet, crossed } from "@/testing/wallets";

const succeeded = (payment, fields = {}) =>
  stripeEvent("payment_intent.succeeded", payment.intent("succeeded", fields));

async function replayAll(app) {
  await app.api("POST", "/replays", { filter: {}, reason: "Once more" });
  await app.settle();
}

test("a payment is split over invoices and a wallet, and a refund comes off the rest and then the newest part", async () => {
  const app = await startDeciding();
  const [own, second, third] = [
    await app.bill("A", "50.00"),
    await app.bill("B", "30.00"),
    await app.bill("C", "15.00"),
  ];
  const wallet = await addWallet(app, undefined, { currency: "PLN" });
  const { id: paymentId } = await app.pay("T", "100.00", "A");
  const match = (invoice, amount?) => app.tried(`/invoices/${invoice.id}/match`, { paymentId, amount });
  const shares = async () => [await own.paid(), await second.paid(), await third.paid(), (await wallet.read()).balance];
  await match(second, "30.00");
  await match(third, "15.00");
  await app.decide(`/payments/${paymentId}/credit-wallet`, { walletId: wallet.id, amount: "5.00" });
  expect([await shares(), await app.raised()]).toEqual([["50.00", "30.00", "15.00", "5.00"], []]);
  expect((await app.api("GET", `/payments/${paymentId}`)).allocations).toHaveLength(4);
  expect((await second.read()).payments).toMatchObject([{ id: paymentId, allocated: "30.00" }]);

  expect((await match(second, "30.00")).status).toBe(409);
  expect((await match(second, "80.01")).json.message).toBe("amount: the payment has 80.00 PLN left");
  await replayAll(app);
  await app.refund("T", "60.00");
  expect(await shares()).toEqual(["0.00", "30.00", "10.00", "0.00"]);
  await app.reverse({ invoice: second.id });
  expect(await shares()).toEqual(["20.00", "0.00", "15.00", "5.00"]);
  await app.expectProof();
});

test("a newer match replaces the older, and reversing it returns the money to the payment's own invoice", async () => {
  const app = await startDeciding();
  const invoices = [await app.bill("A", "10.00"), await app.bill("B", "10.00"), await app.bill("C", "10.00")];
  const { id: paymentId } = await app.pay("T", "10.00", "A");
  const paid = () => Promise.all(invoices.map((invoice) => invoice.paid()));
  for (const { id } of invoices.slice(1)) await app.decide(`/invoices/${id}/match`, { paymentId });
  expect(await paid()).toEqual(["0.00", "0.00", "10.00"]);
  expect((await app.decisions()).map(({ status }) => status)).toEqual(["standing", "reversed"]);

  const approver = await app.addPerson("finance");
  const { proposalId } = await app.reverse();
  expect(await paid()).toEqual(["0.00", "0.00", "10.00"]);
  await approver.api("POST", `/approvals/${proposalId}/approve`, {});
  expect(await paid()).toEqual(["10.00", "0.00", "0.00"]);
  expect((await app.tried(`/decisions/${(await app.decisions())[0].id}/reverse`)).status).toBe(409);
});

test("a match follows a charge into the PaymentIntent that takes it in", async () => {
  const app = await startDeciding();
  const [source, payment] = [await app.addSource("stripe"), stripePayment(10000)];
  const invoice = await app.bill("FV/1", "100.00", { currency: "USD" });
  await app.deliver(
    source,
    stripeEvent("payment_intent.created", payment.intent("processing", { latest_charge: null })),
  );
  await app.deliver(source, stripeEvent("charge.succeeded", payment.charge({ payment_intent: null })));
  const [twin] = await app.list("/payments", { status: "paid" });
  await app.decide(`/invoices/${invoice.id}/match`, { paymentId: twin.id });

  await app.deliver(source, succeeded(payment));
  const [survivor] = await app.list("/payments");
  expect(survivor.id).not.toBe(twin.id);
  expect(await invoice.read()).toMatchObject({ status: "paid", payments: [{ id: survivor.id, allocated: "100.00" }] });
  expect(await app.decisions({ payment: survivor.id })).toMatchObject([{ standing: "100.00" }]);
  await app.expectProof();
});

test("once a person has closed its exception, only a decision credits a payment to the wallet that it names", async () => {
  const app = await startDeciding();
  const [source, payment] = [
    await app.addSource("stripe"),
    stripePayment(5000, "usd", { metadata: { wallet: "acme" } }),
  ];
  await app.deliver(source, succeeded(payment));
  const [{ id, paymentId }] = await app.open();
  await app.decide(`/exceptions/${id}/close`, { resolution: "resolved" });
  const wallet = await addWallet(app, "50.00", { reference: "acme" });
  const state = async () => [(await wallet.read()).balance, await app.raised()];
  await replayAll(app);
  expect(await state()).toEqual(["50.00", []]);

  await app.deliver(source, stripeEvent("refund.created", payment.refund("a", 1000)));
  await app.settle();
  expect(await state()).toEqual(["50.00", ["wallet_not_credited 40.00"]]);
  await app.reverse({ kind: "grant" });
  await app.decide(`/payments/${paymentId}/credit-wallet`, { walletId: wallet.id, exceptionId: id });
  await replayAll(app);
  expect(await state()).toEqual(["40.00", []]);
  await app.reverse({ kind: "credit" });
  expect(await state()).toEqual(["0.00", ["wallet_not_credited 40.00"]]);
  await app.expectProof();
});

test("two events that name different wallets credit the same one in either order, and a person is told", async () => {
  const app = await startDeciding();
  const source = await app.addSource("stripe");
  const [first, second] = [await addWallet(app), await addWallet(app)];
  const balances = async () => [(await first.read()).balance, (await second.read()).balance];
  for (const order of ["slice", "toReversed"]) {
    const payment = stripePayment(5000);
    const naming = (wallet, at) =>
      stripeEvent("charge.updated", payment.charge({ metadata: { wallet: wallet.reference } }), { at: new Date(at) });
    const events = [naming(first, "2026-12-01T10:00:00Z"), naming(second, "2026-12-01T10:01:00Z")];
    for (const event of events[order]()) await app.deliver(source, event);
  }
  expect(await balances()).toEqual(["0.00", "100.00"]);
  expect(await app.raised()).toEqual(["conflicting_wallets 50.00", "conflicting_wallets 50.00"]);

  const [{ id: exceptionId, paymentId }] = await app.open();
  await app.decide(`/payments/${paymentId}/credit-wallet`, { walletId: first.id, exceptionId });
  expect([await balances(), await app.raised()]).toEqual([["50.00", "50.00"], ["conflicting_wallets 50.00"]]);
});

test("a person's credit must name the open top-up, and a top-up's own payment cannot be moved", async () => {
  const { app, wallet, key, wait } = await crossed("succeeded");
  const refused = await wallet.post("credits", "80.00");
  expect([refused.status, refused.json.message]).toEqual([409, expect.stringContaining(key)]);
  expect((await wallet.post("credits", "80.00", { despiteTopUp: key })).status).toBe(200);
  await wait(0);
  await app.drainInbox();
  expect((await wallet.read()).balance).toBe("180.00");

  const [[{ id }], other] = [await app.list("/payments"), await addWallet(app)];
  const moved = await app.call("POST", `/payments/${id}/credit-wallet`, { walletId: other.id, ...GROUNDS });
  expect([moved.status, moved.json.message]).toEqual([409, expect.stringContaining("a top-up's")]);
});
