import { and, desc, eq, isNotNull, sql } from "drizzle-orm";
import { z } from "zod";
import { calls, heldRequests } from "@/db/schema/calls";
import type { Source } from "@/db/schema/sources";
import { olderThan, toPage } from "@/lib/kernel/api/paging";
import type { Context, Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { CALL_PROVIDERS } from "@/lib/intake/inbox/answers";

export const waitingCallView = z.object({
  id: z.string(),
  subject: z.string().nullable().describe("What held requests ask to be fetched. Nothing vouches for it."),
  requests: z.int().describe("How many requests are held for it."),
  notificationId: z.string().nullable().describe("The verified notification that waits for it, if no request is held."),
  askedAt: z.date(),
  tries: z.int(),
  lastSetback: z.string().nullable(),
  nextAttemptAt: z.date().nullable(),
});

const waitingIn = (source: Pick<Source, "id">) => and(eq(calls.sourceId, source.id), isNotNull(calls.dueAt));

export async function listWaitingCalls(ctx: Context, source: Source, page: { cursor?: string; limit: number }) {
  const { id, subject, notificationId, askedAt, tries } = calls;
  const rows = await ctx.db
    .select({
      id,
      subject,
      requests: sql<number>`(select coalesce(sum(times), 0)::float8 from ${heldRequests} where call_id = calls.id)`,
      notificationId,
      askedAt,
      tries,
      lastSetback: sql<string | null>`${calls.setbacks} -> -1 ->> 'note'`,
      nextAttemptAt: calls.dueAt,
    })
    .from(calls)
    .where(and(waitingIn(source), olderThan(id, page.cursor)))
    .orderBy(desc(id))
    .limit(page.limit + 1);
  return toPage(rows, page.limit, (row) => row.id);
}

/** Ends the back-off of a source's calls, as after its credentials were mended. Gives how many wait. */
export async function hurryCalls(tx: Transaction, source: Pick<Source, "id">): Promise<number> {
  const hurried = await tx.db
    .update(calls)
    .set({ dueAt: sql`least(${calls.dueAt}, ${tx.now()})` })
    .where(waitingIn(source))
    .returning({ id: calls.id });
  wake(tx, CALL_PROVIDERS);
  return hurried.length;
}
