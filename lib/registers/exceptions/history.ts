import { desc, eq } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { z } from "zod";
import { EVENT_TYPES, exceptionEvents, RESOLUTIONS, SEVERITIES } from "@/db/schema/exceptions";
import { files } from "@/db/schema/files";
import { users } from "@/db/schema/people";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { fileView } from "@/lib/registers/files/read";

export const MAX_EVENTS_SHOWN = 500;

export const eventView = z.object({
  at: z.date(),
  type: z.enum(EVENT_TYPES),
  by: person.nullable().describe("Null when Quittance did it."),
  note: z.string().nullable().describe("The cause, the comment or the reason."),
  owner: person.nullable(),
  severity: z.enum(SEVERITIES).nullable(),
  until: z.date().nullable().describe("The end of a snooze, or the new due time."),
  resolution: z.enum(RESOLUTIONS).nullable(),
  evidence: z.string().nullable(),
  file: fileView.nullable(),
  proposalId: z.string().nullable(),
});

/** Oldest first. */
export async function readHistory(ctx: Context, exceptionId: string): Promise<z.infer<typeof eventView>[]> {
  const owners = alias(users, "owners");
  const rows = await ctx.db
    .select({ event: exceptionEvents, by: users, owner: owners, file: files })
    .from(exceptionEvents)
    .leftJoin(users, eq(users.id, exceptionEvents.userId))
    .leftJoin(owners, eq(owners.id, exceptionEvents.ownerId))
    .leftJoin(files, eq(files.id, exceptionEvents.fileId))
    .where(eq(exceptionEvents.exceptionId, exceptionId))
    .orderBy(desc(exceptionEvents.id))
    .limit(MAX_EVENTS_SHOWN);
  return rows.reverse().map(({ event, ...joined }) => ({ ...event, ...joined }));
}
