import { and, eq, gt, gte, isNull, lt, lte, or, sql, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { sources } from "@/db/schema/sources";
import type { Actor } from "@/lib/kernel/access";
import { id, instant, mode, sourceSlug } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { isOpen } from "./change";
import { KIND_NAMES } from "./kinds";

export const OPEN_VIEWS = ["mine", "urgent", "overdue", "open", "snoozed"] as const;
export type OpenView = (typeof OPEN_VIEWS)[number];

/** What both exceptions and their groups can be filtered by. */
export const groupFilter = z.object({
  view: z
    .enum(OPEN_VIEWS)
    .optional()
    .describe("Open ones only. A snoozed one is in `snoozed`, in `overdue` if it is, and in no other view."),
  group: id.optional(),
  source: sourceSlug.optional(),
  kind: z.enum(KIND_NAMES).optional(),
  owner: id.optional(),
});

export const exceptionFilter = groupFilter.extend({
  status: z.enum(["open", "closed"]).optional(),
  mode: mode.optional().describe("One that is about no test record is live."),
  notification: id.optional(),
  payment: id.optional(),
  invoice: id.optional(),
  wallet: id.optional(),
  link: z.string().max(500).optional(),
  from: instant.optional().describe("Closed at or after this."),
  to: instant.optional().describe("Closed before this."),
});
export type ExceptionFilter = z.infer<typeof exceptionFilter>;

function inView(view: OpenView, actor: Actor, now: Date): SQL | undefined {
  const awake = or(isNull(exceptions.snoozedUntil), lte(exceptions.snoozedUntil, now));
  const conditions = {
    mine: and(awake, eq(exceptions.ownerId, actor.userId)),
    urgent: and(awake, eq(exceptions.severity, "urgent")),
    overdue: lte(exceptions.dueAt, now),
    open: awake,
    snoozed: gt(exceptions.snoozedUntil, now),
  };
  return and(isOpen, conditions[view]);
}

export function matching(ctx: Context, actor: Actor, filter: ExceptionFilter): SQL | undefined {
  const is = (column: PgColumn, value: string | undefined) => (value === undefined ? undefined : eq(column, value));
  const source = sql`(select id from ${sources} where slug = ${filter.source})`;
  return and(
    filter.view && inView(filter.view, actor, ctx.now()),
    filter.source === undefined ? undefined : eq(exceptions.sourceId, source),
    is(exceptions.kind, filter.kind),
    is(exceptions.status, filter.status),
    is(exceptions.groupId, filter.group),
    is(exceptions.ownerId, filter.owner),
    is(exceptions.notificationId, filter.notification),
    is(exceptions.paymentId, filter.payment),
    is(exceptions.invoiceId, filter.invoice),
    is(exceptions.walletId, filter.wallet),
    is(exceptions.link, filter.link),
    filter.from && gte(exceptions.closedAt, filter.from),
    filter.to && lt(exceptions.closedAt, filter.to),
  );
}

/** Open exceptions for one action: those named, or those of the groups named that the filters match. */
export const exceptionSelection = groupFilter.omit({ group: true }).extend({
  ids: z.array(id).max(100_000).optional(),
  groups: z.array(id).max(10_000).optional(),
  asOf: instant.optional().describe("Leaves out what was raised later, which the person has not seen."),
});
export type ExceptionSelection = z.infer<typeof exceptionSelection>;

export function selected(
  ctx: Context,
  actor: Actor,
  { ids, groups, asOf, ...filter }: ExceptionSelection,
): SQL | undefined {
  if (!ids && !groups) throw new Refusal(400, "ids: is required, unless groups is given");
  return and(
    isOpen,
    ids && isAnyOf(exceptions.id, ids),
    groups && isAnyOf(exceptions.groupId, groups),
    asOf && lte(exceptions.raisedAt, asOf),
    matching(ctx, actor, filter),
  );
}
