import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { PROCESS_INBOX } from "@/lib/intake/inbox/store";
import { DAY_MS, HOUR_MS, later } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { DUTIES } from "./duties";
import { startDuties } from "./worker";

const QUIET = { env: { QUITTANCE_LOG_LEVEL: "silent" } };
const TURN_MS = 10;

/** Runs a duty of each name, in another process than the app's, and counts its runs. */
function startCounting(app, restsByName) {
  const runs = {};
  const duties = Object.entries({ ...restsByName, restless: undefined }).map(([name, rests]) => {
    runs[name] = 0;
    return { name, everyMs: TURN_MS, rests, run: async () => ++runs[name] < 0 };
  });
  const running = startDuties(app.newContext(), duties);
  onTestFinished(() => running.stop());

  /** Waits until a duty has let twenty turns pass, and gives the number of its runs. */
  async function rested(name) {
    for (let before; before !== runs[name];) {
      before = runs[name];
      for (const turn = runs.restless; runs.restless < turn + 20;) await sleep(TURN_MS);
    }
    return runs[name];
  }
  return { runs, rested };
}

test("a duty rests until a change commits, however late, and one that does not ask to rest never does", async () => {
  const app = await startApp();
  const { runs, rested } = startCounting(app, { resting: {} });
  await rested("resting");
  let beforeCommit;
  await app.sql.begin(async (tx) => {
    await tx`update company set outbox_paused = true`;
    await sleep(10 * TURN_MS);
    beforeCommit = await rested("resting");
  });
  await expect.poll(() => runs.resting).toBeGreaterThan(beforeCommit);
});

test("a rest ends on the duty's condition, at its limit, and when the clock is moved", async () => {
  const app = await startApp();
  let isDue = false;
  const { runs, rested } = startCounting(app, {
    timed: { unless: () => sql`${isDue}::boolean` },
    limited: { atMostMs: 5 * TURN_MS },
    resting: {},
  });
  const before = { resting: await rested("resting"), timed: await rested("timed"), limited: runs.limited };
  isDue = true;
  await expect.poll(() => runs.timed > before.timed + 2 && runs.limited > before.limited + 2).toBe(true);
  app.clock.advance(HOUR_MS);
  await expect.poll(() => runs.resting).toBeGreaterThan(before.resting);
});

test.for([
  ["fails", sql`1 / 0 = 1`],
  ["waits for a lock", sql`exists (select from holds)`],
])("while the question %s, no duty is left resting", async ([, condition]) => {
  const app = await startApp(QUIET);
  await app.sql.begin(async (tx) => {
    await tx`lock table holds`;
    const { runs } = startCounting(app, { broken: { unless: () => condition }, resting: {} });
    await expect.poll(() => runs.resting, { timeout: 10_000 }).toBeGreaterThan(5);
  });
});

test("no duty's condition holds while there is no work, and those of timed work hold once its time has come", async () => {
  const app = await startApp();
  async function due() {
    const names = [];
    for (const { name, rests } of DUTIES.filter(({ rests }) => rests?.unless)) {
      const [{ holds }] = await app.ctx.db.execute(sql`select (${rests.unless(app.ctx)}) as holds`);
      if (holds) names.push(name);
    }
    return names.sort();
  }
  const source = await app.addSource();
  const dueAt = later(app.clock.now(), HOUR_MS);
  await app.api("POST", "/invoices", { reference: "FV/1", amount: "5", currency: "PLN", mode: "live", dueAt });
  await app.work();
  await app.sql`update watch set watched_since = now()`;
  await app.send(source, paymenticPaid());
  await app.sql`update notifications set due_at = ${dueAt}`;
  await app.work();
  expect(await due()).toEqual([]);

  app.clock.advance(DAY_MS);
  expect(await due()).toEqual(
    ["check due dates", PROCESS_INBOX, "watch progress", "watch the backlog", "watch the worker"].sort(),
  );
});
