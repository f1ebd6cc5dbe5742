import { sql } from "drizzle-orm";
import type { Context } from "@/lib/kernel/context";

const BATCH_ROWS = 2000;

/**
 * Drops the bodies and replies of a batch of messages written before `before`, and says whether more may remain.
 * Their ids and attempts stay, and so does the body of one that may yet be sent.
 */
export async function expireMessages(ctx: Context, before: Date): Promise<boolean> {
  const expired = await ctx.db.execute(sql`
    with old as (
      select endpoint_id, seq from messages
      where body is not null and created_at < ${before} and not exists (
        select from backlog join endpoints on endpoints.id = backlog.endpoint_id
        where backlog.seq = messages.seq and endpoints.removed_at is null)
      order by created_at limit ${BATCH_ROWS}
      for no key update skip locked
    ), replies as (
      update message_attempts attempt set reply = null from old
      where attempt.endpoint_id = old.endpoint_id and attempt.seq = old.seq and attempt.reply <> 'OK'
    )
    update messages set body = null from old
    where messages.endpoint_id = old.endpoint_id and messages.seq = old.seq
    returning 1`);
  return expired.length === BATCH_ROWS;
}
