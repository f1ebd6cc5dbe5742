import { and, lte, not, sql } from "drizzle-orm";
import { invoices } from "@/db/schema/invoices";
import { changeInvoices } from "@/lib/books/invoices/settle";
import { WAITING_PAYMENTS_DUTY } from "@/lib/books/wallets/create";
import { transaction, type Context } from "@/lib/kernel/context";
import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { hasCome, type Duty } from "@/lib/kernel/duty";
import { checkForDoubles } from "./cases/double-payments";
import { raiseOverdueRefunds } from "./cases/review-again";
import { raiseOverduePayments } from "./overdue-payments";
import { matchStoredPayments } from "./register-invoice";
import { reviewUnprovenCaptures } from "./unproven-captures";
import { creditWaitingPayments } from "./waiting-payments";

export const MATCH_INVOICES = "match invoices";
const INVOICES_PER_RUN = 500;

/** Finishes the matching that a crash interrupted, or that a cancellation calls for. */
async function matchLeftOver(ctx: Context): Promise<boolean> {
  const matching = await ctx.db
    .select()
    .from(invoices)
    .where(sql`${invoices.matching}`)
    .limit(INVOICES_PER_RUN);
  if (matching.length > 0) await matchStoredPayments(ctx, matching);
  return matching.length > 0;
}

const checkDueDates = (ctx: Context): Promise<boolean> =>
  transaction(ctx, async (tx) => {
    const due = await tx.db
      .select()
      .from(invoices)
      .where(and(not(invoices.dueChecked), lte(invoices.dueAt, tx.now()), not(invoices.matching)))
      .orderBy(invoices.dueAt)
      .limit(INVOICES_PER_RUN)
      .for("no key update", { skipLocked: true });
    await changeInvoices(tx, due, { dueChecked: true });
    return due.length === INVOICES_PER_RUN;
  });

export const bookingDuties: Duty[] = [
  { name: MATCH_INVOICES, everyMs: 5 * SECOND_MS, rests: {}, run: matchLeftOver },
  {
    name: "check due dates",
    everyMs: 5 * SECOND_MS,
    rests: { unless: (ctx) => hasCome(ctx, invoices.dueAt, not(invoices.dueChecked)) },
    run: checkDueDates,
  },
  { name: WAITING_PAYMENTS_DUTY, everyMs: MINUTE_MS, rests: {}, run: creditWaitingPayments },
  { name: "raise overdue payments", everyMs: 10 * MINUTE_MS, run: raiseOverduePayments },
  { name: "raise overdue refunds", everyMs: 10 * MINUTE_MS, run: raiseOverdueRefunds },
  { name: "review unproven captures", everyMs: 10 * MINUTE_MS, run: reviewUnprovenCaptures },
  { name: "check for double payments", everyMs: 2 * SECOND_MS, rests: {}, run: checkForDoubles },
];
