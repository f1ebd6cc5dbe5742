import { and, eq, isNull, lt, notExists } from "drizzle-orm";
import { providerFigures } from "@/db/schema/months";
import { sources } from "@/db/schema/sources";
import { rateDuties } from "@/lib/finance/general-ledger/get-rates";
import { readSettings } from "@/lib/finance/reconciliation/settings";
import { dayOf } from "@/lib/kernel/calendar/days";
import { addMonths, monthOf, periodOf } from "@/lib/kernel/calendar/months";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, later } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { ApiFailure } from "@/lib/providers/contract/records";
import { canPullFigures, pullFigures } from "./provider-figures";

/** A pull reads every transaction since the month's end, so after this long it waits to be asked for. */
const GIVE_UP_AFTER_MS = 7 * DAY_MS;

/** Pulls the balance of each source that is pulled daily and has no figure for the month that has just ended. */
async function pullMonthEndFigures(ctx: Context, signal: AbortSignal): Promise<boolean> {
  const { timeZone, closedUntil } = await readCompany(ctx);
  const { month, lastDay, to } = periodOf(addMonths(monthOf(dayOf(ctx.now(), timeZone)), -1), timeZone);
  if (later(to, GIVE_UP_AFTER_MS) < ctx.now() || (closedUntil && closedUntil >= to)) return false;
  const figures = ctx.db
    .select()
    .from(providerFigures)
    .where(and(eq(providerFigures.sourceId, sources.id), eq(providerFigures.day, lastDay)));
  const lacking = await ctx.db
    .select()
    .from(sources)
    .where(and(lt(sources.createdAt, to), isNull(sources.archivedAt), notExists(figures)));
  for (const source of lacking.filter(canPullFigures)) {
    if (signal.aborted || !(await readSettings(ctx, source.id)).daily) continue;
    await pullFigures(ctx, source, month, signal).catch((error: unknown) => {
      if (!(error instanceof ApiFailure)) throw error;
      ctx.log.warn({ source: source.slug, cause: error.message }, "the provider's balance could not be pulled");
    });
  }
  return false;
}

export const monthDuties: Duty[] = [
  { name: "pull month-end balances", everyMs: HOUR_MS, run: pullMonthEndFigures },
  ...rateDuties,
];
