import { and, desc, eq, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { exceptionGroups, exceptions } from "@/db/schema/exceptions";
import { sources } from "@/db/schema/sources";
import type { Actor } from "@/lib/kernel/access";
import { id, instant } from "@/lib/kernel/api/fields";
import { olderThan, readCursor, toPage, type Page } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { matching, type ExceptionFilter } from "./filter";
import { selectExceptions, showException, type ExceptionView } from "./view";

const timeAndId = z.tuple([z.coerce.date().pipe(instant), id]);

function position(cursor: string) {
  const [at, after] = readCursor(cursor.split("_"), timeAndId);
  return sql`(${at}::timestamptz, ${after}::uuid)`;
}

/** Open exceptions run by due time, closed ones from the last closed, and both together from the newest. */
function ordering({ view, status }: ExceptionFilter, cursor: string | undefined) {
  const { dueAt, closedAt } = exceptions;
  if (view || status === "open")
    return {
      by: [dueAt, exceptions.id],
      after: cursor ? sql`(${dueAt}, ${exceptions.id}) > ${position(cursor)}` : undefined,
      cursorOf: (row: ExceptionView) => `${row.dueAt.toISOString()}_${row.id}`,
    };
  if (status === "closed")
    return {
      by: [desc(closedAt), desc(exceptions.id)],
      after: cursor ? sql`(${closedAt}, ${exceptions.id}) < ${position(cursor)}` : undefined,
      cursorOf: (row: ExceptionView) => `${row.closedAt?.toISOString()}_${row.id}`,
    };
  return {
    by: [desc(exceptions.id)],
    after: olderThan(exceptions.id, cursor),
    cursorOf: (row: ExceptionView) => row.id,
  };
}

/**
 * A kind, a source or a mode as the ids of its groups. Given those, the planner knows a rare one from a common one, and
 * does not walk a million exceptions of another to fill a page.
 */
async function inGroupsOf(ctx: Context, { kind, source, mode }: ExceptionFilter): Promise<SQL | undefined> {
  if ((kind ?? source ?? mode) === undefined) return undefined;
  const groups = await ctx.db
    .select({ id: exceptionGroups.id })
    .from(exceptionGroups)
    .leftJoin(sources, eq(sources.id, exceptionGroups.sourceId))
    .where(
      and(
        kind && eq(exceptionGroups.kind, kind),
        source === undefined ? undefined : eq(sources.slug, source),
        mode && sql`coalesce(${sources.mode}, ${exceptionGroups.mode}, 'live') = ${mode}`,
      ),
    );
  return isAnyOf(
    exceptions.groupId,
    groups.map(({ id }) => id),
  );
}

export async function listExceptions(
  ctx: Context,
  actor: Actor,
  { cursor, limit, ...filter }: ExceptionFilter & { cursor?: string; limit: number },
): Promise<Page<ExceptionView>> {
  const { by, after, cursorOf } = ordering(filter, cursor);
  const others = matching(ctx, actor, { ...filter, kind: undefined, source: undefined });
  const rows = await selectExceptions(ctx)
    .where(and(await inGroupsOf(ctx, filter), others, after))
    .orderBy(...by)
    .limit(limit + 1);
  const now = ctx.now();
  return toPage(
    rows.map((row) => showException(row, now)),
    limit,
    cursorOf,
  );
}
