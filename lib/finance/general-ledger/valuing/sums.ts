// A month's live money, summed in the database. Transfers are read only where the roll-up does not tell enough.
import { sql, type SQL } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Flow } from "@/db/formats/general-ledger";
import { toMicros, type Micros } from "@/db/micros";
import type { Period } from "@/lib/kernel/calendar/months";
import type { Context } from "@/lib/kernel/context";
import { carriedBy, DEPOSIT_ID, type MonthDeposit } from "./deposits";

export interface Sum extends Flow {
  day: string;
  /** Earlier than `day` for what arrived after its month's close. */
  happenedOn: string;
  deposit: string | null;
  amount: Micros;
  /** What the provider converted it into, if it did. */
  gotCurrency: string | null;
  got: Micros;
}

const SIGN = sql`case when reversal then -1 else 1 end`;
const AS_FLOW = sql`kind as movement, slug as source, currency,
  case when reversal then credit else debit end as debit, case when reversal then debit else credit end as credit`;

async function sourcesThatConvert(ctx: Context, { firstDay, lastDay }: Period): Promise<number[]> {
  const rows = await ctx.db.execute<{ id: number }>(sql`
    select distinct source_id as id from ledger_totals
    where mode = 'live' and kind = 'conversion' and day between ${firstDay} and ${lastDay}`);
  return rows.map(({ id }) => id);
}

/** The transfers that are late or are payouts, which have indexes of their own, and all of these sources'. */
function picked({ from, to, timeZone }: Period, sourceIds: number[], carried: SQL | undefined): SQL {
  const happenedOn = sql`(coalesce(belongs_at, effective_at) at time zone ${timeZone})::date`;
  const carrier = sql`case when kind in ('payment', 'refund', 'dispute', 'fee') then (
    select deposit from unnest(kinds, days, deposits) item(item_kind, sent_on, deposit)
    where (item_kind = kind or kind = 'fee') and sent_on >= ${happenedOn} order by sent_on, deposit limit 1) end`;
  const joined = sql`left join ${carried} carried on carried.source_id = transfers.source_id and subject =
    coalesce(payment_id::text, currency || case debit when 'provider_balance' then amount else -amount end)`;
  return sql`
    select id, key, effective_at, transfers.source_id, kind, reversal, debit, credit, currency, amount,
      (effective_at at time zone ${timeZone})::date as day, ${happenedOn} as happened_on,
      case when kind = 'payout' then ${DEPOSIT_ID} else ${carried ? carrier : sql`null`} end as deposit
    from transfers ${carried ? joined : sql``}
    where mode = 'live' and effective_at >= ${from} and effective_at < ${to} and (belongs_at is not null or kind = 'payout'
      ${sourceIds.length > 0 ? sql`or transfers.source_id = any(${arrayOf(sourceIds, "integer")})` : sql``})`;
}

/**
 * A provider that converts a payment, refund or dispute books two sides, whose keys end in :from and :to. The first has
 * the amount and the day of what it converts, and those that are alike are paired in order of time.
 */
function paired(home: string, converting: number[]): SQL {
  const isSide = sql`kind = 'conversion'`;
  const alike = sql`source_id, currency, day, happened_on, amount, (debit = 'provider_balance') = (${isSide})`;
  const mayPair = sql`(source_id = any(${arrayOf(converting, "integer")}) and currency <> ${home}
    and (kind in ('payment', 'refund', 'dispute') or ${isSide} and key like '%:from')) is true`;
  const columns = sql`day, happened_on, deposit, source_id, kind, reversal, debit, credit, currency, amount`;
  return sql`
    select ${columns}, null::text as got_currency, null::numeric as got from picked where not ${mayPair}
    union all
    select ${columns}, case when count(*) over pair = 2 then max(got_currency) over pair end,
      case when count(*) over pair = 2 then max(got) over pair end
    from (
      select picked.*, got_currency, got,
        row_number() over (partition by ${alike}, ${isSide} order by effective_at, id) as place
      from picked left join lateral (
        select other.currency as got_currency, other.amount as got from transfers other
        where picked.kind = 'conversion' and other.key = left(picked.key, -4) || 'to'
          and other.reversal <> picked.reversal and other.effective_at = picked.effective_at
        offset 0) other_side on true
      where ${mayPair}) ranked
    window pair as (partition by ${alike}, place)`;
}

export async function readSums(ctx: Context, period: Period, home: string, deposits: MonthDeposit[]): Promise<Sum[]> {
  const converting = await sourcesThatConvert(ctx, period);
  const itemised = deposits.flatMap(({ itemised }) => itemised?.sourceId ?? []);
  const rows = await ctx.db.execute<Omit<Sum, "amount" | "got"> & { amount: string; got: string }>(sql`
    with picked as (${picked(period, [...new Set([...converting, ...itemised])], carriedBy(deposits))}),
    detail as (
      select day, happened_on, deposit, source_id, kind, reversal, debit, credit, currency, got_currency,
        sum(amount) as amount, sum(got) as got
      from (${paired(home, converting)}) paired group by 1, 2, 3, 4, 5, 6, 7, 8, 9, 10),
    everything as (
      select * from detail
      union all
      select day, day, null, source_id, kind, reversal, debit, credit, currency, null, -amount, null from detail
      union all
      select day, day, null, source_id, kind, reversal, debit, credit, currency, null, amount, null from ledger_totals
      where mode = 'live' and day between ${period.firstDay} and ${period.lastDay})
    select ${AS_FLOW}, day::text, happened_on::text as "happenedOn", deposit, got_currency as "gotCurrency",
      sum(amount * ${SIGN}) as amount, coalesce(sum(got * ${SIGN}), 0) as got
    from everything left join sources on sources.id = source_id
    group by 1, 2, 3, 4, 5, 6, 7, 8, 9 having sum(amount * ${SIGN}) <> 0 or sum(got * ${SIGN}) <> 0`);
  return rows.map((row) => ({ ...row, amount: toMicros(row.amount), got: toMicros(row.got) }));
}

/** Each foreign flow's total before a day. */
export async function readBroughtForward(ctx: Context, firstDay: string, home: string) {
  const rows = await ctx.db.execute<Flow & { amount: string }>(sql`
    select ${AS_FLOW}, sum(amount * ${SIGN}) as amount
    from ledger_totals left join sources on sources.id = source_id
    where ledger_totals.mode = 'live' and day < ${firstDay} and currency <> ${home} group by 1, 2, 3, 4, 5`);
  return rows.map((row) => ({ ...row, amount: toMicros(row.amount) }));
}
