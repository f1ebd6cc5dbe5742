// SQL sets aside the payments on which both sides plainly agree. Only the rest, the suspects, are judged.
import { sql, type SQL } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Terms } from "@/db/formats/official";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import { followGapsOfCharges, pairBareCharges } from "./bare-charges";
import { adoptOrphans } from "./orphans";
import { lists } from "./rows";
import { createStaged, type StagedRow, type Staging } from "./staging";

const MAX_ROWS_PER_PAYMENT = 1000;
/**
 * The memory is enough for a million payments a side to meet; Postgres spills to disk beyond it. Staged rows have no
 * index, so a nested loop, which stale statistics invite, would take quadratic time.
 */
const PLANNER_SETTINGS = `
  set local work_mem = '192MB'; set local jit = off; set local default_statistics_target = 5;
  set local max_parallel_workers_per_gather = 0; set local enable_nestloop = off`;

/** Rows that need no judging: those on which both sides agree, and those outside the range whose payments are too. */
export type Passed = {
  inRange: boolean;
  isPaid: boolean;
  currency: string;
  count: number;
  amount: string;
  refunded: string;
  signed: string;
  signedCurrency: string;
};

/** What there is to resolve among the staged rows. */
export interface Naming {
  /** Some name a charge as well as its payment. */
  hasAliases: boolean;
  /** Some name only a charge. */
  hasBareCharges?: boolean;
  /** Some refunds or disputes name no payment. */
  hasOrphans?: boolean;
  /** Further payments to judge, whether or not they are listed. */
  awaited?: string[];
}

export interface Sifted {
  passed: Passed[];
  suspects: number;
}

const step = <T>(ctx: Context, work: (tx: Transaction) => Promise<T>) =>
  transaction(
    ctx,
    async (tx) => {
      await tx.db.execute(sql.raw(PLANNER_SETTINGS));
      return work(tx);
    },
    { statementLimitMs: HOUR_MS },
  );

const bookedIn = (sourceId: number, { from, to }: Terms) => sql`payments
  where source_id = ${sourceId} and merged_into is null and status is not null
    and coalesce(paid_at, created_at) >= ${new Date(from)} and coalesce(paid_at, created_at) < ${new Date(to)}`;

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

async function findRepeats(tx: Transaction, staging: Staging): Promise<void> {
  const { official } = staging;
  await createStaged(
    tx,
    staging,
    "repeats",
    sql`as
    select key from ${official} where in_range group by key having count(*) > 1`,
  );
}

async function findDifferences(tx: Transaction, staging: Staging, sourceId: number, terms: Terms) {
  const { official } = staging;
  await createStaged(
    tx,
    staging,
    "differences",
    sql`as
    with ours as (
      select external_id, status, currency, case status when 'paid' then received else amount end as amount, refunded, fees
      from ${bookedIn(sourceId, terms)}
    )
    select coalesce(o.key, p.external_id) as key from ${official} o full join ours p on p.external_id = o.key
    where case
      when o.key is null then ${lists(terms, "payment") ? sql`p.status = 'paid'` : sql`false`}
      when p.external_id is null then o.in_range
      else (
        o.in_range and o.kind in ('payment', 'capture')
        and o.status = p.status and o.currency = p.currency and o.amount = p.amount
        and (o.refunded is null or o.refunded = p.refunded)
        and (o.fee is null or o.fee = coalesce((p.fees ->> o.fee_currency)::numeric, 0))
      ) is not true
    end`,
  );
}

/** The payments that a refund or dispute was booked for in the range, if the records should list it. */
function withPartsDue(sourceId: number, terms: Terms): SQL {
  const kinds = ["refund", "dispute"].filter((kind) => lists(terms, kind)).map((kind) => `'${kind}'`);
  if (kinds.length === 0) return sql``;
  const within = (time: SQL) => sql`${time} >= ${new Date(terms.from)} and ${time} < ${new Date(terms.to)}`;
  const booked = sql`select payment_id from transfers where kind in (${sql.raw(kinds.join())}) and source_id = ${sourceId}`;
  return sql`union select (select external_id from payments where id = payment_id) from (
    ${booked} and ${within(sql`effective_at`)}
    union ${booked} and belongs_at is not null and effective_at >= ${new Date(terms.from)} and ${within(sql`belongs_at`)}
  ) due`;
}

/** Payments with several rows, and those with a gap that may have healed, are suspects however well they agree. */
async function nameSuspects(tx: Transaction, staging: Staging, sourceId: number, terms: Terms, awaited: string[]) {
  const { official, repeats, differences, totals, names } = staging;
  // Postgres hashes the subquery's side, so that is the gaps and not the rows.
  const unhealed = sql`select external_id from gaps where source_id = ${sourceId} and not healed`;
  // Postgres asks this once, and spares a file without aliases a pass over its rows.
  const anyHasAlias = sql`exists (select from ${totals} where aliases > 0)`;
  const count = await createStaged(
    tx,
    staging,
    "names",
    sql`as
    select key from ${differences} union select key from ${repeats} union select unnest(${arrayOf(awaited, "text")})
    ${withPartsDue(sourceId, terms)}
    union
    select key from ${official} where in_range and key in (${unhealed})
    union
    select key from ${official} where ${anyHasAlias} and in_range and alias <> key and alias in (${unhealed})`,
  );
  await tx.db.execute(sql`analyze ${names}`);
  return count;
}

/** No later step then reads the rows that passed. */
async function setSuspectsApart(tx: Transaction, staging: Staging): Promise<void> {
  const { official, names, suspected } = staging;
  await createStaged(
    tx,
    staging,
    "suspected",
    sql`as select * from ${official} where key in (select key from ${names})`,
  );
  const [crowded] = await tx.db.execute<{ key: string }>(sql`
    select key from ${suspected} group by key having count(*) > ${MAX_ROWS_PER_PAYMENT} order by key limit 1`);
  if (crowded)
    throw new Unreadable(
      `The id "${excerpt(crowded.key, 60)}" is on more than ${MAX_ROWS_PER_PAYMENT} lines. Is that column the payment's id?`,
      "columns",
    );
}

const totalsOf = (rows: SQL) => sql`
  select in_range, currency, status, kind, signed_currency, count(*), sum(amount) as amount, sum(refunded) as refunded,
    sum(signed) as signed, count(alias) as aliases
  from ${rows} group by 1, 2, 3, 4, 5`;

const totalAll = (tx: Transaction, staging: Staging) =>
  createStaged(tx, staging, "totals", sql`as ${totalsOf(staging.official)}`);

const totalTheRest = (tx: Transaction, { suspected, totals }: Staging) =>
  tx.db.execute<Passed>(sql`
    with judged as (${totalsOf(suspected)})
    select in_range as "inRange", status = 'paid' as "isPaid", currency, coalesce(signed_currency, currency) as "signedCurrency",
      sum(sign * count)::integer as count, sum(sign * amount)::numeric(30, 6) as amount,
      coalesce(sum(sign * refunded), 0)::numeric(30, 6) as refunded,
      sum(sign * coalesce(signed, case when kind in ('refund', 'dispute') then -amount else amount end))::numeric(30, 6) as signed
    from (select 1 as sign, * from ${totals} union all select -1, * from judged) both_ways
    group by 1, 2, 3, 4 having sum(sign * count) > 0`);

export async function sift(
  ctx: Context,
  staging: Staging,
  sourceId: number,
  terms: Terms,
  { hasAliases, hasBareCharges, hasOrphans, awaited = [] }: Naming,
): Promise<Sifted> {
  await step(ctx, async (tx) => {
    await tx.db.execute(sql`analyze ${staging.official} (key, in_range, currency)`);
    if (hasOrphans) await adoptOrphans(tx, staging, sourceId, terms);
    await resolveAliases(tx, staging, sourceId, hasAliases);
    if (!hasBareCharges) return;
    await followGapsOfCharges(tx, staging, sourceId);
    await pairBareCharges(tx, staging, sourceId, terms);
  });
  // Postgres runs a full join in one process, so the steps that don't depend on each other go side by side.
  await Promise.all([
    step(ctx, (tx) => findDifferences(tx, staging, sourceId, terms)),
    step(ctx, (tx) => findRepeats(tx, staging).then(() => totalAll(tx, staging))),
  ]);
  return step(ctx, async (tx) => {
    const suspects = await nameSuspects(tx, staging, sourceId, terms, awaited);
    await setSuspectsApart(tx, staging);
    return { suspects, passed: await totalTheRest(tx, staging) };
  });
}

export type PaidTotal = { side: "official" | "ours"; currency: string; count: number; paid: string };

/** The paid payments of each side. A pull may have several records of one. */
export const totalBothSides = (ctx: Context, { official, totals }: Staging, sourceId: number, terms: Terms) =>
  step(ctx, (tx) => {
    const listed =
      terms.origin === "file"
        ? sql`select currency, count, amount from ${totals} where in_range and status = 'paid' and kind in ('payment', 'capture')`
        : sql`select distinct on (key) currency, 1 as count, amount from ${official} where status = 'paid' order by key, line desc`;
    return tx.db.execute<PaidTotal>(sql`
      select 'official' as side, currency, sum(count)::integer as count, sum(amount)::numeric(30, 6) as paid
      from (${listed}) listed group by currency
      union all
      select 'ours', currency, count(*)::integer, sum(received)::numeric(30, 6)
      from ${bookedIn(sourceId, terms)} and status = 'paid' group by currency`);
  });

/** Readies the suspects for `suspectsIn`: all of them, or a sample, which is the same each time. */
export const gatherSuspects = (ctx: Context, staging: Staging, sampleSize?: number): Promise<void> =>
  step(ctx, async (tx) => {
    const { names, suspected, suspects } = staging;
    const sample = sampleSize === undefined ? sql`` : sql`order by hashtextextended(key, 0) limit ${sampleSize}`;
    await tx.db.execute(sql`drop table if exists ${suspects}`);
    await createStaged(
      tx,
      staging,
      "suspects",
      sql`as
      select key, json_agg(o order by line) filter (where line is not null) as rows
      from (select key from ${names} ${sample}) chosen left join (
        select line, key, alias, kind, status, currency, amount::text, refunded::text, fee::text, fee_currency, at,
          signed::text, signed_currency, rest
        from ${suspected}
      ) o using (key)
      group by key`,
    );
    await tx.db.execute(sql`create index on ${suspects} (key)`);
  });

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
