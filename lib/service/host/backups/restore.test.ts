import { expect, test } from "vitest";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { startApp } from "@/testing/app";
import { addInvoice } from "@/testing/exceptions";
import { addEndpoint, send } from "@/testing/outbox";
import { addWallet, collectMessages, crossed, startWithProcessor } from "@/testing/wallets";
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

test("after a restore, news of a payment or an invoice comes after what was lost", async () => {
  const app = await startApp();
  const [endpoint, source] = [await addEndpoint(app), await app.addSource("adyen")];
  await addInvoice(app, "FV/1", "5.00");
  await app.deliver(source, adyenEvent("AUTHORISATION", "P", 5000));
  const revisions = async () =>
    (await app.sql`select revision from invoices union all select revision from payments`).map(
      ({ revision }) => revision,
    );
  const backedUp = await revisions();
  await markRestored(app.ctx, app.clock.now());
  await app.sql`update company set outbox_paused = false`;
  for (const code of ["CHARGEBACK", "CHARGEBACK_REVERSED"])
    await app.deliver(source, adyenEvent(code, "D", 5000, { originalReference: "P" }));
  await send(app);
  const last = endpoint.requests.slice(-2);
  expect(last).toMatchObject([{ type: "payment.updated" }, { type: "dispute.updated" }]);
  for (const { data } of last) expect(data.revision).toBeGreaterThan(100_000);
  expect((await revisions())[0]).toBeGreaterThanOrEqual(backedUp[0] + 100_000);
});

test.each(["before", "after"])(
  "a wallet that a restore lost, reconciled %s it is made again, is not charged again",
  async (when) => {
    const lost = await crossed("succeeded");
    await lost.wait(0);
    const { app, stripe, source, newWallet, charges } = await startWithProcessor();
    stripe.intents.push(...lost.stripe.intents);
    if (when === "before") await app.deliver(source, stripe.eventOf(stripe.intents[0]));
    const wallet = await newWallet("25", {}, { reference: lost.wallet.reference });
    await wallet.post("debits", "5");
    await app.work();
    app.clock.advance(MINUTE_MS);
    await app.drainInbox();
    await app.work();
    expect([charges(), (await wallet.read()).balance]).toEqual([[], "100.00"]);
  },
);
