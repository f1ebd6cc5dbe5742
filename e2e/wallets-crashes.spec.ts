// Real worker processes, killed at each point of a top-up, against a stand-in for Stripe that keeps its state.
import { once } from "node:events";
import { createServer } from "node:http";
import { fakeStripeProcessor } from "@/tools/fake-providers/stripe-processor";
import { expect, test } from "./support/test";

test.use({ settings: { QUITTANCE_WORKER: "off" } });

const never = () => new Promise(() => {});

test("a worker that is killed at any point of a top-up leaves one charge and one credit", async ({ product, api }) => {
  test.setTimeout(120_000);
  const { sql } = product;
  const stripe = fakeStripeProcessor();
  const { controls } = stripe;
  const server = createServer(stripe.listener).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  const access = { baseUrl: `http://127.0.0.1:${server.address().port}`, key: stripe.apiKey };
  await api.post("/sources", {
    slug: "cards",
    provider: "stripe",
    mode: "live",
    secret: "whsec_sample_signing_secret",
    api: access,
  });

  /** `hold` arranges for the worker to get stuck, and gives a check for whether it has. */
  async function killWorker(point, chargesByThen, hold) {
    await test.step(point, async () => {
      const topUp = { source: "cards", customer: point, paymentMethod: "pm_sample", target: "100" };
      const { id } = await api.post("/wallets", { reference: point, currency: "USD", mode: "live", topUp });
      await api.post(`/wallets/${id}/credits`, { amount: "25", reason: "opening", idempotencyKey: "opening" });
      const { topUpKey } = await api.post(`/wallets/${id}/debits`, { amount: "5", idempotencyKey: "crossing" });
      const charged = () => stripe.intents.filter(({ customer }) => customer === point);

      const { isStuck, release } = hold();
      const doomed = await product.startWorker();
      await expect.poll(isStuck).toBe(true);
      await doomed.stop("SIGKILL");
      controls.beforeCall = controls.afterCharge = () => {};
      await release?.();
      expect(charged()).toHaveLength(chargesByThen);
      expect(await api.get(`/top-ups/${topUpKey}`)).toMatchObject({ status: "pending", externalId: null });

      // The dead worker's lease runs out, and the background route takes over.
      await sql`update top_ups set next_try_at = opened_at where id = ${topUpKey}`;
      await fetch(`${product.url}/api/process`, {
        method: "POST",
        headers: { authorization: `Bearer ${product.key}` },
      });
      expect(charged()).toMatchObject([{ amount: 8000, metadata: { quittance_top_up: topUpKey } }]);
      expect((await api.get(`/wallets/${id}/top-ups`)).data).toMatchObject([{ key: topUpKey, status: "settled" }]);
      expect((await api.get(`/wallets/${id}`)).balance).toBe("100.00");
    });
  }

  const holdAt = (hook, kind?) => () => {
    let stuck = false;
    controls[hook] = (call) => call.kind === kind && (stuck = true) && never();
    return { isStuck: () => stuck };
  };

  await killWorker("before the call is recorded", 0, holdAt("beforeCall", "list"));
  await killWorker("before the call arrives", 0, holdAt("beforeCall", "charge"));
  await killWorker("after the charge, before its reply", 1, holdAt("afterCharge"));
  await killWorker("after the reply, while the result is being stored", 1, () => {
    let blocker;
    controls.afterCharge = async () => {
      blocker = await sql.reserve();
      await blocker.unsafe("begin; lock table top_up_steps");
    };
    const waiting = () => sql`select from pg_locks where not granted and relation = 'top_up_steps'::regclass
      and database = (select oid from pg_database where datname = current_database())`;
    return {
      isStuck: async () => (await waiting()).length > 0,
      async release() {
        await blocker`rollback`;
        blocker.release();
        // The dead worker's transaction ends once Postgres notices that it is gone.
        await sql`select from top_ups for update`;
      },
    };
  });
  server.close().closeAllConnections();
});
