import { and, desc, eq, isNotNull, isNull, or, sql, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { amongNewest } from "@/db/newest-ids";
import { PAYMENT_STATUSES, paymentAliases, payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { id, sourceSlug } from "@/lib/api/fields";
import { olderThan, paging, toPage } from "@/lib/api/paging";
import type { Context } from "@/lib/context";
import { parseAmount } from "@/lib/money/amount";
import { findSource } from "@/lib/sources/find";
import { partAlias } from "./aliases";
import { showPayment } from "./view";

export const searchText = z.string().trim().max(255);

export const paymentQuery = z.object({
  source: sourceSlug.optional(),
  status: z.enum(PAYMENT_STATUSES).optional(),
  q: searchText.optional().describe("The start of an id or a reference, or a whole email address or amount."),
  ...paging,
});

export const startsWith = (column: PgColumn, text: string): SQL =>
  sql`${column} like ${`${text.replace(/[\\%_]/g, "\\$&")}%`}`;

export const hasId = (column: PgColumn, text: string): SQL | undefined =>
  id.safeParse(text).success ? eq(column, text) : undefined;

/** Each alternative has an index of its own. */
export async function paymentsMatching(ctx: Context, q: string): Promise<SQL | undefined> {
  const aliased = await ctx.db
    .select()
    .from(paymentAliases)
    .where(isAnyOf(paymentAliases.alias, [q, partAlias(q)]));
  const amount = parseAmount(q);
  return or(
    startsWith(payments.externalId, q),
    startsWith(payments.reference, q),
    hasId(payments.id, q),
    isAnyOf(payments.email, [q, q.toLowerCase()]),
    amount === undefined ? undefined : eq(payments.amount, amount),
    isAnyOf(
      payments.id,
      aliased.map((alias) => alias.paymentId),
    ),
  );
}

export async function listPayments(ctx: Context, { source, status, q, cursor, limit }: z.infer<typeof paymentQuery>) {
  const sourceId = source === undefined ? undefined : (await findSource(ctx, source)).id;
  const shown = and(isNotNull(payments.status), isNull(payments.mergedInto), olderThan(payments.id, cursor));
  const values = status ? [status] : PAYMENT_STATUSES;
  const where = q
    ? and(
        shown,
        await paymentsMatching(ctx, q),
        status && eq(payments.status, status),
        sourceId === undefined ? undefined : eq(payments.sourceId, sourceId),
      )
    : amongNewest(payments, { sourceId, column: payments.status, values, where: shown, limit: limit + 1 });
  const rows = await ctx.db
    .select({ payment: payments, source: { slug: sources.slug, mode: sources.mode } })
    .from(payments)
    .innerJoin(sources, eq(sources.id, payments.sourceId))
    .where(where)
    .orderBy(desc(payments.id))
    .limit(limit + 1);
  return toPage(
    rows.map((row) => showPayment(row.payment, row.source)),
    limit,
    (row) => row.id,
  );
}
