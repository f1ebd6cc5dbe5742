import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { addWallet } from "@/testing/wallets";

test("a statement's totals can stop at an entry, so that they agree with rows that were read earlier", async () => {
  const app = await startApp();
  const wallet = await addWallet(app, "50");
  await wallet.post("debits", "1");
  const { sequence } = await wallet.read();
  await wallet.post("debits", "2");
  const statement = await app.api("GET", `${wallet.path}/statement?through=${sequence}`);
  expect(statement.closingBalance).toBe("49.00");
  expect(statement.totals).toContainEqual({ kind: "debit", count: 1, amount: "-1.00" });
});
