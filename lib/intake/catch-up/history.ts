// What was said about payments, and by whom, so that what an endpoint knows can be set against what is booked.
import { isAnyOf } from "@/db/bulk";
import { isProvidersOwn, notifications } from "@/db/schema/inbox";
import { payments, type Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { derivePayment, type Derived } from "@/lib/books/payments/derive";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import type { Fact, PaymentNews } from "@/lib/providers/contract/facts";

export interface Said {
  id: string;
  type: string;
  isWebhook: boolean;
  news: PaymentNews;
}

export interface History {
  payment: Payment;
  /** Oldest first. */
  said: Said[];
}

export async function readHistories(ctx: Context, paymentIds: string[]): Promise<Map<string, History>> {
  if (paymentIds.length === 0) return new Map();
  const { id, type, origin, facts, paymentId } = notifications;
  const rows = await ctx.db
    .select({ id, type, origin, facts, paymentId })
    .from(notifications)
    .where(isAnyOf(paymentId, paymentIds));
  const rowsOf = groupBy(
    rows.sort((a, b) => (a.id < b.id ? -1 : 1)),
    (row) => row.paymentId,
  );
  const saidOf = (payment: Payment) =>
    (rowsOf.get(payment.id) ?? []).flatMap((row) =>
      row.facts?.payment
        ? { id: row.id, type: row.type, isWebhook: isProvidersOwn(row.origin), news: row.facts.payment }
        : [],
    );
  const found = await ctx.db.select().from(payments).where(isAnyOf(payments.id, paymentIds));
  return new Map(found.map((payment) => [payment.id, { payment, said: saidOf(payment) }]));
}

/** A pulled fact may be dated by its pull. Where that is in doubt the earlier time is taken, which sends less. */
export function happenedAt(fact: Fact): number {
  if (fact.kind === "refund_total") return fact.movedAt ?? fact.at;
  if (fact.kind === "status" && fact.status === "paid") return fact.at;
  return ("createdAt" in fact ? fact.createdAt : undefined) ?? fact.at;
}

/** What lies before the start of a source's books is sent to nobody. */
export const startFor = ({ booksStartAt }: Source, since: Date): number =>
  Math.max(+since, booksStartAt?.getTime() ?? 0);

export const stateOf = ({ said }: History, counts: (fact: Fact, by: Said) => boolean = () => true): Derived =>
  derivePayment(said.flatMap((by) => by.news.facts.filter((fact) => counts(fact, by))));
