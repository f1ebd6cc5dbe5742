// A month's payouts, and what each of them carried.
import { inArray, or, sql, type SQL } from "drizzle-orm";
import type { Deposit, Flow } from "@/db/formats/general-ledger";
import { toMicros } from "@/db/micros";
import { payouts, type Payout } from "@/db/schema/payouts";
import { movementKey } from "@/lib/books/movements/load";
import { itemsOf } from "@/lib/books/payouts/carried";
import { dayOf } from "@/lib/kernel/calendar/days";
import type { Period } from "@/lib/kernel/calendar/months";
import type { Context } from "@/lib/kernel/context";

/** Of a payout's transfer. A correction has the id of what it corrects. */
export const DEPOSIT_ID = sql`regexp_replace(key, '^corrected:(.*):[0-9]+:[0-9]+$', '\\1')`;

export interface MonthDeposit extends Deposit {
  sourceId: number;
  currency: string;
  /** False for one that came back or failed. */
  carries: boolean;
  /** Set if its provider has said what it carried. */
  itemised?: Payout;
}

const movementIdOf = (id: string): string => id.replace(/^balance:\d+:/, "").replace(/^recorded:\d+:/, "recorded:");

async function findItemised(ctx: Context, known: Payout[]): Promise<Set<string>> {
  const asked = known.filter(({ batch }) => batch !== null);
  if (asked.length === 0) return new Set();
  const probes = asked.map(
    (payout) => sql`select ${payout.id}::text as id where exists (select from ${itemsOf(payout)})`,
  );
  const rows = await ctx.db.execute<{ id: string }>(sql.join(probes, sql` union all `));
  return new Set(rows.map(({ id }) => id));
}

export async function readDeposits(ctx: Context, { from, to, timeZone }: Period): Promise<MonthDeposit[]> {
  const rows = await ctx.db.execute<
    Omit<Deposit, "reference"> & Pick<Payout, "sourceId" | "currency"> & { net: string }
  >(sql`
    select ${DEPOSIT_ID} as id, source_id as "sourceId", slug as source, max(currency) as currency,
      (max(effective_at) at time zone ${timeZone})::date::text as day,
      sum(case when reversal then -amount else amount end) as net
    from transfers join sources on sources.id = source_id
    where kind = 'payout' and transfers.mode = 'live' and effective_at >= ${from} and effective_at < ${to}
    group by 1, 2, 3 order by max(effective_at), 1`);
  if (rows.length === 0) return [];
  const ids = rows.map(({ id }) => movementIdOf(id));
  const known = await ctx.db
    .select()
    .from(payouts)
    .where(or(inArray(payouts.movementId, ids), inArray(payouts.returnId, ids)));
  const itemised = await findItemised(ctx, known);
  return rows.map(({ net, ...row }) => {
    const id = movementIdOf(row.id);
    const payout = known.find(
      (each) => each.sourceId === row.sourceId && [each.movementId, each.returnId].includes(id),
    );
    const carries = toMicros(net) > 0n && !payout?.endedAt;
    // An id with a colon was made up from a statement's row, and means nothing to the bank.
    const name = payout?.externalId ?? id;
    const reference =
      ((name.includes(":") && payout?.bankReference) || name) + (payout?.returnId === id ? ", returned" : "");
    return { ...row, reference, carries, itemised: carries && payout && itemised.has(payout.id) ? payout : undefined };
  });
}

/** For each of these ids that is a payout's return, the day on which that payout was sent. */
export async function readDaysSent(ctx: Context, ids: string[], timeZone: string): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const returned = await ctx.db
    .select()
    .from(payouts)
    .where(inArray(payouts.returnId, ids.map(movementIdOf)));
  return new Map(
    returned.map(({ sourceId, returnId, sentAt }) => [movementKey(sourceId, returnId ?? ""), dayOf(sentAt, timeZone)]),
  );
}

/**
 * A relation with a row for each payment that the deposits carried. What belongs to no payment, such as an account fee,
 * is known by its amount.
 */
export function carriedBy(deposits: MonthDeposit[]): SQL | undefined {
  const items = deposits.flatMap(({ id, day, sourceId, itemised }) =>
    itemised
      ? sql`select ${id}::text as deposit, ${day}::date as sent_on, ${sourceId}::integer as source_id,
          kind, payment, currency, amount from ${itemsOf(itemised)}`
      : [],
  );
  if (items.length === 0) return undefined;
  return sql`(
    select item.source_id, coalesce(payments.id::text, aliases.payment_id::text, item.currency || item.amount) as subject,
      array_agg(item.kind) as kinds, array_agg(sent_on) as days, array_agg(deposit) as deposits
    from (${sql.join(items, sql` union all `)}) item
    left join payments on external_id = payment and payments.source_id + 0 = item.source_id and merged_into is null
    left join payment_aliases aliases on alias = payment and aliases.source_id + 0 = item.source_id and not shared
    group by 1, 2)`;
}

/** Where a provider does not say, a payout is taken to carry the days since the one before it. */
export function depositAfter(
  deposits: MonthDeposit[],
  { debit, credit, source, currency, day }: Flow & { day: string },
) {
  // Money between the bank and the provider is a line of the bank statement by itself, and would change the deposit's.
  if (![debit, credit].includes("provider_balance") || [debit, credit].includes("bank")) return null;
  const next = deposits.find(
    (deposit) => deposit.carries && deposit.source === source && deposit.currency === currency && deposit.day > day,
  );
  return next && !next.itemised ? next.id : null;
}
