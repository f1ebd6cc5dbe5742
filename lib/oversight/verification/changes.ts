// Finds the records that a change concerns. Postgres stamps each row with the transaction that wrote it, so booking
// keeps no list for this, and a commit is found however late it comes and whatever time its rows bear.
import { and, eq, gt, sql } from "drizzle-orm";
import { verificationKeys, type RecordKind, type Verification } from "@/db/schema/verifications";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context, Transaction } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";

/** 16 MiB. */
const PAGES_PER_STEP = 2048;
const KEYS_FORGOTTEN_AT_ONCE = 50_000;

const OF_PAYMENT = "select 'payment', payment_id::text from changed";
const OF_INVOICE = "select 'invoice', invoice_id::text from changed";
const OF_WALLET = "select 'wallet', wallet_id::text from changed";
const own = (kind: RecordKind) => `select '${kind}', id::text from changed`;

/** For each table, the columns to read of its changed rows, and the kinds and keys of the records that those concern. */
const CONCERNS: Record<string, [columns: string, ...records: string[]]> = {
  payments: ["id", own("payment")],
  notifications: ["id, payment_id", own("notification"), OF_PAYMENT],
  transfers: [
    "id, key, kind, payment_id, invoice_id, effective_at",
    own("transfer"),
    OF_PAYMENT,
    OF_INVOICE,
    "select 'day', (effective_at at time zone zone)::date::text from changed, company_zone",
    "select 'top_up', top_ups.id::text from changed join top_ups on key = 'top_up:' || top_ups.id where key like 'top_up:%'",
    "select 'top_up', top_ups.id::text from changed join top_ups using (payment_id) where changed.kind = 'top_up'",
  ],
  ledger_totals: ["day", "select 'day', day::text from changed"],
  refunds: ["payment_id", OF_PAYMENT],
  disputes: ["payment_id", OF_PAYMENT],
  invoices: [
    "id, reference",
    own("invoice"),
    "select 'payment', paid.id::text from changed, lateral (select id from payments where reference = changed.reference offset 0) paid",
    "select 'payment', payment_id::text from changed, lateral (select payment_id from transfers where invoice_id = changed.id offset 0) allocated",
    "select 'payment', payment_id::text from changed, lateral (select payment_id from decisions where invoice_id = changed.id offset 0) matched",
  ],
  decisions: ["payment_id, invoice_id", OF_PAYMENT, OF_INVOICE],
  exceptions: [
    "payment_id, invoice_id, notification_id",
    OF_PAYMENT,
    OF_INVOICE,
    "select 'notification', notification_id::text from changed",
  ],
  users: [
    "id, removed_at",
    "select 'notification', notification_id::text from changed join exceptions on owner_id = changed.id and status = 'open' where removed_at is not null",
  ],
  wallets: ["id", own("wallet")],
  wallet_entries: [
    "wallet_id, sequence",
    OF_WALLET,
    "select 'wallet_entry', wallet_id || ' ' || sequence from changed",
  ],
  holds: ["wallet_id", OF_WALLET],
  top_ups: ["id, payment_id", own("top_up"), OF_PAYMENT],
};
const TABLES = Object.keys(CONCERNS);

export const SEARCH_START = `${TABLES[0]} 0`;

/**
 * Notes what changed in the next pages, and gives where to go on. A row that moves meanwhile has been written again,
 * which the next verification finds.
 */
export async function searchPages(tx: Transaction, run: Verification, cursor: string): Promise<string | null> {
  const [table = "", first] = cursor.split(" ");
  const [columns, ...records] = found(CONCERNS[table], "table");
  const end = Number(first) + PAGES_PER_STEP;
  const { timeZone } = await readCompany(tx);
  // A row from before the transaction ids wrapped around can pass for a new one, and is then checked for nothing.
  const [size] = await tx.db.execute<{ pages: number }>(sql`
    with company_zone as (select ${timeZone}::text as zone), changed as materialized (
      select ${sql.raw(columns)} from ${sql.identifier(table)}
      where ctid >= ${`(${first},0)`}::tid and ctid < ${`(${end},0)`}::tid
        and age(xmin) between 0 and (select age(${run.sinceXid}::xid8::xid))
    ), noted as (
      insert into ${verificationKeys} select distinct ${run.id}::uuid, kind, key collate "C"
      from (${sql.raw(records.join(" union all "))}) concerned(kind, key) where key is not null
      on conflict do nothing
    )
    select (pg_relation_size(${table}::regclass) / current_setting('block_size')::integer)::float8 as pages`);
  if (end < (size?.pages ?? 0)) return `${table} ${end}`;
  const next = TABLES[TABLES.indexOf(table) + 1];
  return next ? `${next} 0` : null;
}

/** The next of the keys that were noted. */
export async function changedKeys(ctx: Context, run: Verification, ofKind: RecordKind, limit: number) {
  const { verificationId, kind, key } = verificationKeys;
  const rows = await ctx.db
    .select({ key })
    .from(verificationKeys)
    .where(and(eq(verificationId, run.id), eq(kind, ofKind), gt(key, run.cursor ?? "")))
    .orderBy(key)
    .limit(limit);
  return rows.map((row) => row.key);
}

/** Drops some keys of a finished verification and of those before it, and says whether there may be more. */
export async function forgetKeys(ctx: Context, finished: Verification): Promise<boolean> {
  const [dropped] = await ctx.db.execute<{ count: number }>(sql`
    with dropped as (
      delete from ${verificationKeys} where ctid = any(array(
        select ctid from ${verificationKeys} where verification_id <= ${finished.id}
        limit ${KEYS_FORGOTTEN_AT_ONCE} for update skip locked))
      returning 1
    ) select count(*)::integer from dropped`);
  return dropped?.count === KEYS_FORGOTTEN_AT_ONCE;
}
