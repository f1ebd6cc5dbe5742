import { and, desc, eq, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { amongNewest, ofSources } from "@/db/newest-ids";
import { NOTIFICATION_STATES, notifications, ORIGINS, receipts } from "@/db/schema/inbox";
import { payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { paymentView, showPayment } from "@/lib/books/payments/view";
import type { Actor } from "@/lib/kernel/access";
import { mode } from "@/lib/kernel/api/fields";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { findSource } from "@/lib/registers/sources/find";
import { matchingNotifications, notificationFilter } from "./list-filter";
import { saidBy } from "./said";

export const notificationQuery = notificationFilter.extend(paging);

export const notificationView = z.object({
  id: z.string(),
  source: z.string(),
  mode,
  externalId: z.string().describe("The provider's id for it."),
  type: z.string(),
  origin: z.enum(ORIGINS),
  state: z.enum(NOTIFICATION_STATES),
  receipts: z.int().describe("How many times it arrived."),
  attempts: z.int(),
  sentAt: z.date().nullable(),
  receivedAt: z.date(),
  nextAttemptAt: z.date().nullable(),
  payment: paymentView.pick({ id: true, externalId: true, reference: true, amount: true, currency: true }).nullable(),
  said: z.string().nullable().describe("What it said, in plain words. Null if it has not been read, or means nothing."),
});

export async function selectNotifications(ctx: Context, where: SQL | undefined, limit: number) {
  // The page is cut first, so that the joins and the count run only for its rows.
  const page = ctx.db
    .select({ id: notifications.id })
    .from(notifications)
    .where(where)
    .orderBy(desc(notifications.id))
    .limit(limit);
  const rows = await ctx.db
    .select({
      notification: notifications,
      payment: payments,
      source: { slug: sources.slug, mode: sources.mode, supportOwnerId: sources.supportOwnerId },
      receipts: ctx.db.$count(receipts, eq(receipts.notificationId, notifications.id)),
    })
    .from(notifications)
    .innerJoin(sources, eq(sources.id, notifications.sourceId))
    .leftJoin(payments, eq(payments.id, notifications.paymentId))
    .where(sql`${notifications.id} = any(array${page})`)
    .orderBy(desc(notifications.id));
  return rows.map(({ notification, payment, source, receipts }) => ({
    ...notification,
    source: source.slug,
    mode: source.mode,
    said: saidBy(notification.facts, payment?.currency ?? null),
    receipts,
    nextAttemptAt: notification.dueAt,
    ownerId: notification.ownerId ?? source.supportOwnerId,
    payment: payment?.status ? showPayment(payment, source, "viewer") : null,
  }));
}

export async function listNotifications(
  ctx: Context,
  actor: Actor,
  { cursor, limit, ...filter }: z.infer<typeof notificationQuery>,
) {
  const { source, mode, state, type, from, to } = filter;
  const older = olderThan(notifications.id, cursor);

  async function condition() {
    if (filter.q || filter.payment || !(source ?? mode ?? state ?? type)) {
      const anySource = !source && (state ?? type) ? await ofSources(ctx.db, notifications.sourceId) : undefined;
      return and(older, anySource, await matchingNotifications(ctx, actor, filter));
    }
    const newest = amongNewest(notifications, {
      sourceId: source === undefined ? undefined : (await findSource(ctx, source)).id,
      mode,
      column: notifications.state,
      values: state ? [state] : NOTIFICATION_STATES,
      where: and(older, await matchingNotifications(ctx, actor, { to, type })),
      limit: limit + 1,
    });
    return and(newest, await matchingNotifications(ctx, actor, { from }));
  }

  return toPage(await selectNotifications(ctx, await condition(), limit + 1), limit, (row) => row.id);
}

const MAX_TYPES_PER_SOURCE = 300;

/** The types that have arrived, found by hopping through their index from one to the next. */
export async function listNotificationTypes(ctx: Context, source: string | undefined) {
  const rows = await ctx.db.execute<{ type: string }>(sql`
    with recursive seen (source_id, type, hops) as (
      select id, ''::text collate "C", 0 from sources where ${source === undefined ? sql`true` : sql`slug = ${source}`}
      union all
      select seen.source_id, next.type, hops + 1 from seen, lateral (
        select type from notifications where source_id = seen.source_id and type > seen.type order by type limit 1
      ) next
      where hops < ${MAX_TYPES_PER_SOURCE}
    )
    select distinct type from seen where hops > 0 order by type`);
  return rows.map(({ type }) => ({ type }));
}
