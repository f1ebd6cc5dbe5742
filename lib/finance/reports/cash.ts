// Where the money is: at providers by the ledger, in transit by the payouts, and at banks by their statements.
import { sql } from "drizzle-orm";
import type { z } from "zod";
import type { Mode } from "@/db/columns";
import type { bankLooseEndRow, cashRow, monthPayoutRow } from "@/db/formats/month-reports";
import { bankBalancesOn, daysWithoutStatement, unmatchedLines } from "@/lib/books/bank-accounts/standing";
import { statusNow } from "@/lib/books/payouts/select";
import { expectedDay, inTransitAfter, WATCH } from "@/lib/books/payouts/standing";
import { addDays, startOfDay } from "@/lib/kernel/calendar/days";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { shown, shownFields } from "./figures";
import type { Scope } from "./scope";

type Cash = z.infer<typeof cashRow>;

const PAYOUTS = sql`payouts join sources on sources.id = payouts.source_id left join ${WATCH.table} on ${WATCH.on}`;

/** At the end of `lastDay`. Bank accounts hold only live money. */
export async function readCash(
  ctx: Context,
  { lastDay, mode, timeZone }: { lastDay: string; mode: Mode; timeZone: string },
): Promise<Cash[]> {
  const end = startOfDay(addDays(lastDay, 1), timeZone);
  const ofSources = await ctx.db.execute<
    Pick<Cash, "place" | "name" | "source" | "currency"> & { balance: string }
  >(sql`
    select 'provider' as place, name, slug as source, currency,
      sum(case debit when 'provider_balance' then amount else -amount end) as balance
    from ledger_totals join sources on sources.id = source_id
    where 'provider_balance' in (debit, credit) and day <= ${lastDay} and sources.mode = ${mode} group by 2, 3, 4
    union all
    select * from (
      select 'in_transit', name, slug, payouts.currency, sum(${inTransitAfter(lastDay, end, timeZone)}) as balance
      from ${PAYOUTS} where payouts.mode = ${mode} group by 2, 3, 4
    ) transit where balance <> 0
    order by place desc, name, source`);
  const accounts = mode === "live" ? await bankBalancesOn(ctx, lastDay) : [];
  const rows: Cash[] = [
    ...ofSources.map((row) => {
      return { ...row, mode, accountId: null, balance: shown(row.balance, row.currency), coveredThrough: null };
    }),
    ...accounts.map(({ account: { id, name, number, currency }, balance, coveredThrough }) => {
      const about = { place: "bank" as const, name: name ?? number, source: null, accountId: id, mode, currency };
      return { ...about, balance: balance === null ? null : formatAmount(balance, currency), coveredThrough };
    }),
  ];
  return rows.sort((a, b) => a.currency.localeCompare(b.currency));
}

/** The payouts that were sent in the month, arrived in it, or were in transit at its end. */
export async function readMonthPayouts(ctx: Context, { firstDay, lastDay, from, to, mode, timeZone }: Scope) {
  const inTransit = inTransitAfter(lastDay, to, timeZone);
  const rows = await ctx.db.execute<z.infer<typeof monthPayoutRow>>(sql`
    select payouts.id, external_id as "externalId", slug as source, payouts.mode, ${statusNow(ctx, timeZone)} as status,
      (sent_at at time zone ${timeZone}::text)::date::text as "sentOn", ${expectedDay(timeZone)}::text as "expectedOn",
      arrived_on::text as "arrivedOn", payouts.currency, amount, ${inTransit} as "inTransit", (
        select string_agg(distinct coalesce(account.name, number), ', ')
        from payout_arrivals join bank_accounts account on account.id = account_id where payout_id = payouts.id) as account
    from ${PAYOUTS}
    where payouts.mode = ${mode} and sent_at < ${to} and (sent_at >= ${from} or arrived_on >= ${firstDay} or ${inTransit} <> 0)
    order by sent_at, payouts.id`);
  return rows.map((row) => ({ ...row, ...shownFields(row, ["amount", "inTransit"]) }));
}

export async function readBankLooseEnds(
  ctx: Context,
  { firstDay, lastDay, mode }: Pick<Scope, "firstDay" | "lastDay" | "mode">,
): Promise<z.infer<typeof bankLooseEndRow>[]> {
  if (mode === "test") return [];
  const unmatched = await unmatchedLines(ctx, firstDay, lastDay);
  const holes = await daysWithoutStatement(ctx, firstDay, lastDay);
  return [
    ...unmatched.map(({ currency, count, amount }) => {
      const about = { kind: "unmatched_lines" as const, account: null, currency, firstDay, lastDay };
      return { ...about, lines: count, amount: formatAmount(amount, currency) };
    }),
    ...holes.map(({ account: { name, number, currency }, ...days }) => {
      return {
        kind: "days_without_statement" as const,
        account: name ?? number,
        currency,
        ...days,
        lines: null,
        amount: null,
      };
    }),
  ];
}
