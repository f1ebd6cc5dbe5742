import { and, desc, eq, isNotNull, isNull, or, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { amongNewest, ofSources } from "@/db/newest-ids";
import type { Role } from "@/db/schema/people";
import { PAYMENT_STATUSES, paymentAliases, payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { may, type Actor } from "@/lib/kernel/access";
import { currency, instant, mode, sourceSlug } from "@/lib/kernel/api/fields";
import { byIds, byStart, byValue, inAnyWay, matchingRows, type Way } from "@/lib/kernel/api/matching";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import { searchText } from "@/lib/kernel/api/searching";
import type { Context } from "@/lib/kernel/context";
import { parseAmount } from "@/lib/kernel/money/amount";
import { readAmounts } from "@/lib/registers/search-terms/amounts";
import { hasTerm, lookUpTerms } from "@/lib/registers/search-terms/look-up";
import { soughtBy, unwrapped } from "@/lib/registers/search-terms/sought";
import { findSource } from "@/lib/registers/sources/find";
import { partAlias } from "./aliases";
import { amongLatest, datedCursor, paymentDate } from "./list-dated";
import { showPayment } from "./view";

/** With more matches than this, a walk from the newest payment fills a page sooner than fetching them all. */
const MAX_MATCHES_NAMED = 3000;

export const paymentQuery = z.object({
  source: sourceSlug.optional(),
  mode: mode.optional(),
  status: z.enum(PAYMENT_STATUSES).optional(),
  reference: z.string().min(1).max(255).optional().describe("In full, and in the same case."),
  currency: currency.optional(),
  unmatched: z.boolean().optional().describe("Leaves out those whose money all pays invoices already."),
  from: instant.optional().describe("Paid at or after this; created, if it is not paid."),
  to: instant.optional().describe("Paid before this; created, if it is not paid."),
  q: searchText.optional().describe("Whatever finds a payment in the search."),
  ...paging,
});

/** The ways in which a search text matches a payment. */
export async function waysToPayments(ctx: Context, role: Role, q: string): Promise<Way[]> {
  const aliased = await ctx.db
    .select()
    .from(paymentAliases)
    .where(isAnyOf(paymentAliases.alias, [q, partAlias(q)]));
  const amount = parseAmount(q);
  const emails = may(role, "read_customers") ? [...new Set([q, q.toLowerCase()])] : [];
  return [
    byIds(payments, [q, ...aliased.map((alias) => alias.paymentId)]),
    byStart(payments.externalId, q),
    byStart(payments.reference, q),
    ...emails.map((email) => byValue(payments.email, email)),
    ...(amount === undefined ? [] : [byValue(payments.amount, amount)]),
  ];
}

/** The same, and all that the search finds besides: parts of references, customers, metadata, written amounts. */
async function paymentsFound(ctx: Context, role: Role, q: string): Promise<SQL | undefined> {
  const text = unwrapped(q);
  const sought = soughtBy(text, role, ["payment"]);
  const ids = (await lookUpTerms(ctx, sought, MAX_MATCHES_NAMED)).map(({ recordId }) => recordId);
  const { amounts, currency } = readAmounts(text);
  const inCurrency = currency ? eq(payments.currency, currency) : undefined;
  const ways = [
    ...(await waysToPayments(ctx, role, text)),
    ...amounts
      .filter((amount) => amount !== parseAmount(text))
      .map((amount) => byValue(payments.amount, amount))
      .map(({ by, where }) => ({ by, where: and(where, inCurrency) })),
  ];
  return ids.length < MAX_MATCHES_NAMED
    ? or(await matchingRows(ctx, payments, ways), isAnyOf(payments.id, ids))
    : or(inAnyWay(ways), hasTerm(payments.id, sought));
}

export async function listPayments(ctx: Context, { role }: Actor, query: z.infer<typeof paymentQuery>) {
  const { source, mode, status, q, from, to, cursor, limit } = query;
  const sourceId = source === undefined ? undefined : (await findSource(ctx, source)).id;
  const dated = Boolean(from ?? to);
  const shown = and(
    isNotNull(payments.status),
    isNull(payments.mergedInto),
    query.reference === undefined ? undefined : eq(payments.reference, query.reference),
    query.currency ? eq(payments.currency, query.currency) : undefined,
    query.unmatched
      ? or(
          isNull(payments.invoiceId),
          sql`${payments.allocated} < ${payments.received} - ${payments.refunded} - ${payments.disputed}`,
        )
      : undefined,
    dated ? undefined : olderThan(payments.id, cursor),
  );
  const matching = and(shown, q ? await paymentsFound(ctx, role, q) : undefined, status && eq(payments.status, status));

  async function page(): Promise<SQL | undefined> {
    const walk = { sourceId, mode, limit: limit + 1 };
    if (dated) return amongLatest({ ...walk, from, to, cursor, where: matching });
    if (q || query.reference)
      return and(matching, mode && eq(sources.mode, mode), await ofSources(ctx.db, payments.sourceId, { sourceId }));
    const values = status ? [status] : PAYMENT_STATUSES;
    return amongNewest(payments, { ...walk, column: payments.status, values, where: shown });
  }

  const rows = await ctx.db
    .select({ payment: payments, source: { slug: sources.slug, mode: sources.mode } })
    .from(payments)
    .innerJoin(sources, eq(sources.id, payments.sourceId))
    .where(await page())
    .orderBy(...(dated ? [desc(paymentDate)] : []), desc(payments.id))
    .limit(limit + 1);
  const { data, nextCursor } = toPage(rows, limit, ({ payment }) => (dated ? datedCursor(payment) : payment.id));
  return { data: data.map((row) => showPayment(row.payment, row.source, role)), nextCursor };
}
