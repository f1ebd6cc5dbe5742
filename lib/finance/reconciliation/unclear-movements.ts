// Where ids cannot tell whether two records mean the same money, the books hold a guess, and a person is told its size.
import { sql } from "drizzle-orm";
import { toMicros } from "@/db/micros";
import { SAME_MOVEMENT_MS } from "@/lib/books/movements/twins";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { spellAmount } from "@/lib/kernel/money/amount";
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

export async function reviewUnclearMovements(ctx: Context): Promise<boolean> {
  await transaction(ctx, async (tx) => {
    const drafts = [...(await findMerged(tx)), ...(await findDoubledFees(tx))];
    await raiseOnly(tx, PREFIX, drafts, () => "Later records have settled it.");
  });
  return false;
}
