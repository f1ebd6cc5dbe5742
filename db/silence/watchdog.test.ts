import { expect, onTestFinished, test } from "vitest";
import { relayTo } from "@/testing/relay";
import { connect } from "../client";
import { isOutage } from "../errors";

async function relayedPool() {
  const relay = await relayTo(process.env.QUITTANCE_TEST_DATABASE_URL);
  const { client } = connect(relay.databaseUrl, 3);
  onTestFinished(() => client.end({ timeout: 0 }).then(relay.close));
  return { relay, client };
}

test("a silent connection is closed with its idle neighbours, while a slow statement runs to its end", async () => {
  const [{ relay, client }, slow] = [await relayedPool(), await relayedPool()];
  const slept = slow.client`select pg_sleep(4), ${"done"} as word`.execute();
  await Promise.all([1, 2, 3].map(() => client`select pg_sleep(0.05)`));

  const failure = await client
    .begin(async (tx) => {
      expect(relay.silence()).toBeGreaterThanOrEqual(3);
      await tx`select ${1}::integer`;
    })
    .catch((error) => error);
  expect([isOutage(failure), failure.cause.message]).toEqual([true, expect.stringContaining("went silent")]);
  await expect.poll(() => client.stats.connections).toBe(0);
  expect(await client`select 1 as one`).toEqual([{ one: 1 }]);
  expect(await slept).toMatchObject([{ word: "done" }]);
});
