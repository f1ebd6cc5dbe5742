import { and, desc, eq, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { MODES } from "@/db/columns";
import { exceptions } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { SHADOW_GAP_KINDS, shadowComparisons, shadowGaps } from "@/db/schema/shadow";
import { sources } from "@/db/schema/sources";
import { byId, person } from "@/lib/kernel/api/fields";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import { spellRange } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { personColumns } from "@/lib/registers/exceptions/open-about";
import { replacedBy } from "./lists";

export const comparisonView = z.object({
  id: z.string(),
  mode: z.enum(MODES),
  source: z.string().nullable().describe("Null for every source of the mode."),
  from: z.date(),
  to: z.date(),
  range: z.string().describe("The range in words, in the company's time zone."),
  fileName: z.string().nullable(),
  orders: z.int(),
  status: z.enum(["standing", "replaced", "discarded"]),
  replacedBy: z.string().nullable().describe("A later comparison whose range takes in all of this one's."),
  openGaps: z.object({ paidNotFulfilled: z.int(), fulfilledNotPaid: z.int(), amountDiffers: z.int() }),
  owner: person,
  createdAt: z.date(),
});

const openGaps = (kind: (typeof SHADOW_GAP_KINDS)[number]) =>
  sql<number>`(select count(*)::integer from shadow_gaps gap join exceptions e on e.id = gap.id
    where gap.comparison_id = shadow_comparisons.id and gap.kind = ${kind} and e.status = 'open')`;

async function viewComparisons(
  ctx: Context,
  where: SQL | undefined,
  limit: number,
): Promise<z.infer<typeof comparisonView>[]> {
  const { timeZone } = await readCompany(ctx);
  const rows = await ctx.db
    .select({
      list: shadowComparisons,
      source: sources.slug,
      owner: personColumns,
      replacedBy,
      openGaps: {
        paidNotFulfilled: openGaps("paid_not_fulfilled"),
        fulfilledNotPaid: openGaps("fulfilled_not_paid"),
        amountDiffers: openGaps("amount_differs"),
      },
    })
    .from(shadowComparisons)
    .innerJoin(users, eq(users.id, shadowComparisons.ownerId))
    .leftJoin(sources, eq(sources.id, shadowComparisons.sourceId))
    .where(where)
    .orderBy(desc(shadowComparisons.id))
    .limit(limit);
  return rows.map(({ list, ...joined }) => ({
    ...list,
    ...joined,
    range: spellRange(list, timeZone),
    status: list.discardedAt ? "discarded" : joined.replacedBy ? "replaced" : "standing",
  }));
}

export async function readComparison(ctx: Context, id: string) {
  const [comparison] = await viewComparisons(ctx, eq(shadowComparisons.id, id), 1);
  return found(comparison, "comparison");
}

export async function listComparisons(ctx: Context, { cursor, limit }: { cursor?: string; limit: number }) {
  return toPage(await viewComparisons(ctx, olderThan(shadowComparisons.id, cursor), limit + 1), limit, ({ id }) => id);
}

const side = z.object({ amount: z.string(), currency: z.string() }).nullable();

export const shadowGapView = z.object({
  id: z.string().describe("Also that of its exception, by which it is assigned or closed."),
  kind: z.enum(SHADOW_GAP_KINDS),
  reference: z.string(),
  fulfilled: side,
  paid: side.describe("Less refunds."),
  paymentId: z.string().nullable(),
  cause: z.string(),
  status: z.enum(["open", "closed"]),
  closedBecause: z.string().nullable(),
  owner: person,
});

export const gapQuery = byId.extend({
  kind: shadowGapView.shape.kind.optional(),
  status: shadowGapView.shape.status.optional(),
  ...paging,
});

const sideOf = (amount: bigint | null, currency: string | null) =>
  amount === null || currency === null ? null : { amount: formatAmount(amount, currency), currency };

export async function listGaps(ctx: Context, { id, kind, status, cursor, limit }: z.infer<typeof gapQuery>) {
  await readComparison(ctx, id);
  const { paymentId, cause, closedBecause } = exceptions;
  const rows = await ctx.db
    .select({ gap: shadowGaps, owner: personColumns, status: exceptions.status, paymentId, cause, closedBecause })
    .from(shadowGaps)
    .innerJoin(exceptions, eq(exceptions.id, shadowGaps.id))
    .innerJoin(users, eq(users.id, exceptions.ownerId))
    .where(
      and(
        eq(shadowGaps.comparisonId, id),
        kind && eq(shadowGaps.kind, kind),
        status && eq(exceptions.status, status),
        olderThan(shadowGaps.id, cursor),
      ),
    )
    .orderBy(desc(shadowGaps.id))
    .limit(limit + 1);
  const gaps = rows.map(({ gap, ...joined }) => ({
    ...gap,
    ...joined,
    fulfilled: sideOf(gap.fulfilled, gap.fulfilledCurrency),
    paid: sideOf(gap.paid, gap.paidCurrency),
  }));
  return toPage(gaps, limit, (gap) => gap.id);
}
