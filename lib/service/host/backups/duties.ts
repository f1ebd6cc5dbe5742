import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { and, desc, eq, lt } from "drizzle-orm";
import { backups, backupSchedule, type Backup } from "@/db/schema/backups";
import { spellTime } from "@/lib/kernel/calendar/days";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { hasCome, type Duty } from "@/lib/kernel/duty";
import { confirmSilence } from "@/lib/oversight/alerts/silence";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { noteStart, partialFile, writeBackup, type StartedBackup } from "./back-up";
import { BACK_UP, FAILED_KEY, isKeptHere, newestBackup, nextBackupAt, OVERDUE_KEY, readSchedule } from "./schedule";

const GRACE_MS = HOUR_MS;
const link = "/settings/backups";

const setStatus = (ctx: Context, { id }: Backup, status: Backup["status"]) =>
  ctx.db.update(backups).set({ status }).where(eq(backups.id, id));

const reportFailure = (tx: Transaction, error: string) =>
  raiseExceptions(tx, [
    { key: FAILED_KEY, kind: "backup_failed", fault: "A backup failed.", cause: `A backup failed. ${error}`, link },
  ]);

/** The schedule's row is the lock, so that of several workers one starts it. */
async function startIfDue(tx: Transaction): Promise<StartedBackup | undefined> {
  const [schedule] = await tx.db.select().from(backupSchedule).for("update");
  if (!schedule || (await newestBackup(tx, "running"))) return undefined;
  const dueAt = await nextBackupAt(tx, schedule);
  if (!schedule.isRequested && (!dueAt || dueAt > tx.now())) return undefined;
  if (schedule.isRequested) await tx.db.update(backupSchedule).set({ isRequested: false });
  const name = `quittance-${tx.now().toISOString().replace(/[:.]/g, "-")}.dump`;
  const file = path.join(/* turbopackIgnore: true */ tx.settings.backupDir, name);
  return noteStart(tx, schedule.isRequested ? "requested" : "scheduled", file);
}

/** Only after a success, and only files that it wrote itself, so failures never eat the last good backup. */
async function removeOldest(ctx: Context): Promise<void> {
  const { keep } = await readSchedule(ctx);
  const kept = and(isKeptHere, eq(backups.status, "done"));
  const rows = await ctx.db.select().from(backups).where(kept).orderBy(desc(backups.id));
  for (const backup of rows.filter(({ file }) => file && existsSync(file)).slice(keep)) {
    await setStatus(ctx, backup, "removed");
    if (backup.file) await rm(backup.file, { force: true });
  }
}

async function backUpIfDue(ctx: Context, signal: AbortSignal): Promise<boolean> {
  const schedule = await readSchedule(ctx);
  const dueAt = await nextBackupAt(ctx, schedule);
  const backup = (schedule.isRequested || (dueAt && dueAt <= ctx.now())) && (await transaction(ctx, startIfDue));
  if (!backup) return false;

  const error = await writeBackup(ctx, backup, signal);
  await transaction(ctx, async (tx) => {
    if (!error)
      return healExceptions(
        tx,
        [FAILED_KEY, OVERDUE_KEY].map((key) => ({ key, because: "A backup has now been made." })),
      );
    if (!signal.aborted) return reportFailure(tx, error);
    // A restart is no failure: the next worker begins again. If none ever finishes, the backup becomes overdue.
    await tx.db.delete(backups).where(eq(backups.id, backup.id));
    if (backup.occasion === "requested") await tx.db.update(backupSchedule).set({ isRequested: true });
  });
  if (!error) await removeOldest(ctx);
  return false;
}

async function endAbandoned(ctx: Context): Promise<void> {
  const error = "The process that was writing it died.";
  const abandoned = and(eq(backups.status, "running"), lt(backups.leaseUntil, ctx.now()));
  for (const backup of await ctx.db.select().from(backups).where(abandoned)) {
    await rm(partialFile(backup), { force: true });
    await transaction(ctx, async (tx) => {
      await tx.db.update(backups).set({ status: "failed", error }).where(eq(backups.id, backup.id));
      if (backup.occasion !== "command") await reportFailure(tx, error);
    });
  }
}

/** A folder that a container loses when it is replaced looks like this. */
async function watchFiles(ctx: Context): Promise<void> {
  const isDone = and(isKeptHere, eq(backups.status, "done"));
  for (const backup of await ctx.db.select().from(backups).where(isDone).orderBy(backups.id)) {
    if (backup.file && existsSync(backup.file)) continue;
    await transaction(ctx, async (tx) => {
      const thisOne = and(isDone, eq(backups.id, backup.id));
      if ((await tx.db.update(backups).set({ status: "missing" }).where(thisOne).returning()).length === 0) return;
      const cause = `The backup of ${spellTime(backup.takenAt)} is gone from ${backup.file}, and Quittance did not remove it.`;
      await raiseExceptions(tx, [
        { key: "backup_missing", kind: "backup_missing", fault: "A backup's file is gone.", cause, link },
      ]);
    });
  }
}

async function watchSchedule(ctx: Context): Promise<void> {
  const { everyHours, since } = await readSchedule(ctx);
  if (everyHours === null || !since) return;
  const done = await newestBackup(ctx, "done");
  const dueAt = new Date(Math.max(since.getTime(), done ? done.takenAt.getTime() + everyHours * HOUR_MS : 0));
  const lateFrom = later(dueAt, GRACE_MS);
  if (lateFrom > ctx.now() || !confirmSilence(ctx, OVERDUE_KEY, lateFrom)) return;
  const last = await newestBackup(ctx);
  // A failure has its own exception, and one that has just begun may yet end well.
  if (last?.status === "failed" || (last?.status === "running" && later(last.takenAt, GRACE_MS) > ctx.now())) return;
  const cause = `A backup was due at ${spellTime(dueAt)}, and none has ended. A call to /api/process is too short for a large one: run \`quittance worker\`.`;
  await transaction(ctx, (tx) =>
    raiseExceptions(tx, [{ key: OVERDUE_KEY, kind: "backup_failed", fault: "A backup is overdue.", cause, link }]),
  );
}

async function watchBackups(ctx: Context): Promise<boolean> {
  await endAbandoned(ctx);
  await watchFiles(ctx);
  await watchSchedule(ctx);
  return false;
}

export const backupDuties: Duty[] = [
  { name: BACK_UP, everyMs: MINUTE_MS, rests: {}, run: backUpIfDue },
  {
    name: "watch backups",
    everyMs: MINUTE_MS,
    rests: { unless: (ctx) => hasCome(ctx, backups.leaseUntil, eq(backups.status, "running")) },
    run: watchBackups,
  },
];
