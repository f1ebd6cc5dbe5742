import { eq } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import { exceptionGroups, exceptions } from "@/db/schema/exceptions";
import type { Context } from "@/lib/kernel/context";
import type { ExceptionKind } from "./kinds";
import type { ExceptionDraft, Healing } from "./raise";

export const EXPLAINED_IN_FULL = "An adjustment explains all of the difference.";

/** Puts what adjustments leave unexplained, by exception, on those exceptions: they reopen, change or close. */
export async function repriceExceptions(
  ctx: Context,
  unexplained: Map<string, Micros>,
  effects: { raised: ExceptionDraft[]; healed: Healing[] },
): Promise<void> {
  if (unexplained.size === 0) return;
  const rows = await ctx.db
    .select({ row: exceptions, fault: exceptionGroups.fault })
    .from(exceptions)
    .innerJoin(exceptionGroups, eq(exceptionGroups.id, exceptions.groupId))
    .where(isAnyOf(exceptions.id, [...unexplained.keys()]));
  // This replaces any draft that raises the whole difference.
  const keys = new Set(rows.map(({ row }) => row.key));
  const causes = new Map(effects.raised.map(({ key, cause }) => [key, cause]));
  effects.raised = effects.raised.filter(({ key }) => !keys.has(key));
  for (const { row, fault } of rows) {
    const { key, currency, sourceId, paymentId, severity } = row;
    const cause = causes.get(key) ?? row.cause;
    const [kind, link, amount] = [row.kind as ExceptionKind, row.link ?? undefined, unexplained.get(row.id)];
    if (!amount) effects.healed.push({ key, because: EXPLAINED_IN_FULL });
    else effects.raised.push({ key, kind, cause, fault, severity, amount, currency, sourceId, paymentId, link });
  }
}
