import { and, desc, sql } from "drizzle-orm";
import { z } from "zod";
import { exceptions } from "@/db/schema/exceptions";
import { id, instant } from "@/lib/api/fields";
import { olderThan, readCursor, toPage, type Page } from "@/lib/api/paging";
import type { Actor } from "@/lib/auth/access";
import type { Context } from "@/lib/context";
import { matching, type ExceptionFilter } from "./filter";
import { selectExceptions, showException, type ExceptionView } from "./view";

const timeAndId = z.tuple([z.coerce.date().pipe(instant), id]);

function position(cursor: string) {
  const [at, after] = readCursor(cursor.split("_"), timeAndId);
  return sql`(${at}::timestamptz, ${after}::uuid)`;
}

/** Open ones run by due time, closed ones from the last closed, and both together from the newest. */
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

export async function listExceptions(
  ctx: Context,
  actor: Actor,
  { cursor, limit, ...filter }: ExceptionFilter & { cursor?: string; limit: number },
): Promise<Page<ExceptionView>> {
  const { by, after, cursorOf } = ordering(filter, cursor);
  const rows = await selectExceptions(ctx)
    .where(and(matching(ctx, actor, filter), after))
    .orderBy(...by)
    .limit(limit + 1);
  const now = ctx.now();
  return toPage(
    rows.map((row) => showException(row, now)),
    limit,
    cursorOf,
  );
}
