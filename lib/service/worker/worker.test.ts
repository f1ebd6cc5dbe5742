import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { PROCESS_INBOX } from "@/lib/intake/inbox/store";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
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

test("a rest ends when a transaction that only held locks does, since a duty may have skipped its rows", async () => {
  const app = await startApp();
  const { runs, rested } = startCounting(app, { resting: {} });
  await rested("resting");
  let whileLocked;
  await app.sql.begin(async (tx) => {
    await tx`select from company for no key update`;
    await sleep(10 * TURN_MS);
    whileLocked = await rested("resting");
  });
  await expect.poll(() => runs.resting).toBeGreaterThan(whileLocked);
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

/** The duties whose condition holds. */
async function due(app) {
  const names = [];
  for (const { name, rests } of DUTIES.filter(({ rests }) => rests?.unless)) {
    const [{ holds }] = await app.ctx.db.execute(sql`select (${rests.unless(app.ctx)}) as holds`);
    if (holds) names.push(name);
  }
  return names.sort();
}

test("no duty's condition holds while there is no work, and those of timed work hold once its time has come", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const dueAt = later(app.clock.now(), HOUR_MS);
  await app.api("POST", "/invoices", { reference: "FV/1", amount: "5", currency: "PLN", mode: "live", dueAt });
  await app.work();
  await app.sql`update watch set watched_since = now()`;
  await app.send(source, paymenticPaid());
  await app.sql`update notifications set due_at = ${dueAt}`;
  await app.work();
  expect(await due(app)).toEqual([]);

  app.clock.advance(DAY_MS);
  expect(await due(app)).toEqual(
    ["check due dates", PROCESS_INBOX, "watch progress", "watch the backlog", "watch the worker"].sort(),
  );
});

test("what the manual promises within minutes does not wait for the end of a rest", async () => {
  const app = await startApp({ now: "2027-03-10T12:59:30Z" });
  const source = await app.addSource("paymentic", { mode: "test" });
  for (let count = 0; count < 3; count++) await app.send({ ...source, secret: "wrong" }, paymenticPaid());
  await app.api("POST", "/listeners", { source: source.slug, url: "http://localhost/hook" });
  await app.sql`insert into backups (id, taken_at, key_hash, status, lease_until)
    values (gen_random_uuid(), ${app.clock.now()}, '', 'running', ${later(app.clock.now(), MINUTE_MS)})`;
  await app.work();

  app.clock.advance(2.5 * MINUTE_MS);
  expect(await due(app)).toEqual(expect.arrayContaining(["watch intake", "watch backups"]));
  await app.work();
  expect(await app.list("/exceptions")).toMatchObject([{ kind: "source_rejecting" }]);
  app.clock.advance(8 * MINUTE_MS);
  expect(await due(app)).toContain("remove silent listeners");
  app.clock.advance(2 * HOUR_MS);
  await app.work();
  await app.sql`update watch set watched_since = now()`;
  expect(await due(app)).toEqual([]);
});
