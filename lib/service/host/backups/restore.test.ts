import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { addWallet, collectMessages } from "@/testing/wallets";
import { markRestored } from "./restore";

test("a wallet's messages after a restore come after those that the restore lost", async () => {
  const app = await startApp();
  const messages = await collectMessages(app);
  const wallet = await addWallet(app, "25");
  await wallet.post("debits", "5");
  await messages();

  await app.sql`update wallets set revision = 0`;
  await markRestored(app.ctx, app.clock.now());
  await app.sql`update company set outbox_paused = false`;
  await wallet.post("credits", "5");
  await wallet.post("debits", "6");

  const [lost, next] = await messages();
  expect(next.data).toMatchObject({ balance: "19.00" });
  expect(next.data.revision).toBeGreaterThan(lost.data.revision);
});
