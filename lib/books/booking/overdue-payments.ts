import { and, eq, lte, sql } from "drizzle-orm";
import { payments } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import { spellAmount } from "@/lib/kernel/money/amount";
import { EXCEPTION_KINDS } from "@/lib/registers/exceptions/kinds";
import { raiseExceptions } from "@/lib/registers/exceptions/raise";

const BATCH_ROWS = 200;

/** Tells a person of each payment that is still pending or only authorised after its method's usual time. */
export const raiseOverduePayments = (ctx: Context): Promise<boolean> =>
  transaction(ctx, async (tx) => {
    const key = sql<string>`'payment:' || ${payments.id} || ':payment_overdue'`;
    const overdue = await tx.db
      .select({ payment: payments, key })
      .from(payments)
      .innerJoin(sources, eq(sources.id, payments.sourceId))
      .where(
        and(
          lte(payments.dueBy, tx.now()),
          sql`(${payments.createdAt} < ${sources.booksStartAt}) is not true`,
          sql`not exists (select from exceptions where key = ${key} and not cause_gone)`,
        ),
      )
      .limit(BATCH_ROWS)
      // The lock keeps its outcome from being booked, and finding nothing to close, before this commits.
      .for("no key update", { of: payments, skipLocked: true });
    const drafts = overdue.map(
      ({ key, payment: { id, externalId, sourceId, status, amount, currency, createdAt } }) => {
        const days = Math.floor((tx.now().getTime() - createdAt.getTime()) / DAY_MS);
        const cause = `${externalId}, of ${spellAmount(amount, currency ?? "")}, is still ${status} after ${days} days. News of its outcome may have been lost.`;
        const kind = "payment_overdue" as const;
        return { key, kind, fault: EXCEPTION_KINDS[kind].title, cause, amount, currency, sourceId, paymentId: id };
      },
    );
    await raiseExceptions(tx, drafts);
    return overdue.length === BATCH_ROWS;
  });
