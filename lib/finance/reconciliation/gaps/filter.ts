import { and, eq, gte, isNotNull, lt, not, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { GAP_KINDS, gaps, reconciliations } from "@/db/schema/reconciliation";
import { day, id, sourceSlug } from "@/lib/kernel/api/fields";
import { addDays, startOfDay } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { findSource } from "@/lib/registers/sources/find";

const MAX_IDS = 10_000;

export const gapFilter = z.object({
  reconciliationId: id.optional(),
  source: sourceSlug.optional(),
  kind: z.enum(GAP_KINDS).optional(),
  status: z.enum(["open", "closed"]).optional(),
  day: day.optional().describe("In the company's time zone."),
  q: z.string().trim().max(255).optional().describe("The start of the provider's id for the payment."),
});

export const gapSelection = gapFilter.extend({
  ids: z.array(id).min(1).max(MAX_IDS).optional(),
  except: z.array(id).max(MAX_IDS).optional().describe("Leaves these out."),
});
export type GapSelection = z.infer<typeof gapSelection>;

const isSigned = async (ctx: Context, id: string) =>
  (await ctx.db.$count(reconciliations, and(eq(reconciliations.id, id), isNotNull(reconciliations.signedAt)))) > 0;

export async function matchingGaps(ctx: Context, selection: GapSelection): Promise<SQL | undefined> {
  const { ids, except, reconciliationId, source, kind, status, day, q } = selection;
  const timeZone = day ? (await readCompany(ctx)).timeZone : "";
  // A gap that has opened again is the business of the reconciliation that restated it.
  const isOpen = reconciliationId && (await isSigned(ctx, reconciliationId)) ? sql`false` : sql`${gaps.open}`;
  return and(
    ids && isAnyOf(gaps.id, ids),
    except && not(isAnyOf(gaps.id, except)),
    reconciliationId
      ? sql`${gaps.id} in (select gap_id from reconciliation_gaps where reconciliation_id = ${reconciliationId})`
      : undefined,
    source ? eq(gaps.sourceId, (await findSource(ctx, source)).id) : undefined,
    kind && eq(gaps.kind, kind),
    status && (status === "open" ? isOpen : sql`not ${isOpen}`),
    day ? and(gte(gaps.at, startOfDay(day, timeZone)), lt(gaps.at, startOfDay(addDays(day, 1), timeZone))) : undefined,
    q ? and(gte(gaps.externalId, q), lt(gaps.externalId, `${q}\u{10ffff}`)) : undefined,
  );
}
