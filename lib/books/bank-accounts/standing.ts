// How the bank accounts stand on a day, by their statements.
import { and, between, count, eq, exists, inArray, isNull, lte, sql } from "drizzle-orm";
import { toMicros, type Micros } from "@/db/micros";
import { bankAccounts, bankLines, bankPeriods, bankStatements, type BankAccount } from "@/db/schema/bank";
import { addDays } from "@/lib/kernel/calendar/days";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { findHoles, inOrder, hasWeekday, type Hole } from "./holes";

/** The accounts that a standing statement covers, each with its periods from the earliest. */
export async function readCoverage(ctx: Context) {
  const accounts = await ctx.db.select().from(bankAccounts).orderBy(bankAccounts.key, bankAccounts.currency);
  const periodsOf = groupBy(await ctx.db.select().from(bankPeriods), ({ accountId }) => accountId);
  return accounts.flatMap((account) => {
    const periods = periodsOf.get(account.id);
    return periods ? { account, periods: inOrder(periods) } : [];
  });
}

interface BankBalance {
  account: BankAccount;
  /** At the day's end, or at the end of `coveredThrough` if that is earlier. Null if no statement tells. */
  balance: Micros | null;
  /** The last day up to this one that a statement covers. */
  coveredThrough: string | null;
}

export async function bankBalancesOn(ctx: Context, day: string): Promise<BankBalance[]> {
  const balances = [];
  for (const { account, periods } of await readCoverage(ctx)) {
    const begun = periods.filter(({ firstDay }) => firstDay <= day);
    const reach = begun.reduce((last, { lastDay }) => (lastDay > last ? lastDay : last), "");
    const period = begun.findLast(({ lastDay, closing }) => closing !== null && (lastDay > day || lastDay === reach));
    const coveredThrough = reach > day ? day : reach || null;
    if (!period || period.closing === null) {
      balances.push({ account, balance: null, coveredThrough });
      continue;
    }
    const [later] = await ctx.db.execute<{ amount: string }>(sql`
      select coalesce(sum(amount), 0) as amount from bank_lines
      where booked_on > ${day} and booked_on <= ${period.lastDay} and state <> 'discarded'
        and (period_id = ${period.id} or id in (select line_id from bank_repeats where period_id = ${period.id}))`);
    balances.push({ account, balance: period.closing - toMicros(later?.amount ?? "0"), coveredThrough });
  }
  return balances;
}

/** The lines of these days that are neither matched nor set aside. Credits and debits both add to `amount`. */
export const unmatchedLines = (ctx: Context, firstDay: string, lastDay: string) =>
  ctx.db
    .select({
      currency: bankAccounts.currency,
      count: count(),
      amount: sql`sum(abs(${bankLines.amount}))`.mapWith(toMicros),
    })
    .from(bankLines)
    .innerJoin(bankAccounts, eq(bankAccounts.id, bankLines.accountId))
    .where(and(inArray(bankLines.state, ["new", "unmatched"]), between(bankLines.bookedOn, firstDay, lastDay)))
    .groupBy(bankAccounts.currency)
    .orderBy(bankAccounts.currency);

/** The stretches of these days that lie between an account's statements, or after its last. */
export async function daysWithoutStatement(ctx: Context, firstDay: string, lastDay: string) {
  return (await readCoverage(ctx)).flatMap(({ account, periods }) => {
    const reach = periods.reduce((last, period) => (period.lastDay > last ? period.lastDay : last), "");
    const tail: Hole = { firstDay: addDays(reach, 1), lastDay, difference: null };
    return [...findHoles(periods), ...(hasWeekday(tail) ? [tail] : [])]
      .filter((hole) => hole.firstDay <= lastDay && hole.lastDay >= firstDay)
      .map((hole) => ({
        account,
        firstDay: hole.firstDay > firstDay ? hole.firstDay : firstDay,
        lastDay: hole.lastDay < lastDay ? hole.lastDay : lastDay,
      }));
  });
}

/** The statements whose transfers up to this day are not booked, since nobody has approved them. */
export function unapprovedStatements(ctx: Context, lastDay: string) {
  const { statementId, state, bookedOn } = bankLines;
  const held = ctx.db
    .select({ statementId })
    .from(bankLines)
    .where(and(eq(statementId, bankStatements.id), inArray(state, ["payment", "return"]), lte(bookedOn, lastDay)));
  return ctx.db
    .select()
    .from(bankStatements)
    .where(and(isNull(bankStatements.approvedAt), exists(held)))
    .orderBy(bankStatements.id);
}
