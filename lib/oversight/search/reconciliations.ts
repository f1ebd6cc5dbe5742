import { desc, eq } from "drizzle-orm";
import { gaps, reconciliations } from "@/db/schema/reconciliation";
import { sources } from "@/db/schema/sources";
import { detailsIn, orderIn } from "@/lib/finance/reconciliation/gap-order";
import { priced } from "./hit";
import { anyOf, closeAs, closenessOf, matchingTerms, startingWith, type Finder, type Query } from "./match";

/** Its record's order and customer, by which support knows that it is the one that they were asked about. */
function whose({ official, cause }: typeof gaps.$inferSelect, { role }: Query) {
  const { reference, customer } = orderIn(detailsIn(official), role);
  return {
    detail: reference ? `${cause} Its reference is ${reference}.` : cause,
    customer: [customer.name, customer.email].filter(Boolean).join(" · ") || undefined,
  };
}

/** For a payment that the provider has and that never came here, its gap is the only record. */
export const findGaps: Finder = async (ctx, query) => {
  const rows = await ctx.db
    .select({ gap: gaps, mode: sources.mode })
    .from(gaps)
    .innerJoin(sources, eq(sources.id, gaps.sourceId))
    .where(anyOf(gaps, query, matchingTerms(query, "gap"), ...startingWith(gaps, gaps.externalId, query)))
    .orderBy(desc(gaps.id));
  return rows.map(({ gap, mode }) => ({
    kind: "gap",
    id: gap.id,
    title: gap.externalId,
    ...whose(gap, query),
    status: gap.open ? "open" : "closed",
    ...priced(gap.amount, gap.currency),
    mode,
    at: gap.at,
    page: `/gaps/${gap.id}`,
    ...closeAs(closenessOf(query, "gap", gap.id, gap.externalId)),
  }));
};

export const findReconciliations: Finder = async (ctx, query) => {
  if (!query.id) return [];
  const { id, status, fileId, createdAt } = reconciliations;
  const rows = await ctx.db
    .select({ id, status, fileId, createdAt, source: sources.name, mode: sources.mode })
    .from(reconciliations)
    .innerJoin(sources, eq(sources.id, reconciliations.sourceId))
    .where(eq(id, query.id));
  return rows.map((row) => ({
    kind: "reconciliation",
    id: row.id,
    title: row.source,
    detail: row.fileId ? "Against a file." : "Against the provider's API.",
    status: row.status,
    ...priced(),
    mode: row.mode,
    at: row.createdAt,
    page: `/reconciliations/${row.id}`,
    exact: true,
  }));
};
