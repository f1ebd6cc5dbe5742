import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { bareSource, paddleAdjustment, paddleEvent, paddleTransaction } from "@/testing/providers";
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
