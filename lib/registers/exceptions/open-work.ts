import { eq, sql, type SQL } from "drizzle-orm";
import type { Mode } from "@/db/columns";
import type { Micros } from "@/db/micros";
import { exceptionGroups, exceptionTotals as totals, type Severity } from "@/db/schema/exceptions";
import { sources } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import type { ExceptionKind } from "./kinds";

/** A group's mode, for a query that joins a group and its source. */
export const groupMode = sql<Mode | null>`coalesce(${sources.mode}, ${exceptionGroups.mode})`;

/** Open exceptions that are alike in group, owner, severity and currency, and in being overdue or snoozed. */
export interface OpenWork {
  groupId: string;
  kind: ExceptionKind;
  fault: string;
  sourceId: number | null;
  source: string | null;
  mode: Mode | null;
  ownerId: string;
  severity: Severity;
  overdue: boolean;
  snoozed: boolean;
  currency: string | null;
  count: number;
  amount: Micros;
  firstAt: Date;
  lastAt: Date;
  /** The earliest due time among them. */
  dueAt: Date;
}

/** All that is open, from the totals, so that it costs the same however many exceptions a group has. */
export async function openWork(ctx: Context, where?: SQL): Promise<OpenWork[]> {
  const now = ctx.now();
  const cells = ctx.db
    .select({
      groupId: totals.groupId,
      ownerId: totals.ownerId,
      severity: totals.severity,
      currency: totals.currency,
      dueAt: totals.dueAt,
      overdue: sql<boolean>`${totals.dueAt} <= ${now}`.as("overdue"),
      snoozed: sql<boolean>`coalesce(${totals.snoozedUntil} > ${now}, false)`.as("snoozed"),
      count: sql`sum(${totals.count})`.as("count"),
      amount: sql`sum(${totals.amount})`.as("amount"),
      firstAt: sql`min(${totals.firstAt})`.as("first_at"),
      lastAt: sql`max(${totals.lastAt})`.as("last_at"),
    })
    .from(totals)
    .where(where)
    .groupBy(
      totals.groupId,
      totals.ownerId,
      totals.severity,
      totals.currency,
      totals.dueAt,
      totals.snoozedUntil,
      totals.bucket,
    )
    .having(sql`sum(${totals.count}) > 0`)
    .as("cells");
  const alike = {
    ownerId: cells.ownerId,
    severity: cells.severity,
    currency: cells.currency,
    overdue: cells.overdue,
    snoozed: cells.snoozed,
  };
  return ctx.db
    .select({
      ...alike,
      groupId: exceptionGroups.id,
      kind: sql<ExceptionKind>`${exceptionGroups.kind}`,
      fault: exceptionGroups.fault,
      sourceId: exceptionGroups.sourceId,
      source: sources.slug,
      mode: groupMode,
      count: sql`sum(${cells.count})`.mapWith(Number),
      amount: sql`sum(${cells.amount})`.mapWith(totals.amount),
      firstAt: sql`min(${cells.firstAt})`.mapWith(totals.firstAt),
      lastAt: sql`max(${cells.lastAt})`.mapWith(totals.lastAt),
      dueAt: sql`min(${cells.dueAt})`.mapWith(totals.dueAt),
    })
    .from(cells)
    .innerJoin(exceptionGroups, eq(exceptionGroups.id, cells.groupId))
    .leftJoin(sources, eq(sources.id, exceptionGroups.sourceId))
    .groupBy(exceptionGroups.id, sources.id, ...Object.values(alike));
}
