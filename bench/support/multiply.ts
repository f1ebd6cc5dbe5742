// Grows a database by copying its records into earlier stretches of time, under new ids. Totals follow by their triggers.
import { DAY_MS } from "@/lib/kernel/durations";
import type { Scratch } from "@/tools/scratch/installation";

const SPAN_MS = 360 * DAY_MS;

/** Each table, with the column whose id gives a copy its times. */
const TABLES = {
  notifications: "id",
  transfers: "id",
  receipts: "id",
  payments: "id",
  messages: "subject_id",
  payment_aliases: "payment_id",
  attempts: "notification_id",
  message_attempts: undefined,
  invoices: "id",
  exceptions: "id",
  exception_events: "id",
};
const RECORD_IDS = ["id", "notification_id", "payment_id", "invoice_id", "subject_id", "exception_id", "merged_into"];
const PROVIDER_IDS = ["external_id", "reference", "alias", "key"];

interface Column {
  name: string;
  type: string;
}

/** The originals were made between `firstMs` and `lastMs`. Each copy stretches that over its share of a year. */
function copyExpressions(firstMs: number, lastMs: number, copies: number) {
  const windowMs = Math.floor(SPAN_MS / copies);
  const stretch = Math.floor(windowMs / (lastMs - firstMs + 1));
  const msOf = (id: string) =>
    `(${firstMs} - copy * ${windowMs}::bigint + (('x' || left(encode(uuid_send(${id}), 'hex'), 12))::bit(48)::bigint - ${firstMs}) * ${stretch})`;
  const hexOf = (id: string) => `lpad(to_hex(${msOf(id)}), 12, '0') || right(encode(uuid_send(${id}), 'hex'), 20)`;
  return ({ name, type }: Column, table: string, anchor: string | undefined): string => {
    if (table === "messages" && name === "id") return "'msg_' || left(encode(sha256((id || copy)::bytea), 'hex'), 44)";
    if (name === "seq") return "seq - copy * 10000000::bigint";
    if (RECORD_IDS.includes(name)) return `(${hexOf(name)})::uuid`;
    if (PROVIDER_IDS.includes(name)) return `left(${name}, -10) || upper(left(md5(${name} || copy), 10))`;
    if (anchor && type === "timestamptz")
      return `case when "${name}" is not null then to_timestamp(${msOf(anchor)} / 1000.0::float8) end`;
    return `"${name}"`;
  };
}

export async function multiply({ sql }: Scratch, copies: number, made: { firstMs: number; lastMs: number }) {
  const expression = copyExpressions(made.firstMs, made.lastMs, copies);
  const tables = Object.entries(TABLES).values();
  async function copyTables(): Promise<void> {
    for (const [table, anchor] of tables) {
      const columns = await sql<Column[]>`
        select column_name as name, udt_name as type from information_schema.columns
        where table_name = ${table} and table_schema = 'public' and is_generated = 'NEVER'`;
      const totals =
        await sql`select tgname from pg_trigger where tgrelid = ${table}::regclass and tgname like 'total%'`;
      // As a replica it skips the foreign keys, which hold by construction, so tables can be filled in any order.
      await sql.begin((tx) =>
        tx.unsafe(`
          set local session_replication_role = replica;
          ${totals.map(({ tgname }) => `alter table ${table} enable always trigger ${String(tgname)};`).join("")}
          create temp table originals on commit drop as table ${table};
          insert into ${table} (${columns.map(({ name }) => `"${name}"`).join()}) overriding system value
          select ${columns.map((column) => expression(column, table, anchor)).join()}
          from generate_series(${copies}, 1, -1) copy, lateral (select * from originals where copy > 0 offset 0) original`),
      );
      await sql`vacuum analyze ${sql(table)}`;
    }
  }
  await Promise.all([copyTables(), copyTables()]);
}
