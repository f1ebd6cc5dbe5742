// One pass in SQL sets aside the payments on which both sides plainly agree. Only the rest, the suspects, are judged.
import { sql } from "drizzle-orm";
import { transaction, type Context } from "@/lib/context";
import { HOUR_MS } from "@/lib/durations";
import { Unreadable } from "@/lib/statements/mapping";
import { excerpt } from "@/lib/text";
import type { Terms } from "./sides";
import type { StagedRow, Staging } from "./staging";

const MAX_ROWS_PER_PAYMENT = 1000;
/** Enough for a million payments a side to meet in memory. Postgres spills to disk beyond it. */
const WORK_MEMORY = "192MB";

export type Agreed = { currency: string; count: number; paid: number; amount: string; refunded: string };

export interface Sifted {
  agreed: Agreed[];
  /** Rows of a file that lie outside the range, about payments that do so too. */
  outside: number;
  suspects: number;
}

/** A row may name a payment by one of its charges, and we may know a payment only by one. */
async function resolveAliases(tx: Context, { official }: Staging, sourceId: number, hasAliases: boolean) {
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

/** Payments with several rows, and those with a gap that may have healed, are suspects however well they agree. */
async function listForCloserLook(tx: Context, { official, closer }: Staging, sourceId: number): Promise<void> {
  await tx.db.execute(sql`
    create unlogged table ${closer} as select key, max(rows) as rows from (
      select key, count(*) as rows from ${official} group by key having count(*) > 1
      union all
      select external_id, 0 from gaps where source_id = ${sourceId} and not healed
    ) keys group by key`);
  await tx.db.execute(sql`analyze ${closer}`);
  const [crowded] = await tx.db.execute<{ key: string; rows: string }>(
    sql`select key, rows from ${closer} where rows > ${MAX_ROWS_PER_PAYMENT} limit 1`,
  );
  if (crowded)
    throw new Unreadable(
      `The id "${excerpt(crowded.key, 60)}" is on ${crowded.rows} lines; one payment may have ${MAX_ROWS_PER_PAYMENT}. Is that column the payment's id?`,
      "columns",
    );
}

async function findSuspects(tx: Context, staging: Staging, sourceId: number, { from, to }: Terms): Promise<void> {
  const { official, closer, findings, suspects } = staging;
  await tx.db.execute(sql`
    create unlogged table ${findings} as
    with ours as (
      select external_id, status, currency, case status when 'paid' then received else amount end as amount, refunded, fees
      from payments
      where source_id = ${sourceId} and merged_into is null and status is not null
        and coalesce(paid_at, created_at) >= ${new Date(from)} and coalesce(paid_at, created_at) < ${new Date(to)}
    )
    select
      case when p.external_id is null then case when o.in_range then o.key end
        when closer.key is null and o.kind in ('payment', 'capture')
          and o.status = p.status and o.currency = p.currency and o.amount = p.amount
          and (o.refunded is null or o.refunded = p.refunded)
          and (o.fee is null or o.fee = coalesce((p.fees ->> o.fee_currency)::numeric, 0))
        then null else p.external_id end as key,
      p.currency, o.status = 'paid' as paid, count(*) as count, sum(o.amount) as amount, sum(o.refunded) as refunded
    from ${official} o left join ${closer} closer using (key) full join ours p on p.external_id = o.key
    where o.key is not null or p.status = 'paid'
    group by 1, 2, 3`);
  await tx.db.execute(sql`analyze ${findings} (key)`);
  await tx.db.execute(sql`
    create unlogged table ${suspects} as
    select suspect.key, json_agg(o order by o.line) filter (where o.line is not null) as rows
    from (select distinct key from ${findings} where key is not null) suspect
    left join (
      select line, key, alias, kind, status, currency, amount::text, refunded::text, fee::text, fee_currency, at, rest from ${official}
    ) o on o.key = suspect.key and exists (select from ${findings} where key is not null)
    group by suspect.key`);
  await tx.db.execute(sql`create index on ${suspects} (key)`);
}

export function sift(
  ctx: Context,
  staging: Staging,
  sourceId: number,
  terms: Terms,
  hasAliases: boolean,
): Promise<Sifted> {
  return transaction(
    ctx,
    async (tx) => {
      await tx.db.execute(
        sql.raw(`set local work_mem = '${WORK_MEMORY}'; set local jit = off; set local default_statistics_target = 5`),
      );
      await tx.db.execute(sql`analyze ${staging.official} (key)`);
      await resolveAliases(tx, staging, sourceId, hasAliases);
      await listForCloserLook(tx, staging, sourceId);
      await findSuspects(tx, staging, sourceId, terms);
      const totals = await tx.db.execute<Agreed | { currency: null; count: number }>(sql`
        select currency, sum(count)::integer as count, coalesce(sum(count) filter (where paid), 0)::integer as paid,
          coalesce(sum(amount) filter (where paid), 0)::numeric(30, 6) as amount,
          coalesce(sum(refunded) filter (where paid), 0)::numeric(30, 6) as refunded
        from ${staging.findings} where key is null group by currency`);
      const [counted] = await tx.db.execute<{ count: number }>(sql`select count(*)::integer from ${staging.suspects}`);
      return {
        agreed: totals.filter((row) => row.currency !== null),
        outside: totals.find(({ currency }) => currency === null)?.count ?? 0,
        suspects: counted?.count ?? 0,
      };
    },
    { statementLimitMs: HOUR_MS },
  );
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
