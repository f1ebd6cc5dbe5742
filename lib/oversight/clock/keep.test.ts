import os from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { processInbox } from "@/lib/intake/inbox/process";
import { closeContext, openContext } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { shiftDatabaseClock } from "@/testing/clock";
import { acceptClock } from "./accept";
import { correctionFor } from "./judge";
import { keepTime } from "./keep";

async function setUp() {
  const app = await startApp({ env: { QUITTANCE_LOG_LEVEL: "silent" } });
  async function startProcess() {
    const ctx = openContext(app.ctx.settings);
    onTestFinished(() => closeContext(ctx));
    for (let runs = 0; runs < 2; runs++) await keepTime(ctx);
    return ctx;
  }
  const trueMs = () => performance.timeOrigin + performance.now();
  return {
    app,
    startProcess,
    minutesAhead: (ctx) => Math.round((ctx.now() - trueMs()) / MINUTE_MS) + 0,
    causes: async () => (await app.list("/exceptions", { status: "open" })).map(({ cause }) => cause),
  };
}

test("a jump of the database's clock is cancelled in every process, and is an exception until it ends", async () => {
  const { app, startProcess, minutesAhead, causes } = await setUp();
  const processes = [await startProcess()];
  for (const [ms, words] of [
    [-HOUR_MS, "60 min behind"],
    [40 * DAY_MS, "40 days ahead"],
    [400 * DAY_MS, "400 days ahead"],
  ]) {
    await shiftDatabaseClock(app.sql, ms);
    for (const ctx of processes) await keepTime(ctx);
    processes.push(await startProcess());
    expect(new Set(processes.map(minutesAhead))).toEqual(new Set([0]));
    expect(await causes()).toEqual([expect.stringContaining(words)]);
  }
  await shiftDatabaseClock(app.sql, 0);
  for (const ctx of processes) await keepTime(ctx);
  expect([new Set(processes.map(minutesAhead)), await causes()]).toEqual([new Set([0]), []]);
});

test("a machine's own clock changes nothing, and is reported", async () => {
  const { startProcess, minutesAhead, causes } = await setUp();
  const ctx = await startProcess();
  const realNow = Date.now;
  const shifted = vi.spyOn(Date, "now").mockImplementation(() => realNow() + 40 * DAY_MS);
  onTestFinished(() => shifted.mockRestore());
  await keepTime(ctx);
  expect([minutesAhead(ctx), await causes()]).toEqual([0, [expect.stringMatching(/^The clock of .* 40 days ahead/)]]);
  shifted.mockRestore();
  await keepTime(ctx);
  expect(await causes()).toEqual([]);
});

test("a machine that has slept for a weekend wakes to the right time", async () => {
  const { app, startProcess, minutesAhead, causes } = await setUp();
  const processes = [await startProcess(), await startProcess()];
  const [sleptMs, realNow, realUptime] = [3 * DAY_MS, Date.now, os.uptime];
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(Date, "now").mockImplementation(() => realNow() + sleptMs);
  vi.spyOn(os, "uptime").mockImplementation(() => realUptime() + sleptMs / 1000);
  await shiftDatabaseClock(app.sql, sleptMs);
  for (const ctx of [...processes, ...processes]) await keepTime(ctx);
  expect([new Set(processes.map(minutesAhead)), await causes()]).toEqual([new Set([sleptMs / MINUTE_MS]), []]);
});

test("a clock that was wrong from the start is set back by a person, and queued work does not wait", async () => {
  const { app, startProcess, minutesAhead, causes } = await setUp();
  const source = await app.addSource();
  await shiftDatabaseClock(app.sql, HOUR_MS);
  const ctx = await startProcess();
  app.clock.advance(HOUR_MS);
  await app.send(source, paymenticPaid());
  await shiftDatabaseClock(app.sql, 0);
  await keepTime(ctx);
  expect(minutesAhead(ctx)).toBe(60);

  expect(Math.round((await acceptClock(ctx)) / MINUTE_MS)).toBe(-60);
  for (let runs = 0; runs < 2; runs++) await keepTime(ctx);
  expect([minutesAhead(ctx), await causes(), await processInbox(ctx), await acceptClock(ctx)]).toEqual([
    0,
    [],
    true,
    0,
  ]);
});

test.each([
  ["a night's sleep", { database: 9 * HOUR_MS, machine: 9 * HOUR_MS, steady: 0 }, 0],
  ["the same leap of the database alone", { database: 9 * HOUR_MS, machine: 0, steady: 0 }, -9 * HOUR_MS],
  ["a leap of 40 days on one machine", { database: 40 * DAY_MS, machine: 40 * DAY_MS, steady: 0 }, -40 * DAY_MS],
  ["a leap of the uptime alone", { database: 0, steady: 0, slept: 3 * DAY_MS }, 0],
  ["a process that slept while others ran", { database: 3 * DAY_MS, seen: 3 * DAY_MS, steady: 0 }, 0],
  ["a start after a year switched off", { database: 365 * DAY_MS, machine: 365 * DAY_MS }, 0],
  ["a start in the moment of a jump", { database: 40 * DAY_MS }, -40 * DAY_MS],
  ["a start with the clock behind the books", { database: -HOUR_MS }, HOUR_MS],
  ["a start after a slow clock was mended", { database: MINUTE_MS, correction: HOUR_MS }, 0],
  ["a start after a fast clock was mended", { database: MINUTE_MS, correction: -40 * DAY_MS }, 0],
])("%s", (_, readings, correction) => {
  expect(correctionFor({ correction: 0, seen: 0, machine: 0, ...readings })).toBe(correction);
});
