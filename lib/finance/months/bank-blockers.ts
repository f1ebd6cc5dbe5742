// What the bank leaves open of a month. A company that uploads no statements has none of these.
import { and, lt, sql } from "drizzle-orm";
import { payouts } from "@/db/schema/payouts";
import { daysWithoutStatement, unapprovedStatements, unmatchedLines } from "@/lib/books/bank-accounts/standing";
import { selectPayouts, statusNow } from "@/lib/books/payouts/select";
import { isWatched } from "@/lib/books/payouts/standing";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { listed, type Finder } from "./finding";

/** The first close also locks all earlier months. */
async function firstOpenDay(ctx: Context): Promise<string> {
  const { closedUntil, timeZone } = await readCompany(ctx);
  return dayOf(closedUntil ?? new Date(0), timeZone);
}

/** One that arrived after the month's end is traced, and one that is late has its exception. */
export const payoutsInTransit: Finder = async (ctx, { to, timeZone }) => {
  const rows = await selectPayouts(ctx, timeZone)
    .where(and(lt(payouts.sentAt, to), isWatched(timeZone), sql`${statusNow(ctx, timeZone)} = 'in_transit'`))
    .orderBy(payouts.sentAt, payouts.id);
  const findings = rows.map(({ payout: { id, amount, currency }, source, expectedOn }) => ({
    text: `${source.name}: a payout of ${spellAmount(amount, currency)}, expected on ${expectedOn}, is on no bank statement yet`,
    link: `/bank/payouts/${id}`,
  }));
  return listed(findings, "Payouts in transit", "/bank/payouts?status=in_transit");
};

export const linesLeftOver: Finder = async (ctx, { lastDay }) => {
  const unmatched = (await unmatchedLines(ctx, await firstOpenDay(ctx), lastDay)).map(
    ({ count, amount, currency }) => ({
      text: `${count} bank ${count === 1 ? "line" : "lines"} of ${spellAmount(amount, currency)} neither matched nor set aside`,
      link: "/bank/lines?state=unmatched",
    }),
  );
  const unapproved = (await unapprovedStatements(ctx, lastDay)).map(({ id }) => ({
    text: "A bank statement has transfers that are not booked, since nobody has approved it",
    link: `/bank/statements/${id}`,
  }));
  return [...unmatched, ...listed(unapproved, "Bank statements not approved", "/bank/statements")];
};

export const statementsMissing: Finder = async (ctx, period) => {
  const holes = await daysWithoutStatement(ctx, await firstOpenDay(ctx), period.lastDay);
  const findings = holes.map(({ account: { name, number, currency }, firstDay, lastDay }) => ({
    text: `${name ?? number} (${currency}): no bank statement for ${firstDay === lastDay ? firstDay : `${firstDay} to ${lastDay}`}`,
    link: "/bank/statements",
  }));
  return listed(findings, "Stretches without a bank statement", "/bank/statements");
};
