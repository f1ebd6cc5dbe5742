import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findPgBouncer, startPgBouncer } from "@/testing/pgbouncer";
import { relayTo } from "@/testing/relay";
import { connect } from "../client";
import { isOutage } from "../errors";

async function relayedPool(url = process.env.QUITTANCE_TEST_DATABASE_URL) {
  const relay = await relayTo(url);
  const { client } = connect(relay.databaseUrl, 3);
  onTestFinished(() => client.end({ timeout: 0 }).then(relay.close));
  return { relay, client };
}

test("a silent connection is closed at both ends with its idle neighbours, while a slow statement runs to its end", async () => {
  const [{ relay, client }, slow] = [await relayedPool(), await relayedPool()];
  const slept = slow.client`select pg_sleep(4), ${"done"} as word`.execute();
  const backends = await Promise.all([1, 2, 3].map(() => client`select pg_backend_pid() as pid, pg_sleep(0.05)`));

  const failure = await client
    .begin(async (tx) => {
      expect(relay.silence()).toBeGreaterThanOrEqual(3);
      await tx`select ${1}::integer`;
    })
    .catch((error) => error);
  expect([isOutage(failure), failure.cause.message]).toEqual([true, expect.stringContaining("went silent")]);
  await expect.poll(() => client.stats.connections).toBe(0);
  const pids = backends.map(([{ pid }]) => pid);
  await expect.poll(() => client`select pid from pg_stat_activity where pid in ${client(pids)}`).toEqual([]);
  expect(await slept).toMatchObject([{ word: "done" }]);
});

test.skipIf(!findPgBouncer())(
  "behind a pooler, another's slow statement does not hide a silent connection",
  async () => {
    const folder = await mkdtemp(path.join(tmpdir(), "quittance-pooler-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const pooler = await startPgBouncer(process.env.QUITTANCE_TEST_DATABASE_URL, folder);
    onTestFinished(pooler.close);
    const [{ relay, client }, slow] = [await relayedPool(pooler.databaseUrl), await relayedPool(pooler.databaseUrl)];
    await client`select 1`;
    relay.silence();

    const silenced = client`select ${1}::integer`.catch((error) => error.cause.message);
    const slept = [
      slow.client`select pg_sleep(6), ${"done"} as word`.execute(),
      // Like a migration: several statements, and longer than what Postgres shows of them.
      slow.client.begin((tx) => tx.unsafe(`\n-- ${"ż".repeat(2000)}\nselect 1; select pg_sleep(6)`)),
    ];
    expect(await Promise.race([silenced, ...slept])).toContain("went silent");
    await Promise.all(slept);
  },
);
