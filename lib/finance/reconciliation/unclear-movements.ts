// Where ids cannot tell whether two records mean the same money, the books hold a guess, and a person is told its size.
import { sql } from "drizzle-orm";
import { MANY_PAYMENTS } from "@/db/formats/facts";
import { toMicros } from "@/db/micros";
import { SAME_MOVEMENT_MS } from "@/lib/books/movements/twins";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { magnitudeOf, spellAmount } from "@/lib/kernel/money/amount";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { raiseOnly, standingKeys } from "@/lib/registers/exceptions/raise-only";
import { paymentNamed } from "./compare/sides";

const PREFIX = "unclear-movement:";
/** A payment's own fee is looked out for this long after its row was read. */
const FEE_WATCH_MS = 60 * DAY_MS;

type Row = Record<"id" | "currency" | "amount" | "link", string> & { sourceId: number };

/** Files of two layouts gave the same money for two days, and neither file has both days. */
async function findMerged(ctx: Context): Promise<ExceptionDraft[]> {
  const rows = await ctx.db.execute<Row & { kind: string }>(sql`
    select twin.external_id as id, twin.source_id as "sourceId", booked.kind, booked.currency, booked.amount,
      '/reconciliations/' || (booked.listed_by ->> -1) as link
    from movements twin join movements booked on (booked.external_id, booked.source_id) = (twin.same_as, twin.source_id)
    where twin.same_as is not null and twin.kind <> 'conversion' and twin.listed and twin.at <> booked.at
      and booked.amount <> 0 and json_array_length(booked.listed_by) > 1
      and not exists (
        select from reconciliations
        where id = any(array(select json_array_elements_text(booked.listed_by)::uuid))
          and "from" <= least(twin.at, booked.at) and "to" > greatest(twin.at, booked.at))`);
  return rows.map(({ id, kind, amount, ...about }) => ({
    ...about,
    key: `${PREFIX}${about.sourceId}:merged:${id}`,
    kind: "movement_unclear",
    fault: "Statements of two layouts list the same amount on different days.",
    cause: `Statements of two layouts list a ${kind} of ${spellAmount(toMicros(amount), about.currency)} on different days. It is booked once. If they are two, one is missing.`,
    amount: toMicros(amount),
  }));
}

/** Rows that name a payment were booked as account fees, and the payment has since been told of just that fee. */
async function findDoubledFees(ctx: Context): Promise<ExceptionDraft[]> {
  const key = sql`${PREFIX}::text || source_id || ':fee:' || fee_of`;
  const rows = await ctx.db.execute<Row & { key: string; paymentId: string }>(sql`
    select key, fee.fee_of as id, fee.source_id as "sourceId", payments.id as "paymentId", fee.currency,
      fees ->> fee.currency as amount, '/reconciliations/' || run as link
    from (
      select ${key} as key, source_id, fee_of, currency, array_agg(amount) || sum(amount) as amounts, min(at) as at,
        max(listed_by ->> 0) as run
      from movements where fee_of is not null and amount > 0 and (as_of > ${later(ctx.now(), -FEE_WATCH_MS)}
        or ${key} in (${standingKeys(PREFIX)}))
      group by source_id, fee_of, currency
    ) fee cross join lateral ${paymentNamed(sql`fee.source_id`, sql`fee.fee_of`)} named join payments on payments.id = named.id
    where (fees ->> fee.currency)::numeric = any(amounts)
      and abs(extract(epoch from paid_at - fee.at)) * 1000 <= ${SAME_MOVEMENT_MS}`);
  return rows.map(({ id, amount, ...about }) => ({
    ...about,
    kind: "fee_unclear",
    fault: "A fee is booked for a payment, and from a statement's row too.",
    cause: `A fee of ${spellAmount(toMicros(amount), about.currency)} is booked for the payment ${id}, and again from a statement's row that names it.`,
    amount: toMicros(amount),
  }));
}

const HAS_GAP = sql`exists (
  select from gaps where (gaps.external_id, gaps.source_id) = (movements.external_id, movements.source_id) and not healed)`;

/** A file and the provider gave two amounts for one movement, and the one that came second was not booked. */
async function findRivals(ctx: Context): Promise<ExceptionDraft[]> {
  const rows = await ctx.db.execute<Omit<Row, "link"> & { kind: string; rival: string; isFromFile: boolean }>(sql`
    select external_id as id, source_id as "sourceId", kind, currency, amount, rival, listed_by is not null as "isFromFile"
    from movements where rival is not null and rival <> amount and amount <> 0 and not ${HAS_GAP}`);
  return rows.map(({ id, kind, amount, rival, isFromFile, sourceId, currency }) => {
    const [booked, other] = [amount, rival].map((one) => spellAmount(toMicros(one), currency));
    const [whose, who] = isFromFile ? ["a file", "the provider"] : ["the provider", "a file"];
    return {
      key: `${PREFIX}${sourceId}:rival:${id}`,
      kind: "movement_unclear",
      fault: "A file and the provider give a payout or fee different amounts.",
      cause: `The ${kind} ${id} is booked with ${booked}, as ${whose} gave it, and ${who} gave ${other}. Reconcile its day again.`,
      amount: magnitudeOf(toMicros(amount) - toMicros(rival)),
      sourceId,
      currency,
    };
  });
}

/** A statement's row sums up the fees of its days, and a pull has booked those payment by payment. */
async function findSummedFees(ctx: Context): Promise<ExceptionDraft[]> {
  const rows = await ctx.db.execute<Row>(sql`
    select external_id as id, movements.source_id as "sourceId", movements.currency, '/reconciliations/' || run.id as link,
      least(movements.amount, pulled.amount) as amount
    from (
      select *, lag(at) over (partition by source_id, currency order by at) as previous
      from movements where fee_of = ${MANY_PAYMENTS} and amount > 0
    ) movements join reconciliations run on run.id = (listed_by ->> 0)::uuid,
    lateral (select least(run."from", case when previous > at - interval '35 days' then previous end) as since) days,
    lateral (
      select sum(case when reversal then -amount else amount end) as amount from transfers
      where kind = 'fee' and payment_id is not null and source_id = movements.source_id and currency = movements.currency
        and effective_at >= since and effective_at <= at and exists (
          select from reconciliations pull where pull.source_id = movements.source_id and pull.file_id is null
            and pull."to" > since and pull."from" <= at and pull.summary::jsonb @? '$.booked.sums[*] ? (@.kind == "fee")')
    ) pulled
    where pulled.amount > 0 and not ${HAS_GAP}`);
  return rows.map(({ id, amount, ...about }) => ({
    ...about,
    key: `${PREFIX}${about.sourceId}:summed:${id}`,
    kind: "fee_unclear",
    fault: "Fees are booked for each payment, and from a statement's sum of them too.",
    cause: `Fees of ${spellAmount(toMicros(amount), about.currency)} are booked for their payments, and again in a statement's row of withheld fees. Discard that statement, and apply the gap of its row.`,
    amount: toMicros(amount),
  }));
}

export async function reviewUnclearMovements(ctx: Context): Promise<boolean> {
  await transaction(ctx, async (tx) => {
    const drafts: ExceptionDraft[] = [];
    for (const find of [findMerged, findDoubledFees, findRivals, findSummedFees]) drafts.push(...(await find(tx)));
    await raiseOnly(tx, PREFIX, drafts, () => "Later records have settled it.");
  });
  return false;
}
