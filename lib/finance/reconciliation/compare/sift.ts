// SQL sets aside the payments on which both sides plainly agree. Only the rest, the suspects, are judged.
import { sql, type SQL } from "drizzle-orm";
import type { Terms } from "@/db/formats/official";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import type { StagedRow, Staging } from "./staging";

const MAX_ROWS_PER_PAYMENT = 1000;
/**
 * The memory is enough for a million payments a side to meet; Postgres spills to disk beyond it. Staged rows have no
 * index, so a nested loop, which stale statistics invite, would take quadratic time.
 */
const PLANNER_SETTINGS = `
  set local work_mem = '192MB'; set local jit = off; set local default_statistics_target = 5;
  set local max_parallel_workers_per_gather = 0; set local enable_nestloop = off`;

export type Agreed = { currency: string; count: number; paid: number; amount: string; refunded: string };

export interface Sifted {
  agreed: Agreed[];
  /** Rows of a file that lie outside the range, about payments that do so too. */
  outside: number;
  suspects: number;
}

/** A row may name a payment by one of its charges, and we may know a payment only by one. */
async function resolveAliases(tx: Transaction, { official }: Staging, sourceId: number, hasAliases: boolean) {
  const [known] = await tx.db.execute(sql`select from payment_aliases where source_id = ${sourceId} limit 1`);
  if (known)
    await tx.db.execute(sql`
      update ${official} o set key = p.external_id from payment_aliases a join payments p on p.id = a.payment_id
      where a.alias = o.key and a.source_id = ${sourceId} and not a.shared and p.merged_into is null and p.external_id <> o.key`);
  if (hasAliases)
    await tx.db.execute(sql`
      update ${official} o set key = p.external_id from payments p
      where p.external_id = o.alias and p.source_id = ${sourceId} and p.merged_into is null and o.alias <> o.key`);
}

async function findRepeats(tx: Transaction, { official, repeats }: Staging): Promise<void> {
  await tx.db.execute(
    sql`create unlogged table ${repeats} as
    select key, count(*) as rows from ${official} where in_range group by key having count(*) > 1`,
  );
}

async function findDifferences(
  tx: Transaction,
  { official, differences }: Staging,
  sourceId: number,
  { from, to }: Terms,
) {
  await tx.db.execute(sql`
    create unlogged table ${differences} as
    with ours as (
      select external_id, status, currency, case status when 'paid' then received else amount end as amount, refunded, fees
      from payments
      where source_id = ${sourceId} and merged_into is null and status is not null
        and coalesce(paid_at, created_at) >= ${new Date(from)} and coalesce(paid_at, created_at) < ${new Date(to)}
    )
    select coalesce(o.key, p.external_id) as key from ${official} o full join ours p on p.external_id = o.key
    where case
      when o.key is null then p.status = 'paid'
      when p.external_id is null then o.in_range
      else (
        o.in_range and o.kind in ('payment', 'capture')
        and o.status = p.status and o.currency = p.currency and o.amount = p.amount
        and (o.refunded is null or o.refunded = p.refunded)
        and (o.fee is null or o.fee = coalesce((p.fees ->> o.fee_currency)::numeric, 0))
      ) is not true
    end`);
}

/** Payments with several rows, and those with a gap that may have healed, are suspects however well they agree. */
async function nameSuspects(tx: Transaction, { official, repeats, differences, names }: Staging, sourceId: number) {
  await tx.db.execute(sql`
    create unlogged table ${names} as
    select key from ${differences} union select key from ${repeats}
    union
    select external_id from gaps where source_id = ${sourceId} and not healed
      and exists (select from ${official} where key = external_id and in_range)`);
  await tx.db.execute(sql`analyze ${names}`);
}

async function gatherSuspects(tx: Transaction, { official, names, suspects }: Staging): Promise<number> {
  await tx.db.execute(sql`
    create unlogged table ${suspects} as
    select key, count(line) as count, json_agg(o order by line) filter (where line is not null and place <= ${MAX_ROWS_PER_PAYMENT}) as rows
    from ${names} left join (
      select line, key, alias, kind, status, currency, amount::text, refunded::text, fee::text, fee_currency, at, rest,
        row_number() over (partition by key) as place
      from ${official} where key in (select key from ${names})
    ) o using (key)
    group by key`);
  await tx.db.execute(sql`create index on ${suspects} (key)`);
  const [counted] = await tx.db.execute<{ count: number; crowded: string | null }>(
    sql`select count(*)::integer, min(key) filter (where count > ${MAX_ROWS_PER_PAYMENT}) as crowded from ${suspects}`,
  );
  if (counted?.crowded)
    throw new Unreadable(
      `The id "${excerpt(counted.crowded, 60)}" is on more than ${MAX_ROWS_PER_PAYMENT} lines. Is that column the payment's id?`,
      "columns",
    );
  return counted?.count ?? 0;
}

const totalsOf = (rows: SQL) => sql`
  select in_range, currency, status, count(*), sum(amount) as amount, sum(refunded) as refunded from ${rows} group by 1, 2, 3`;

const totalAll = (tx: Transaction, { official, totals }: Staging) =>
  tx.db.execute(sql`create unlogged table ${totals} as ${totalsOf(official)}`);

const totalTheRest = (tx: Transaction, { official, names, totals }: Staging) =>
  tx.db.execute<Agreed & { inRange: boolean }>(sql`
    with suspected as (${totalsOf(sql`${official} where key in (select key from ${names})`)})
    select in_range as "inRange", currency, sum(sign * count)::integer as count,
      coalesce(sum(sign * count) filter (where status = 'paid'), 0)::integer as paid,
      coalesce(sum(sign * amount) filter (where status = 'paid'), 0)::numeric(30, 6) as amount,
      coalesce(sum(sign * refunded) filter (where status = 'paid'), 0)::numeric(30, 6) as refunded
    from (select 1 as sign, * from ${totals} union all select -1, * from suspected) signed
    group by 1, 2 having sum(sign * count) > 0`);

export async function sift(
  ctx: Context,
  staging: Staging,
  sourceId: number,
  terms: Terms,
  hasAliases: boolean,
): Promise<Sifted> {
  const step = <T>(work: (tx: Transaction) => Promise<T>) =>
    transaction(
      ctx,
      async (tx) => {
        await tx.db.execute(sql.raw(PLANNER_SETTINGS));
        return work(tx);
      },
      { statementLimitMs: HOUR_MS },
    );
  await step(async (tx) => {
    await tx.db.execute(sql`analyze ${staging.official} (key, in_range, currency)`);
    await resolveAliases(tx, staging, sourceId, hasAliases);
  });
  // Postgres runs a full join in one process, so the steps that don't depend on each other go side by side.
  await Promise.all([
    step((tx) => findDifferences(tx, staging, sourceId, terms)),
    step((tx) => findRepeats(tx, staging).then(() => totalAll(tx, staging))),
  ]);
  await step((tx) => nameSuspects(tx, staging, sourceId));
  const [suspects, totals] = await Promise.all([
    step((tx) => gatherSuspects(tx, staging)),
    step((tx) => totalTheRest(tx, staging)),
  ]);
  const outside = totals.reduce((count, row) => count + (row.inRange ? 0 : row.count), 0);
  return { agreed: totals.filter(({ inRange }) => inRange), outside, suspects };
}

export type Suspect = { key: string; rows: StagedRow[] | null };

export async function* suspectsIn(
  ctx: Context,
  { suspects }: Staging,
  batchRows: number,
  among = sql`true`,
): AsyncGenerator<Suspect[]> {
  for (let after: string | undefined = ""; after !== undefined;) {
    const batch: Suspect[] = await ctx.db.execute<Suspect>(
      sql`select key, rows from ${suspects} where key > ${after} and ${among} order by key limit ${batchRows}`,
    );
    after = batch.at(-1)?.key;
    if (batch.length > 0) yield batch;
  }
}
