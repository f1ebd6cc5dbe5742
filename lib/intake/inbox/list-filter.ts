import { and, eq, gte, lt, or, type SQL } from "drizzle-orm";
import { z } from "zod";
import { ofSources } from "@/db/newest-ids";
import { NOTIFICATION_STATES, notifications } from "@/db/schema/inbox";
import { payments } from "@/db/schema/payments";
import type { Role } from "@/db/schema/people";
import { waysToPayments } from "@/lib/books/payments/list";
import type { Actor } from "@/lib/kernel/access";
import { id, instant, mode, sourceSlug } from "@/lib/kernel/api/fields";
import { namingMatch } from "@/lib/kernel/api/matching";
import { hasId, searchText, startsWith } from "@/lib/kernel/api/searching";
import type { Context } from "@/lib/kernel/context";
import { idFloor } from "@/lib/kernel/ids";
import { findSource } from "@/lib/registers/sources/find";

export const notificationFilter = z.object({
  source: sourceSlug.optional(),
  mode: mode.optional(),
  state: z.enum(NOTIFICATION_STATES).optional(),
  type: z.string().max(255).optional(),
  payment: id.optional(),
  from: instant.optional().describe("Received at or after this."),
  to: instant.optional().describe("Received before this."),
  q: searchText
    .optional()
    .describe("The start of its id or of its payment's id or reference, or a whole email or amount."),
});

export type NotificationFilter = z.infer<typeof notificationFilter>;

async function matchingText(ctx: Context, role: Role, q: string): Promise<SQL | undefined> {
  return or(
    startsWith(notifications.externalId, q),
    hasId(notifications.id, q),
    await namingMatch(ctx, notifications.paymentId, payments, await waysToPayments(ctx, role, q)),
  );
}

/** The condition for the notifications that a filter matches. */
export async function matchingNotifications(
  ctx: Context,
  { role }: Actor,
  filter: NotificationFilter,
): Promise<SQL | undefined> {
  const { source, mode, state, type, payment, from, to, q } = filter;
  return and(
    source === undefined ? undefined : eq(notifications.sourceId, (await findSource(ctx, source)).id),
    mode && (await ofSources(ctx.db, notifications.sourceId, { mode })),
    state && eq(notifications.state, state),
    type === undefined ? undefined : eq(notifications.type, type),
    payment === undefined ? undefined : eq(notifications.paymentId, payment),
    from && gte(notifications.id, idFloor(from)),
    to && lt(notifications.id, idFloor(to)),
    q ? await matchingText(ctx, role, q) : undefined,
  );
}
