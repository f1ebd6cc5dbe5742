import { and, desc, eq, inArray, isNull, sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { paymentAliases, payments, type Payment } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { partAlias } from "@/lib/books/payments/aliases";
import type { Context } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { readAmounts } from "./amounts";
import { priced } from "./hit";
import { anyOf, firstIds, isExact, startingWith, type Finder } from "./match";

interface Delivery extends Record<string, unknown> {
  sent: number;
  waiting: number;
  undelivered: number;
}

/** Counts each payment's deliveries, in the order of `rows`. */
function readDeliveries(ctx: Context, rows: Payment[]): Promise<Delivery[]> {
  const ids = rows.map(({ id }) => id);
  return ctx.db.execute<Delivery>(sql`
    select counts.* from unnest(${arrayOf(ids, "uuid")}) with ordinality as given(payment_id, position), lateral (
      select count(*)::int as sent, count(*) filter (where state in ('queued', 'retrying'))::int as waiting,
        count(*) filter (where state = 'undelivered')::int as undelivered
      from (
        select (
          select case when removed_at is null then state else 'undelivered' end
          from backlog join endpoints on endpoints.id = backlog.endpoint_id
          where seq = messages.seq and not acknowledged) as state
        from messages where subject_id = given.payment_id
      ) states
    ) counts order by position`);
}

function describeBooking({ status, currency, received, refunded, disputed }: Payment): string {
  if (!status || !currency) return "Only news about it has come, not the payment itself.";
  if (received === 0n) return "No money has arrived.";
  const taken = [
    refunded > 0n ? `, ${spellAmount(refunded, currency)} refunded` : "",
    disputed > 0n ? `, ${spellAmount(disputed, currency)} disputed` : "",
  ];
  return `Arrived and booked${taken.join("")}.`;
}

function describeDelivery(delivery: Delivery | undefined): string {
  if (!delivery?.sent) return "Sent to no endpoint.";
  if (delivery.undelivered > 0) return "Could not be passed on.";
  return delivery.waiting > 0 ? "Waiting to be passed on." : "Passed on.";
}

export const findPayments: Finder = async (ctx, query) => {
  const { amounts, currency } = readAmounts(query.text);
  const aliased = await ctx.db
    .select({ id: paymentAliases.paymentId })
    .from(paymentAliases)
    .where(inArray(paymentAliases.alias, [...query.spellings, ...query.spellings.map(partAlias)]))
    .limit(query.limit);
  const aliasedIds = aliased.map(({ id }) => id);
  const matches = anyOf(
    payments,
    query,
    sql`select unnest(${arrayOf(aliasedIds, "uuid")})`,
    ...startingWith(payments, payments.externalId, query),
    ...startingWith(payments, payments.reference, query),
    firstIds(
      payments,
      query,
      inArray(payments.email, query.spellings),
      sql`${payments.email} desc, ${payments.id} desc`,
    ),
    // A range, since with `=` the planner may walk the primary key instead.
    ...amounts.map((amount) => {
      const value = sql.param(amount, payments.amount);
      const where = and(
        sql`${payments.amount} between ${value} and ${value}`,
        currency ? eq(payments.currency, currency) : undefined,
      );
      return firstIds(payments, query, where, sql`${payments.amount} desc, ${payments.id} desc`);
    }),
  );
  const rows = await ctx.db
    .select({ payment: payments, source: sources.name, mode: sources.mode })
    .from(payments)
    .innerJoin(sources, eq(sources.id, payments.sourceId))
    .where(and(matches, isNull(payments.mergedInto)))
    .orderBy(desc(payments.id));
  const deliveries = await readDeliveries(
    ctx,
    rows.map(({ payment }) => payment),
  );
  return rows.map(({ payment, source, mode }, index) => ({
    kind: "payment",
    id: payment.id,
    title: payment.reference ?? payment.externalId,
    detail: `${describeBooking(payment)} ${describeDelivery(deliveries[index])} From ${source}: ${payment.externalId}`,
    status: payment.status,
    ...priced(payment.amount, payment.currency),
    mode,
    at: payment.createdAt,
    page: payment.status ? `/payments/${payment.id}` : `/inbox?q=${encodeURIComponent(payment.externalId)}`,
    exact:
      isExact(query, payment.id, payment.externalId, payment.reference, payment.email) ||
      aliasedIds.includes(payment.id) ||
      amounts.includes(payment.amount),
  }));
};
