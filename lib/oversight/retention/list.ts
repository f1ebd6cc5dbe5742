import { desc, eq, type SQL } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { files } from "@/db/schema/files";
import { users } from "@/db/schema/people";
import { bodiesToDrop, erasures } from "@/db/schema/retention";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { fileView } from "@/lib/registers/files/read";

export const erasureView = z.object({
  id: z.string(),
  status: z
    .enum(["running", "waiting", "done"])
    .describe("It waits for bodies that are still needed, and for held requests."),
  reason: z.string(),
  requestedAt: z.date(),
  requestedBy: person,
  erased: z.int().describe("How many notifications have lost their body."),
  waiting: z.int().describe("How many are still to go. One that is unfinished, or has an open exception, waits."),
  filesLeft: z.array(fileView).describe("The uploaded files that name the customer. As evidence, they stay."),
  filesUnsearched: z.int().describe("How many uploaded files are not plain text, and so may name the customer too."),
});

export async function readErasures(
  ctx: Context,
  which: SQL | undefined,
  limit: number,
): Promise<z.infer<typeof erasureView>[]> {
  const rows = await ctx.db
    .select({
      erasure: erasures,
      requestedBy: { id: users.id, email: users.email, name: users.name },
      waiting: ctx.db.$count(bodiesToDrop, eq(bodiesToDrop.erasureId, erasures.id)),
    })
    .from(erasures)
    .innerJoin(users, eq(users.id, erasures.userId))
    .where(which)
    .orderBy(desc(erasures.id))
    .limit(limit);
  const left = rows.flatMap(({ erasure }) => erasure.filesLeft);
  const named = await ctx.db.select().from(files).where(isAnyOf(files.id, left)).orderBy(files.id);
  return rows.map(({ erasure, requestedBy, waiting }) => {
    const { id, reason, requestedAt, erased, sealedEmail, sealedReferences, filesLeft, filesUnsearched } = erasure;
    const isSearching = (sealedEmail ?? sealedReferences) !== null && !erasure.awaitsHeld;
    const status = isSearching ? "running" : waiting > 0 || erasure.awaitsHeld ? "waiting" : "done";
    const theirs = named.filter((file) => filesLeft.includes(file.id));
    return { id, status, reason, requestedAt, requestedBy, erased, waiting, filesLeft: theirs, filesUnsearched };
  });
}
