import assert from "node:assert/strict";
import type { SimulatedNotification } from "@/lib/providers/sampling/notification";
import { newSecret } from "@/lib/oversight/samples/samplers";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";

/** One demonstration, on an installation with nothing started. It throws if it fails, and `saw` records its evidence. */
export interface Scene {
  claim: string;
  play(scratch: Scratch, saw: (observation: string) => void): Promise<void>;
}

export const AMOUNT = "19.99";

/** A Paymentic source on a running scratch installation, seen from the provider's side and through the API. */
export async function openShop({ client, url }: Scratch) {
  const [slug, secret] = ["shop", newSecret("paymentic")];
  await client.sources.create({ slug, provider: "paymentic", mode: "test", secret });
  return {
    /** Says whether Paymentic would count it as acknowledged. */
    send: (notification: SimulatedNotification): Promise<boolean> =>
      fetch(`${url}/api/hooks/${slug}`, { method: "POST", ...(notification(secret) as RequestInit) }).then(
        async (reply) => reply.status === 200 && (await reply.text()) === "OK",
        () => false,
      ),

    /** Waits for the one notification to be applied, and holds it to one transfer of its amount. */
    async bookedOnce() {
      const { data } = await until("the notification to be applied", async () => {
        const page = await client.notifications.list({ source: slug });
        return page.data.every(({ state }) => state === "applied") && page;
      });
      assert.equal(data.length, 1, "There must be exactly one notification.");
      const notification = await client.notifications.get({ id: data[0]?.id ?? "" });
      assert.deepEqual(
        notification.transfers.map(({ kind, amount }) => [kind, amount]),
        [["payment", AMOUNT]],
      );
      assert.deepEqual(
        (await client.sources.balances({ slug })).data.map(({ received }) => received),
        [AMOUNT],
      );
      return notification;
    },
  };
}
