// Grows a database by copying its records into earlier stretches of time, under new ids. Totals follow by their triggers.
import type { TransactionSql } from "postgres";
import { DAY_MS } from "@/lib/kernel/durations";
import { seededRandom } from "@/lib/providers/sampling/random";
import type { Scratch } from "@/tools/scratch/installation";

const SPAN_MS = 360 * DAY_MS;
const DIGITS = "0123456789";

/** Each table, the largest first, with the column whose id gives a copy its times. */
const TABLES = `
  search_terms notifications:id transfers:id receipts:id payments:id messages:subject_id attempts:notification_id
  payment_aliases message_attempts backlog refunds:id disputes:id payment_notes:id invoices:id payable_names
  exceptions:id exception_events:id decisions:id proposals:id audit_log:id audit_records rejections:id
  wallets:id wallet_entries:id holds:id recurring_charges:id top_ups:id top_up_steps:id
  reconciliations:id gaps:id reconciliation_gaps listings outages:id payouts:id payout_items payout_arrivals:payout_id
  bank_statements:id bank_periods:statement_id bank_lines:id bank_shares bulk_replay_items replays:id shadow_gaps:id`
  .trim()
  .split(/\s+/)
  .map((entry) => entry.split(":") as [table: string, anchor?: string]);

/** The rows of a table that are copied, where not all are. Other kinds of terms are made afresh. */
const COPIED: Record<string, string> = { search_terms: "kind = 'payment'", outages: `"to" is not null` };

const RECORD_ID =
  /^(id|merged_into|(open_)?top_up_key|(notification|payment|invoice|subject|exception|record|target|wallet|hold|proposal|decision|entry|reconciliation|gap|payout|statement|period|line)_id)$/;
const UNIQUE_TEXT = /\.(external_id|alias|key|digest|news_key|movement_id|return_id)$|^payouts\.batch$/;
/** A copy gives the worker nothing to do. */
const CALLS_FOR_WORK = /\.(due_by|charges_check_at)$/;

export interface Originals {
  /** Most were made in this time, which each copy stretches over its share of a year. */
  firstMs: number;
  lastMs: number;
  /** Records that are not copied. They gain the copies of their parts, as a run does its gaps. */
  growing: string[];
}

interface Column {
  name: string;
  type: string;
}

const msOf = (id: string) => `('x' || left(encode(uuid_send(${id}), 'hex'), 12))::bit(48)::bigint`;

/** Swapping digits turns a reference's search terms into those of its copy, so that millions need not be made anew. */
function copied(table: string, { name, type }: Column, anchor: string | undefined): string {
  const [column, path] = [`original."${name}"`, `${table}.${name}`];
  const withOtherDigits = `translate(${column}, '${DIGITS}', digits)`;
  const shiftMs = `(start_ms + ${anchor}_offset - ${anchor}_ms)`;
  if (type === "uuid" && RECORD_ID.test(name))
    return `coalesce((lpad(to_hex(start_ms + ${name}_offset), 12, '0') || ${name}_tail)::uuid, ${column})`;
  if (path === "messages.id") return `'msg_' || left(encode(sha256((${column} || copy)::bytea), 'hex'), 44)`;
  if (path === "bank_lines.fingerprint") return `md5(${column}::text || copy)::uuid`;
  if (path === "payments.reference") return withOtherDigits;
  if (path === "search_terms.term") return `case when personal then ${column} else ${withOtherDigits} end`;
  if (name === "reference" || name === "anchor") return `${withOtherDigits} || '-' || copy`;
  if (name === "seq") return `${column} - copy * 10000000::bigint`;
  if (UNIQUE_TEXT.test(path)) return `left(${column}, -10) || upper(left(md5(${column} || copy), 10))`;
  if (CALLS_FOR_WORK.test(path)) return "null";
  if (anchor && type === "timestamptz") return `${column} + ${shiftMs} * interval '1 ms'`;
  if (anchor && type === "date") return `${column} + (${shiftMs} / ${DAY_MS})::int`;
  return column;
}

/** Sorting a table once is several times cheaper than keeping its indexes row by row. */
async function withoutIndexes(tx: TransactionSql, table: string, fill: () => Promise<unknown>): Promise<void> {
  const indexes = await tx<{ remove: string; restore: string }[]>`
    select coalesce('alter table ' || ${table} || ' drop constraint ' || quote_ident(conname), 'drop index ' || indexrelid::regclass) as remove,
      coalesce('alter table ' || ${table} || ' add constraint ' || quote_ident(conname) || ' ' || pg_get_constraintdef(own.oid),
        pg_get_indexdef(indexrelid)) as restore
    from pg_index left join pg_constraint own on conindid = indexrelid and contype <> 'f'
    where indrelid = ${table}::text::regclass
      and not exists (select from pg_constraint where conindid = indexrelid and contype = 'f')`;
  for (const { remove } of indexes) await tx.unsafe(remove);
  await fill();
  for (const { restore } of indexes) await tx.unsafe(restore);
}

export async function multiply({ sql }: Pick<Scratch, "sql">, copies: number, { firstMs, lastMs, growing }: Originals) {
  const windowMs = Math.floor(SPAN_MS / copies);
  const stretch = Math.floor(windowMs / (lastMs - firstMs + 1));
  const random = seededRandom("digits");
  const digits = Array.from({ length: copies }, () => random.shuffle([...DIGITS]).join(""));
  const isGrowing = (id: string) => `${id} = any('{${growing.join()}}')`;
  // Some ids are hashes, and tell no time.
  const partsOf = (id: string) => `
    case when ${msOf(id)} between ${firstMs - SPAN_MS} and ${lastMs} then ${msOf(id)} else ${lastMs} end as ${id}_ms,
    (abs(${msOf(id)} - ${firstMs})::numeric * ${stretch} % ${windowMs})::bigint as ${id}_offset,
    case when not ${isGrowing(id)} then right(encode(uuid_send(${id}), 'hex'), 20) end as ${id}_tail`;

  async function copyTable(tx: TransactionSql, table: string, anchor: string | undefined): Promise<void> {
    const columns = await tx<Column[]>`
      select column_name as name, udt_name as type from information_schema.columns
      where table_name = ${table} and table_schema = 'public' and is_generated = 'NEVER'`;
    const ids = columns.filter(({ name, type }) => type === "uuid" && RECORD_ID.test(name)).map(({ name }) => name);
    const key = ids.find((name) => name === "id" || name === "target_id");
    const totals = await tx<{ name: string }[]>`
      select tgname as name from pg_trigger where tgrelid = ${table}::regclass and tgname ~ '^total|^trend_new'`;
    const switchTotals = (how: string) =>
      totals.map(({ name }) => `alter table ${table} ${how} trigger ${name};`).join("");
    // As a replica it skips the foreign keys, which hold by construction, so tables can be filled in any order.
    await tx.unsafe(`
      set local session_replication_role = replica; set local maintenance_work_mem = '1GB'; set local work_mem = '256MB';
      set local max_parallel_maintenance_workers = 0;
      create temp table originals on commit drop as select ${["*", ...ids.map(partsOf)].join()} from ${table}
      where ${COPIED[table] ?? "true"} ${key ? `and not ${isGrowing(key)}` : ""}
      ${anchor ? `order by ${anchor}` : ""}`);
    await withoutIndexes(tx, table, () =>
      tx.unsafe(`
        ${switchTotals("enable always")}
        insert into ${table} (${columns.map(({ name }) => `"${name}"`).join()}) overriding system value
        select ${columns.map((column) => copied(table, column, anchor)).join()}
        from (select copy, ('{${digits.join()}}'::text[])[copy] as digits, ${firstMs} - copy * ${windowMs}::bigint as start_ms
            from generate_series(${copies}, 1, -1) copy offset 0) copies,
          lateral (select * from originals where copy > 0 offset 0) original;
        ${switchTotals("enable")}`),
    );
  }

  const tables = TABLES.values();
  async function copyTables(): Promise<void> {
    for (const [table, anchor] of tables) await sql.begin((tx) => copyTable(tx, table, anchor));
  }
  await Promise.all([copyTables(), copyTables()]);
}
