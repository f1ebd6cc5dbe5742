// Other payments that a customer may mean: some providers make a new one for each try.
import { and, desc, eq, isNotNull, isNull, ne, sql, type SQL } from "drizzle-orm";
import { payments, type Payment } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { keptOf } from "@/lib/books/payments/change";
import { showPayment } from "@/lib/books/payments/view";
import { spellFailure, spellMethod } from "@/lib/books/payments/wording";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { spellAmount } from "@/lib/kernel/money/amount";
import type { LineMaker, StoryLine, Subject } from "./line";

const MAX_NEIGHBOURS = 5;
/** Where a reference repeats by design, as for a subscription, other months are another matter. */
const SAME_ORDER_MS = 14 * DAY_MS;

function near({ db }: Context, { payment, source }: Subject, withinMs: number, alike: SQL | undefined) {
  const [from, to] = [later(payment.createdAt, -withinMs), later(payment.createdAt, withinMs)];
  return db
    .select({ other: payments, source: sources })
    .from(payments)
    .innerJoin(sources, eq(sources.id, payments.sourceId))
    .where(
      and(
        alike,
        ne(payments.id, payment.id),
        isNotNull(payments.status),
        isNull(payments.mergedInto),
        eq(sources.mode, source.mode),
        sql`${payments.createdAt} between ${from} and ${to}`,
      ),
    )
    .orderBy(desc(payments.createdAt))
    .limit(MAX_NEIGHBOURS);
}

/** Both were paid alike, and neither has been given back in full. */
const isTwin = (a: Payment, b: Payment): boolean =>
  a.received > 0n && a.received === b.received && a.currency === b.currency && keptOf(a) > 0n && keptOf(b) > 0n;

export const neighbours: LineMaker = async (subject, ctx) => {
  const { payment, role } = subject;
  const { reference, email, amount } = payment;
  const ofOrder = reference ? await near(ctx, subject, SAME_ORDER_MS, eq(payments.reference, reference)) : [];
  // No index serves this form of the amount, so the one on the address is used.
  const sameSum = and(
    eq(payments.email, email ?? ""),
    sql`${payments.amount} + 0 = ${sql.param(amount, payments.amount)}`,
  );
  const ofCustomer = email ? await near(ctx, subject, DAY_MS, sameSum) : [];
  const others = [...ofOrder, ...ofCustomer.filter(({ other }) => !reference || other.reference !== reference)];
  return others.map(({ other, source }): StoryLine => {
    const { method, failure, currency, status, standing } = showPayment(other, source, role);
    const isOfOrder = reference !== null && other.reference === reference;
    const whose = isOfOrder
      ? "for this order"
      : `by this customer${other.reference ? `, for ${other.reference},` : ""}`;
    const how = `${spellAmount(other.amount, currency)}${method ? ` by ${spellMethod(method)}` : ""}, at ${source.name}`;
    const since = standing === status ? undefined : `Since then: ${standing.replace("_", " ")}.`;
    const outcome =
      status === "paid" ? "was paid" : failure ? "was declined" : status === "failed" ? "failed" : `is ${status}`;
    return {
      kind: isOfOrder && status === "paid" ? "order_paid" : "other_payment",
      at: other.paidAt ?? other.createdAt,
      text: `Another payment ${whose} ${outcome}: ${how}.`,
      detail: failure ? spellFailure(failure) : since,
      tone: isOfOrder && isTwin(payment, other) ? "warning" : "neutral",
      page: `/payments/${other.id}`,
    };
  });
};
