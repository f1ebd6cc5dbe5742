// Where a payout stands, as SQL over `payouts`. It is worked out on each reading, from the record and the bank's statements.
import { sql, type SQL } from "drizzle-orm";
import type { PayoutStatus } from "@/db/formats/words";

/** The days that a payout is taken to need where its provider does not say. */
const USUAL_DAYS = 2;
/** Enough for a weekend with a holiday on each side. */
export const GRACE_DAYS = 5;

export const expectedDay = (timeZone: string) =>
  sql<string>`coalesce(payouts.expected_on, (payouts.sent_at at time zone ${timeZone}::text)::date + ${sql.raw(String(USUAL_DAYS))})`;

/** The days that each account's statements span, for each source whose payouts may go there. */
const WATCHES = sql`(
  with used as (
    select distinct sent.source_id, sent.currency, account_id from payout_arrivals join payouts sent on sent.id = payout_id
  )
  select sources.id as source_id, account.currency, min(first_day) as first_day, max(last_day) as last_day
  from sources, bank_accounts account join (
    select account_id, min(first_day) as first_day, max(last_day) as last_day from bank_periods group by 1
  ) spans on account_id = account.id
  where sources.mode = 'live' and (
    (sources.id, account.id) in (select source_id, account_id from used)
    or (sources.id, account.currency) not in (select source_id, currency from used))
  group by 1, 2) watch`;

/** To join to `payouts` for the expressions below: once a source's payouts have reached an account, only that one counts. */
export const WATCH = {
  table: WATCHES,
  on: sql`watch.source_id = payouts.source_id and watch.currency = payouts.currency`,
};

/** Somebody closed its exception, having found it elsewhere. */
const IS_EXCUSED = sql`exists (
  select from exceptions where key = 'payout:' || payouts.id || ':payout_late' and status = 'closed' and not cause_gone)`;

/** Statements were kept when it was due, so one of them should show it. */
export const isWatched = (timeZone: string) => sql`(watch.first_day <= ${expectedDay(timeZone)} and not ${IS_EXCUSED})`;

export const statusOn = (today: string, timeZone: string): SQL<PayoutStatus> => sql`case
  when payouts.provider_status = 'canceled' then 'canceled'
  when payouts.provider_status = 'failed' or payouts.return_id is not null then 'failed'
  when payouts.ended_at is not null then 'withdrawn'
  when payouts.arrived_amount = payouts.amount then 'arrived'
  when payouts.arrived_amount < payouts.amount then 'short'
  when payouts.arrived_amount > payouts.amount then 'over'
  when ${isWatched(timeZone)} then
    case when watch.last_day >= ${expectedDay(timeZone)} + ${sql.raw(String(GRACE_DAYS))} then 'late' else 'in_transit' end
  when ${expectedDay(timeZone)} >= ${today}::date then 'in_transit'
  else 'sent'
end`;

/** How much of it had left the provider and not reached the bank when `day` ended, at `end`. */
export const inTransitAfter = (day: string, end: Date, timeZone: string): SQL => sql`case
  when payouts.sent_at >= ${end} or payouts.ended_at < ${end} or payouts.arrived_on <= ${day}::date then 0
  when payouts.arrived_on is not null then payouts.amount -
    (select coalesce(sum(amount), 0) from payout_arrivals where payout_id = payouts.id and booked_on <= ${day}::date)
  when payouts.ended_at is not null or ${isWatched(timeZone)} or ${expectedDay(timeZone)} >= ${day}::date then payouts.amount
  else 0
end`;
