// A notification whose records another transaction has locked steps aside, and keeps its place in the queue.
import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { ownIds } from "@/lib/books/payments/dossiers";
import { findLockedNames, type Name } from "@/lib/books/payments/load";
import type { Context } from "@/lib/kernel/context";
import { loadSources, type SourcesById } from "@/lib/registers/sources/find";
import type { Claimed } from "./claim";
import { translate } from "./translate";

function namesIn(notification: Claimed, sources: SourcesById): Name[] {
  const { sourceId } = notification;
  const translated = translate(notification, sources(sourceId));
  const news = "reading" in translated ? translated.reading.payment : undefined;
  return news ? [...ownIds(news), ...(news.links ?? [])].map((id) => ({ sourceId, id })) : [];
}

/** Knows of locked payments only. The batch must have got as far as a lock, which shows that it translates. */
export async function findLocked(ctx: Context, batch: Claimed[]): Promise<(notification: Claimed) => boolean> {
  const sources = await loadSources(ctx, batch);
  const names = new Map(batch.map((notification) => [notification, namesIn(notification, sources)]));
  const isLocked = await findLockedNames(ctx, [...names.values()].flat());
  return (notification) => names.get(notification)?.some(isLocked) ?? false;
}

/**
 * Takes back the try that was counted, since nothing is wrong with the notification. It is left alone for a quarter of
 * the time that it has been due, within bounds. It stays due, so a lock that never ends shows as a stalled inbox.
 */
export async function setAside(ctx: Context, batch: Claimed[], leaseId: string): Promise<void> {
  const ids = batch.map(({ id }) => id);
  const now = sql`${ctx.now()}::timestamptz`;
  await ctx.db.execute(sql`
    update notifications set tries = tries - 1, attempts = attempts - 1, lease_id = null,
      lease_until = ${now} + least(greatest((${now} - due_at) / 4, interval '500 ms'), interval '10 s')
    where id = any(array(
      select id from notifications where id = any(${arrayOf(ids, "uuid")}) and lease_id = ${leaseId}
      for no key update skip locked))`);
  ctx.log.warn({ count: ids.length, notificationId: ids[0] }, "notifications were set aside: their records are locked");
}
