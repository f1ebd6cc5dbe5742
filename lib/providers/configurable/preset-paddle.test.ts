import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { bareSource } from "@/testing/providers";
import { paddleAdjustment, paddleEvent, paddleTransaction } from "./conformance";
import { addWallet } from "@/testing/wallets";

test("a transaction of zero, as for a change of card, is ignored", () => {
  const changeOfCard = paddleEvent("transaction.completed", paddleTransaction("txn_1", "completed", "0"));
  expect(bareSource("configurable", { preset: "paddle" }).translate(changeOfCard)).toHaveProperty("ignored");
});

test("a wallet is credited without the tax, and a refund takes back its share without the tax", async () => {
  const app = await startApp();
  const source = await app.addSource("configurable", { settings: { preset: "paddle" } });
  const wallet = await addWallet(app, undefined, { currency: "EUR" });
  const sale = { ...paddleTransaction("txn_1", "completed"), custom_data: { wallet: wallet.id } };
  await app.deliver(
    source,
    paddleEvent("transaction.completed", { ...sale, details: { totals: { grand_total: "6000", tax: "1000" } } }),
  );
  expect((await wallet.read()).balance).toBe("50.00");
  await app.deliver(source, paddleEvent("adjustment.updated", paddleAdjustment("txn_1", "refund", "approved", "1200")));
  expect((await wallet.read()).balance).toBe("40.00");
});

test("a mapping gives the customer, the metadata and the card, and a failure only until it is paid", async () => {
  const app = await startApp();
  const source = await app.addSource("configurable", { settings: { preset: "paddle" } });
  const card = { type: "Visa", last4: "4000 0000 0000 3184", cardholder_name: "Ann\u0000 Lee" };
  const custom_data = { seats: 3, nested: { left: "out" }, long: "x".repeat(900) };
  const sale = (status, error_code) => ({
    ...paddleTransaction("txn_1", status, "6000"),
    customer_id: "ctm_1",
    custom_data,
    payments: [{ error_code, method_details: { type: "card", card } }],
  });
  await app.deliver(source, paddleEvent("transaction.payment_failed", sale("ready", "not_enough_balance")));
  const [failed] = await app.list("/payments");
  expect(failed).toMatchObject({
    customer: { externalId: "ctm_1", name: "Ann\\u0000 Lee" },
    method: { type: "card", brand: "visa", last4: "3184" },
    failure: { code: "not_enough_balance" },
  });
  expect(failed.metadata).toEqual({ seats: "3", long: `${"x".repeat(500)}…` });
  await app.deliver(source, paddleEvent("transaction.completed", sale("completed", null)));
  expect(await app.list("/payments")).toMatchObject([{ status: "paid", failure: null }]);
});

test("the balance is what Paddle owes: without the tax, and with what it retains of a refund or a chargeback", () => {
  const { books } = bareSource("configurable", { preset: "paddle" });
  const totals = { grand_total: "6000", tax: "1000", fee: "350" };
  const sale = paddleEvent("transaction.completed", {
    ...paddleTransaction("txn_1", "completed"),
    details: { totals },
  });
  const back = (action, status, more = {}, fields = {}) =>
    paddleEvent("adjustment.updated", {
      ...paddleAdjustment("txn_1", action, status, "1200"),
      totals: { total: "1200", tax: "200", fee: "70", ...more },
      ...fields,
    });
  const feesAfter = (...adjustments) => books(sale, ...adjustments).fees;
  expect(feesAfter()).toEqual({ EUR: "13.5" });
  expect(feesAfter(back("refund", "pending_approval"))).toEqual({ EUR: "13.5" });
  expect(feesAfter(back("refund", "approved"))).toEqual({ EUR: "11.5" });
  expect(feesAfter(back("refund", "approved", { retained_fee: "70" }))).toEqual({ EUR: "11.5" });
  expect(feesAfter(back("refund", "approved", { retained_fee: "0" }))).toEqual({ EUR: "10.8" });
  const payout_totals = { currency_code: "USD", chargeback_fee: { amount: "1500" } };
  const chargeback = (status) => back("chargeback", status, { retained_fee: "70" }, { payout_totals });
  expect(feesAfter(chargeback("approved"))).toEqual({ EUR: "11.5", USD: "15" });
  expect(feesAfter(chargeback("reversed"), chargeback("approved"))).toEqual({ EUR: "13.5", USD: "15" });
});
