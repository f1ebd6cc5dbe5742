import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { startApp } from "@/testing/app";
import { noteStart, partialFile } from "./back-up";
import { backupDuties } from "./duties";

const [backUp, watch] = backupDuties;

async function startWithFolder() {
  const parent = mkdtempSync(path.join(tmpdir(), "quittance-backups-"));
  onTestFinished(() => rmSync(parent, { recursive: true }));
  const folder = path.join(parent, "kept");
  const app = await startApp({ now: "2027-01-04T02:00:00Z", env: { QUITTANCE_BACKUP_DIR: folder } });
  return {
    app,
    folder,
    async after(ms, signal = new AbortController().signal) {
      app.clock.advance(ms);
      for (const duty of backupDuties) await duty.run(app.ctx, signal);
    },
    statuses: async () => (await app.list("/backups")).map(({ status }) => status),
    open: () => app.list("/exceptions", { status: "open" }),
  };
}

test("backups follow the schedule, once among several workers, and only its own oldest files go", async () => {
  const { app, folder, after, statuses, open } = await startWithFolder();
  await after(0);
  expect(await statuses()).toEqual([]);

  await app.api("PATCH", "/backup-schedule", { everyHours: 24, keep: 2 });
  await Promise.all([app.ctx, app.newContext()].map((ctx) => backUp.run(ctx, new AbortController().signal)));
  await after(23 * HOUR_MS);
  const [first, ...twins] = await app.list("/backups");
  expect(twins).toEqual([]);
  expect(statSync(first.file)).toMatchObject({ size: first.bytes, mode: 0o100600 });
  expect((await app.api("GET", "/backup-schedule")).nextAt).toBe("2027-01-05T02:00:00.000Z");

  writeFileSync(path.join(folder, "quittance-2020-mine.dump"), "");
  await after(HOUR_MS);
  await app.api("POST", "/backups", {});
  await after(MINUTE_MS);
  expect(await statuses()).toEqual(["done", "done", "removed"]);
  expect(readdirSync(folder)).toEqual([
    "quittance-2020-mine.dump",
    "quittance-2027-01-05T02-00-00-000Z.dump",
    "quittance-2027-01-05T02-01-00-000Z.dump",
  ]);
  expect(await open()).toEqual([]);
});

test("a backup that fails, or whose file goes, reaches an admin", async () => {
  const { app, folder, after, statuses, open } = await startWithFolder();
  writeFileSync(folder, "a file stands where the folder should");
  await app.api("PATCH", "/backup-schedule", { everyHours: 24 });
  await after(0);
  await after(MINUTE_MS);
  expect(await statuses()).toEqual(["failed"]);
  expect(await open()).toMatchObject([
    { kind: "backup_failed", owner: { id: app.adminId }, cause: expect.stringContaining(folder) },
  ]);

  rmSync(folder);
  await after(15 * MINUTE_MS);
  expect([await statuses(), await open()]).toEqual([["done", "failed"], []]);

  rmSync(folder, { recursive: true });
  await after(HOUR_MS);
  await after(MINUTE_MS);
  expect(await statuses()).toEqual(["done", "missing", "failed"]);
  expect(await open()).toMatchObject([{ kind: "backup_missing" }]);
});

test("one that a restart stops is begun again; one that never ends, or whose process dies, reaches an admin", async () => {
  const { app, folder, after, statuses, open } = await startWithFolder();
  await app.api("PATCH", "/backup-schedule", { everyHours: 24 });
  await after(0, AbortSignal.abort());
  expect([await statuses(), await open(), readdirSync(folder)]).toEqual([[], [], []]);
  await after(HOUR_MS + MINUTE_MS, AbortSignal.abort());
  await after(MINUTE_MS, AbortSignal.abort());
  expect(await open()).toMatchObject([{ kind: "backup_failed", cause: expect.stringContaining("was due") }]);
  await after(MINUTE_MS);
  expect([await statuses(), await open()]).toEqual([["done"], []]);

  app.clock.advance(DAY_MS);
  writeFileSync(partialFile(await noteStart(app.ctx, "scheduled", path.join(folder, "dying.dump"))), "half");
  app.clock.advance(6 * MINUTE_MS);
  await watch.run(app.ctx, new AbortController().signal);
  expect(await open()).toMatchObject([{ cause: expect.stringContaining("died") }]);
  expect(readdirSync(folder)).toHaveLength(1);
  await app.api("PATCH", "/backup-schedule", { everyHours: null });
  expect(await open()).toEqual([]);
});
