import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { transaction, type Context } from "@/lib/kernel/context";
import { dropMoments } from "./moments";

const BATCH_ROWS = 2000;

const IS_FINISHED = sql`not exists (
  select from backlog join endpoints on endpoints.id = backlog.endpoint_id
  where backlog.seq = messages.seq and endpoints.removed_at is null)`;

/**
 * Drops the bodies and replies of a batch of messages written before `before`, and says whether more may remain.
 * Their ids and attempts stay, and so does the body of one that may yet be sent.
 */
export function expireMessages(ctx: Context, before: Date): Promise<boolean> {
  return transaction(ctx, async (tx) => {
    const locked = await tx.db.execute<{ id: string }>(sql`
      select id from messages where body is not null and created_at < ${before} and ${IS_FINISHED}
      order by created_at limit ${BATCH_ROWS} for no key update skip locked`);
    const ids = locked.map(({ id }) => id);
    // Asked again, since the statement above cannot see a replay that was committed while it ran.
    await tx.db.execute(sql`
      with old as (
        update messages set body = null where id = any(${arrayOf(ids, "text")}) and ${IS_FINISHED}
        returning endpoint_id, seq
      )
      update message_attempts attempt set reply = null from old
      where attempt.endpoint_id = old.endpoint_id and attempt.seq = old.seq and attempt.reply <> 'OK'`);
    return Math.max(locked.length, await dropMoments(tx, before, BATCH_ROWS)) === BATCH_ROWS;
  });
}
