import { desc } from "drizzle-orm";
import { z } from "zod";
import { BACKUP_OCCASIONS, BACKUP_STATUSES, backups } from "@/db/schema/backups";
import { asOpened } from "@/lib/kernel/api/fields";
import { olderThan, pageOf, paging, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { changeSchedule, nextBackupAt, readSchedule, requestBackup } from "@/lib/service/host/backups/schedule";
import { action, edit, operation } from "./operation";

const tags = ["Backups"];

export const backupView = z.object({
  id: z.string(),
  takenAt: z.date(),
  occasion: z.enum(BACKUP_OCCASIONS).describe("Only the files of `scheduled` and `requested` are watched and removed."),
  status: z.enum(BACKUP_STATUSES).describe("`removed` made room for newer ones; `missing` went by another hand."),
  file: z.string().nullable(),
  bytes: z.int().nullable(),
  error: z.string().nullable(),
});

const settings = z.object({
  everyHours: z
    .int()
    .min(1)
    .max(7 * 24)
    .nullable()
    .describe("Null turns scheduled backups off."),
  keep: z.int().min(1).max(1000).describe("Older files are removed after the next success."),
});

const scheduleView = settings.extend({
  folder: z.string().describe("On the server, from `QUITTANCE_BACKUP_DIR`."),
  nextAt: z.date().nullable(),
  isRequested: z.boolean().describe("One was asked for, and no worker has begun it yet."),
});

async function showSchedule(ctx: Context): Promise<z.infer<typeof scheduleView>> {
  const schedule = await readSchedule(ctx);
  return { ...schedule, folder: ctx.settings.backupDir, nextAt: await nextBackupAt(ctx, schedule) };
}

const list = operation("read_admin", { method: "GET", path: "/backups", summary: "List backups, newest first", tags })
  .input(z.object(paging))
  .output(pageOf(backupView))
  .handler(async ({ context: { ctx }, input: { cursor, limit } }) => {
    const rows = await ctx.db
      .select()
      .from(backups)
      .where(olderThan(backups.id, cursor))
      .orderBy(desc(backups.id))
      .limit(limit + 1);
    return toPage(rows, limit, ({ id }) => id);
  });

const request = action("admin", { method: "POST", path: "/backups", summary: "Have a worker back up now", tags })
  .input(z.object({}))
  .output(scheduleView)
  .handler(async ({ context: { ctx } }) => {
    await requestBackup(ctx);
    return showSchedule(ctx);
  });

const path = "/backup-schedule";

const schedule = operation("read_admin", { method: "GET", path, summary: "Read the backup schedule", tags })
  .input(z.object({}))
  .output(scheduleView)
  .handler(({ context }) => showSchedule(context.ctx));

const setSchedule = edit("admin", {
  method: "PATCH",
  path,
  summary: "Set how often to back up, and how many backups to keep",
  tags,
  audited: ["everyHours", "keep"],
  current: readSchedule,
})
  .input(settings.partial().extend(asOpened))
  .output(scheduleView)
  .handler(async ({ context: { ctx }, input: { was, ...changes } }) => {
    await changeSchedule(ctx, changes);
    return showSchedule(ctx);
  });

export const backupOperations = { backups: { list, request, schedule, setSchedule } };
