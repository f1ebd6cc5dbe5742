import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "@/db/client";
import { transaction } from "@/lib/kernel/context";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { beat } from "@/lib/oversight/alerts/worker-silence";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { relayTo } from "@/testing/relay";
import { collectMessages, startWithProcessor } from "@/testing/wallets";
import { STANDSTILL_MS } from "./progress";
import { endStuckSessions } from "./stuck-sessions";

const QUIET = { env: { QUITTANCE_LOG_LEVEL: "silent" } };

test("the monitor fails while due work stands still, although a worker beats", async () => {
  const { app, newWallet } = await startWithProcessor(QUIET);
  const source = await app.addSource();
  await collectMessages(app);
  async function monitorAfter(ms) {
    app.clock.advance(ms);
    await beat(app.ctx);
    const { json } = await app.call("GET", "/monitor");
    return json.message ?? json.status;
  }
  await (await newWallet("25")).post("debits", "5");
  await app.send(source, paymenticPaid());
  expect([await monitorAfter(0), await monitorAfter(STANDSTILL_MS - 1)]).toEqual(["ok", "ok"]);
  expect(await monitorAfter(1)).toBe("Due work is standing still: the inbox, the outbox, top-ups.");

  await app.drainInbox();
  await app.send(source, paymenticPaid());
  expect(await monitorAfter(1)).toBe("Due work is standing still: the outbox, top-ups.");

  // Between a scheduler's calls, standing still is no fault.
  await fetch(`${app.url}/api/process`, { headers: { authorization: `Bearer ${app.key}` } });
  await app.send(source, paymenticPaid());
  expect([await monitorAfter(0), await monitorAfter(MINUTE_MS)]).toEqual(["ok", "ok"]);
  expect(await monitorAfter(MINUTE_MS)).toBe("Due work is standing still: the inbox.");
});

test("a process that stops in mid-statement loses its locks; slow work and other programs are left alone", async () => {
  const app = await startApp(QUIET);
  const relay = await relayTo(app.ctx.settings.databaseUrl);
  const frozen = connect(relay.databaseUrl, 1);
  const other = connect(app.ctx.settings.databaseUrl, 1, { connection: { application_name: "psql" } });
  onTestFinished(() => Promise.all([frozen, other].map(({ client }) => client.end({ timeout: 0 }))).then(relay.close));
  const visitor = await other.client.reserve();
  await visitor.unsafe("begin; select from watch for update");
  const slow = transaction(app.ctx, (tx) => tx.db.execute(sql`select pg_sleep(1.5)`));
  const waiter = app.sql`update watch set worker_minutes = 3`.catch((error) => error.code);

  relay.onHalfStatement = () => queueMicrotask(relay.silence);
  frozen.db
    .transaction(async (tx) => {
      await tx.execute(sql`select from company for update`);
      await tx.execute(sql`select ${"the second half never comes"}::text`);
    })
    .catch(() => {});
  const halfWay = () => app.sql`
    select from pg_stat_activity where datname = current_database() and state = 'active' and wait_event = 'ClientRead'`;
  await expect.poll(halfWay).toHaveLength(1);
  const isFree = async () => (await app.sql`select from company for update skip locked`).length === 1;
  for (const limits of [{}, {}, { frozenMs: 0 }]) await endStuckSessions(app.ctx, limits);
  expect(await isFree()).toBe(false);
  await endStuckSessions(app.ctx, { frozenMs: 0, lockedMs: 0 });
  await expect.poll(isFree).toBe(true);
  expect([await waiter, await slow, await visitor`select 1 as alive`]).toMatchObject(["57014", [{}], [{ alive: 1 }]]);
});
