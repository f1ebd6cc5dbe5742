import { and, desc, eq, gt, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { z } from "zod";
import { notifications } from "@/db/schema/inbox";
import { users } from "@/db/schema/people";
import { BULK_REPLAY_STATUSES, bulkReplayItems as items, bulkReplays, REPLAY_RESULTS } from "@/db/schema/replays";
import { byId, id, person } from "@/lib/kernel/api/fields";
import { olderThan, paging, readCursor, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";

const result = z.enum(REPLAY_RESULTS);

export const bulkReplayView = z.object({
  id: z.string(),
  status: z.enum(BULK_REPLAY_STATUSES),
  scope: z.string(),
  reason: z.string(),
  startedBy: person,
  owner: person.describe("Gets the exceptions of those that fail."),
  total: z.int(),
  counts: z
    .partialRecord(result, z.int())
    .describe("`pending` have not had their turn; after a cancellation they never will."),
  startedAt: z.date(),
  finishedAt: z.date().nullable(),
});

async function selectBulkReplays(
  ctx: Context,
  where: SQL | undefined,
  limit: number,
): Promise<z.infer<typeof bulkReplayView>[]> {
  const owners = alias(users, "owners");
  const rows = await ctx.db
    .select({ replay: bulkReplays, startedBy: users, owner: owners })
    .from(bulkReplays)
    .innerJoin(users, eq(users.id, bulkReplays.userId))
    .innerJoin(owners, eq(owners.id, bulkReplays.ownerId))
    .where(where)
    .orderBy(desc(bulkReplays.id))
    .limit(limit);
  return rows.map(({ replay, ...people }) => ({ ...replay, ...people }));
}

export const listBulkReplays = async (ctx: Context, { cursor, limit }: { cursor?: string; limit: number }) =>
  toPage(await selectBulkReplays(ctx, olderThan(bulkReplays.id, cursor), limit + 1), limit, (row) => row.id);

export const readBulkReplay = async (ctx: Context, id: string) =>
  found((await selectBulkReplays(ctx, eq(bulkReplays.id, id), 1))[0], "bulk replay");

export const resultQuery = byId.extend({ result: result.optional(), ...paging });
export const resultView = z.object({
  id: z.string().describe("The notification's."),
  externalId: z.string(),
  type: z.string(),
  receivedAt: z.date(),
  result,
  note: z.string().nullable(),
});

export async function listResults(ctx: Context, query: z.infer<typeof resultQuery>) {
  await readBulkReplay(ctx, query.id);
  const { externalId, type, receivedAt } = notifications;
  const rows = await ctx.db
    .select({ id: items.notificationId, externalId, type, receivedAt, result: items.result, note: items.note })
    .from(items)
    .innerJoin(notifications, eq(notifications.id, items.notificationId))
    .where(
      and(
        eq(items.bulkReplayId, query.id),
        query.result && eq(items.result, query.result),
        query.cursor ? gt(items.notificationId, readCursor(query.cursor, id)) : undefined,
      ),
    )
    .orderBy(items.notificationId)
    .limit(query.limit + 1);
  return toPage(rows, query.limit, (row) => row.id);
}
