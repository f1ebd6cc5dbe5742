import { desc, eq, type SQL } from "drizzle-orm";
import { z } from "zod";
import { users } from "@/db/schema/people";
import { bodiesToDrop, erasures } from "@/db/schema/retention";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";

export const erasureView = z.object({
  id: z.string(),
  status: z.enum(["running", "waiting", "done"]),
  reason: z.string(),
  requestedAt: z.date(),
  requestedBy: person,
  erased: z.int().describe("How many notifications have lost their body."),
  waiting: z.int().describe("How many are still to go. One that is unfinished, or has an open exception, waits."),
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
  return rows.map(({ erasure: { id, reason, requestedAt, erased, sealedEmail }, requestedBy, waiting }) => {
    const status = sealedEmail ? "running" : waiting > 0 ? "waiting" : "done";
    return { id, status, reason, requestedAt, requestedBy, erased, waiting };
  });
}
