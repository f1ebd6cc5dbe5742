// The latest notifications of a source are read again in the commit that changes its mapping, and the rest after it.
import { and, desc, eq, gt, lte, sql, type SQL } from "drizzle-orm";
import { NOTIFICATION_STATES, notifications } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";

export const WINDOW = { rows: 5000, bytes: 16 * 1024 * 1024 };

export const hasBody = sql<boolean>`exists (
  select from receipts where notification_id = notifications.id and id = notifications.id and body is not null
  union all select from corrections where id = notifications.correction_id and body is not null)`;

export const sentTo = (source: Source) =>
  and(eq(notifications.sourceId, source.id), eq(notifications.origin, "webhook"));

export interface Window {
  within: SQL | undefined;
  /** Absent if the window holds them all. */
  older?: SQL;
}

export async function windowOf(ctx: Context, source: Source): Promise<Window> {
  const { id, state, bodyBytes } = notifications;
  const rows = [];
  // One state at a time, so that each is a short walk down an index.
  for (const one of NOTIFICATION_STATES)
    rows.push(
      ...(await ctx.db
        .select({ id, bodyBytes })
        .from(notifications)
        .where(and(sentTo(source), eq(state, one)))
        .orderBy(desc(id))
        .limit(WINDOW.rows + 1)),
    );
  let bytes = 0;
  for (const [index, row] of rows.sort((a, b) => (a.id < b.id ? 1 : -1)).entries()) {
    bytes += row.bodyBytes;
    if (index === WINDOW.rows || bytes > WINDOW.bytes)
      return { within: and(sentTo(source), gt(id, row.id)), older: and(sentTo(source), lte(id, row.id)) };
  }
  return { within: sentTo(source) };
}
