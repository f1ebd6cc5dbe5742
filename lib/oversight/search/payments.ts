import { and, desc, eq, inArray, isNull, sql, type SQL } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { paymentAliases, payments, type Payment } from "@/db/schema/payments";
import { refunds } from "@/db/schema/refunds-and-disputes";
import { partAlias } from "@/lib/books/payments/aliases";
import { showPayment } from "@/lib/books/payments/view";
import { spellMethod } from "@/lib/books/payments/wording";
import { readTellings } from "@/lib/books/telling/read";
import { may } from "@/lib/kernel/access";
import { byValue } from "@/lib/kernel/api/matching";
import type { Context } from "@/lib/kernel/context";
import { readAmounts } from "@/lib/registers/search-terms/amounts";
import { CLOSENESS } from "@/lib/registers/search-terms/terms";
import { loadSources } from "@/lib/registers/sources/find";
import { customersAmong } from "./customers";
import { priced, type Hit } from "./hit";
import { anyOf, closeAs, closenessOf, firstIds, isExact, matchingTerms, startingWith } from "./match";
import type { Finder, Query } from "./match";
import { openGapsAbout } from "./open-gaps";
import { troubleAbout } from "./trouble";
import { describeBooking, describeTelling } from "./verdict";

/** The payments of which the text is another id, or the id or the bank's reference of a refund or a dispute. */
async function aliasedBy(ctx: Context, { spellings, limit }: Query): Promise<string[]> {
  const rows = await ctx.db
    .select({ id: paymentAliases.paymentId })
    .from(paymentAliases)
    .where(inArray(paymentAliases.alias, [...spellings, ...spellings.map(partAlias)]))
    .unionAll(ctx.db.select({ id: refunds.paymentId }).from(refunds).where(inArray(refunds.bankReference, spellings)))
    .limit(limit);
  return rows.map(({ id }) => id);
}

/** A range, since with `=` the planner may walk the primary key instead. */
function ofAmounts(query: Query): SQL[] {
  const { amounts, currency } = readAmounts(query.text);
  return amounts.map((amount) => {
    const value = sql.param(amount, payments.amount);
    const where = and(
      sql`${payments.amount} between ${value} and ${value}`,
      currency ? eq(payments.currency, currency) : undefined,
    );
    return firstIds(payments, query, where, sql`${payments.amount} desc, ${payments.id} desc`);
  });
}

function ofAddress(query: Query): SQL[] {
  if (!may(query.role, "read_customers")) return [];
  const { email, id } = payments;
  return query.spellings.map((text) =>
    firstIds(payments, query, byValue(email, text).where, sql`${email} desc, ${id} desc`),
  );
}

async function closestPayments(ctx: Context, query: Query) {
  const aliased = await aliasedBy(ctx, query);
  const matches = anyOf(
    payments,
    query,
    sql`select unnest(${arrayOf(aliased, "uuid")})`,
    matchingTerms(query, "payment"),
    ...startingWith(payments, payments.externalId, query),
    // These two need no terms, so they work while an upgrade is still making those.
    ...startingWith(payments, payments.reference, query),
    ...ofAddress(query),
    ...ofAmounts(query),
  );
  const rows = await ctx.db
    .select()
    .from(payments)
    .where(and(matches, isNull(payments.mergedInto)))
    .orderBy(desc(payments.id));
  const { amounts, currency } = readAmounts(query.text);
  const closenessTo = (payment: Payment) =>
    Math.min(
      aliased.includes(payment.id) ? CLOSENESS.reference : Infinity,
      closenessOf(query, "payment", payment.id, payment.externalId, payment.reference),
      isExact(query, payment.email) ? CLOSENESS.value : Infinity,
      amounts.includes(payment.amount) && (currency ?? payment.currency) === payment.currency
        ? CLOSENESS.amount
        : Infinity,
    );
  return rows
    .map((payment) => ({ payment, closeness: closenessTo(payment) }))
    .sort((a, b) => a.closeness - b.closeness)
    .slice(0, query.limit);
}

export const findPayments: Finder = async (ctx, query) => {
  const found = await closestPayments(ctx, query);
  if (found.length === 0) return [];
  const rows = found.map(({ payment }) => payment);
  const sources = await loadSources(ctx, rows);
  const tellings = await readTellings(ctx, sources, rows);
  const known = rows.map(({ sourceId, externalId, reference }) => ({
    source: sources(sourceId),
    ids: [externalId],
    reference,
  }));
  const troubles = await troubleAbout(ctx, query.matcher, known);
  const gaps = await openGapsAbout(ctx, query.matcher, known);
  const hits = found.map(({ payment, closeness }, index): Hit => {
    const source = sources(payment.sourceId);
    const { customer, method, standing } = showPayment(payment, source, query.role);
    const told = describeTelling(tellings.get(payment.id) ?? []);
    const booked = describeBooking(payment, { troubles: troubles[index] ?? [], gaps: gaps[index] ?? [] });
    return {
      kind: "payment",
      id: payment.id,
      title: payment.reference ?? payment.externalId,
      detail: `${booked} ${told} From ${source.name}: ${payment.externalId}`,
      customer: [customer.name, customer.email, method && spellMethod(method)].filter(Boolean).join(" · ") || undefined,
      status: payment.status && standing,
      ...priced(payment.amount, payment.currency),
      mode: source.mode,
      at: payment.createdAt,
      page: payment.status ? `/payments/${payment.id}` : `/inbox?q=${encodeURIComponent(payment.externalId)}`,
      ...closeAs(closeness),
    };
  });
  return may(query.role, "read_bodies") ? [...customersAmong(found, sources, query), ...hits] : hits;
};
