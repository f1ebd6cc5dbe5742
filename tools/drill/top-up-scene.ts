import assert from "node:assert/strict";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { fakeStripeProcessor } from "@/tools/fake-providers/stripe-processor";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { until } from "@/tools/scratch/until";
import type { Scene } from "./scene";

export const topUpScene: Scene = {
  claim: "A top-up that times out is charged once and credited once.",
  async play(scratch, saw) {
    const { client } = scratch;
    const stripe = fakeStripeProcessor();
    stripe.controls.outcome = "hang";
    const processor = await serveOnLoopback(stripe.listener);
    try {
      await scratch.startServer();
      const api = { baseUrl: processor.url, key: stripe.apiKey };
      await client.sources.create({
        slug: "cards",
        provider: "stripe",
        mode: "live",
        secret: newSecret("stripe"),
        api,
      });
      const topUp = { source: "cards", customer: "cus_drill", paymentMethod: "pm_drill", target: "100.00" };
      const { id } = await client.wallets.create({ reference: "drill", currency: "USD", mode: "live", topUp });
      await client.wallets.credit({
        id,
        amount: "25.00",
        reason: "The drill's opening balance",
        idempotencyKey: "opening",
      });
      await client.wallets.debit({ id, amount: "5.00", idempotencyKey: "crossing" });
      await until("the charge", () => stripe.intents.length > 0);
      await client.wallets.debit({ id, amount: "1.00", idempotencyKey: "meanwhile" });
      const topUps = async () => (await client.topUps.list({ id })).data;
      const [open] = await topUps();
      assert.equal(open?.status, "pending");
      saw(
        `A debit reached the floor and opened top-up ${open.key}. The processor charged the card and never answered.`,
      );

      const settled = await until("the top-up to settle", () =>
        topUps().then((all) => all[0]?.status === "settled" && all),
      );
      assert.deepEqual(
        [settled.length, stripe.intents.length, (await client.wallets.get({ id })).balance],
        [1, 1, "99.00"],
      );
      saw("No notification came. After the timeout a look-up found the charge.");
      saw("There is one top-up, one charge of 80.00 USD and one credit; the balance is 99.00 USD.");
    } finally {
      processor.close();
    }
  },
};
