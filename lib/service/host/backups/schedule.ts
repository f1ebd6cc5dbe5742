import { and, desc, eq, inArray } from "drizzle-orm";
import { backups, backupSchedule, type Backup } from "@/db/schema/backups";
import type { Context, Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { wake } from "@/lib/kernel/duty";
import { found } from "@/lib/kernel/refusal";
import { healExceptions } from "@/lib/registers/exceptions/raise";

export const BACK_UP = "back up";
export const FAILED_KEY = "backup_failed";
export const OVERDUE_KEY = "backup_overdue";
const RETRY_AFTER_MS = 15 * MINUTE_MS;

export type Schedule = typeof backupSchedule.$inferSelect;

/** Those in the backup folder, which Quittance looks after. */
export const isKeptHere = inArray(backups.occasion, ["scheduled", "requested"]);

export async function readSchedule(ctx: Context): Promise<Schedule> {
  const [schedule] = await ctx.db.select().from(backupSchedule);
  return found(schedule, "backup schedule");
}

export async function newestBackup(ctx: Context, status?: Backup["status"]): Promise<Backup | undefined> {
  const [newest] = await ctx.db
    .select()
    .from(backups)
    .where(and(isKeptHere, status && eq(backups.status, status)))
    .orderBy(desc(backups.id))
    .limit(1);
  return newest;
}

/** When the schedule next wants one. That may have passed. Null while it is off. */
export async function nextBackupAt(ctx: Context, { everyHours, since }: Schedule): Promise<Date | null> {
  if (everyHours === null) return null;
  const [done, last] = [await newestBackup(ctx, "done"), await newestBackup(ctx)];
  const due = done ? later(done.takenAt, everyHours * HOUR_MS) : (since ?? ctx.now());
  const retry = last && last.id !== done?.id && later(last.finishedAt ?? last.takenAt, RETRY_AFTER_MS);
  return retry && retry > due ? retry : due;
}

export async function changeSchedule(tx: Transaction, changes: Partial<Pick<Schedule, "everyHours" | "keep">>) {
  const before = await readSchedule(tx);
  const { everyHours = before.everyHours, keep = before.keep } = changes;
  const since = everyHours === before.everyHours ? before.since : tx.now();
  await tx.db.update(backupSchedule).set({ everyHours, keep, since });
  if (everyHours === null && before.everyHours !== null)
    await healExceptions(
      tx,
      [FAILED_KEY, OVERDUE_KEY].map((key) => ({ key, because: "Scheduled backups were turned off." })),
    );
  wake(tx, BACK_UP);
}

export async function requestBackup(tx: Transaction): Promise<void> {
  await tx.db.update(backupSchedule).set({ isRequested: true });
  wake(tx, BACK_UP);
}
