// Official records wait in unlogged tables of the reconciliation's own, which cost no WAL and are dropped at once.
// A temporary table would hold a connection and a transaction for as long as a pull lasts.
import { sql, type SQL } from "drizzle-orm";
import { withholdFromVisitors } from "@/db/anonymous-grants";
import { copyIn } from "@/db/copy";
import { CopyText } from "@/db/copy-text";
import type { PaymentNews, StatusFact } from "@/db/formats/facts";
import { transaction, type Context } from "@/lib/kernel/context";
import { writeBehind } from "@/lib/kernel/write-behind";
import type { PaymentEntry, Signed } from "@/lib/providers/contract/entries";
import type { OfficialRecord } from "@/lib/providers/contract/records";

const TABLES = [
  "witness",
  "official",
  "movements",
  "unpaired",
  "repeats",
  "differences",
  "totals",
  "names",
  "suspected",
  "suspects",
] as const;
type Table = (typeof TABLES)[number];
export type Staging = Record<Table, SQL> & { leaseId: string };

const COPY_BATCH_BYTES = 1024 * 1024;

const tableName = (leaseId: string, table: string) => `staging_${leaseId.replaceAll("-", "")}_${table}`;

export const stagingOf = (leaseId: string): Staging =>
  ({ ...Object.fromEntries(TABLES.map((table) => [table, sql.raw(tableName(leaseId, table))])), leaseId }) as Staging;

/** Gives its number of rows. Some hosts grant every new table to their visitors, which the same commit takes back. */
export const createStaged = (ctx: Context, staging: Staging, table: Table, definition: SQL): Promise<number> =>
  transaction(ctx, async (tx) => {
    const { count } = await tx.db.execute(sql`create unlogged table ${staging[table]} ${definition}`);
    const name = tableName(staging.leaseId, table);
    await tx.db.execute(sql.raw(withholdFromVisitors([name, `${name}_number_seq`])));
    return count;
  });

/** A row of the `official` table. Whatever the comparison in SQL does not need is JSON in `rest`. */
export interface StagedRow {
  line: number;
  key: string;
  alias: string | null;
  kind: PaymentEntry["kind"] | "record";
  status: PaymentEntry["status"];
  currency: string;
  amount: string;
  refunded: string | null;
  fee: string | null;
  fee_currency: string | null;
  at: number;
  signed: string | null;
  signed_currency: string | null;
  rest: string | null;
}

export function writeEntry(lines: CopyText, entry: PaymentEntry, inRange: boolean): void {
  const { line, externalId, alias, kind, status, currency, amount, refunded, fee, feeCurrency } = entry;
  const { partId, stage, feeId, reference, payer, orphan, early, dueBy, batch, instalment, signed } = entry;
  const hasRest = partId ?? reference ?? payer ?? feeId ?? stage ?? early ?? instalment;
  const rest =
    hasRest === undefined
      ? undefined
      : JSON.stringify({ partId, stage, feeId, reference, payer, orphan, early, dueBy, batch, instalment });
  lines.integer(entry.when.from).integer(line);
  lines.text(inRange ? "t" : "f");
  lines.text(externalId).text(alias).text(kind).text(status).text(currency).text(amount);
  lines.text(refunded).text(fee).text(feeCurrency).text(signed?.amount).text(signed?.currency).text(rest).endRow();
}

/** A record is always judged, so its figures serve only to say what the provider lists in all. */
export function writeRecord(lines: CopyText, number: number, news: PaymentNews, record: OfficialRecord): void {
  const paid = news.facts.find((fact): fact is StatusFact => fact.kind === "status" && fact.status === "paid");
  const amount = paid?.received ?? paid?.amount;
  lines.text().integer(number).text("t");
  lines.text(news.id).text(news.aliases?.[0]).text("record").text(paid?.status).text(paid?.currency).text(amount);
  lines.text().text().text().text().text().text(JSON.stringify(record)).endRow();
}

export function unstage(rows: StagedRow[]): { entries: PaymentEntry[]; records: OfficialRecord[] } {
  const entries: PaymentEntry[] = [];
  // A list that shifts while it is paged gives some records twice.
  const records = new Map<string, OfficialRecord>();
  for (const row of rows) {
    const { line, key, alias, kind, status, currency, amount, refunded, fee, fee_currency, at, signed, rest } = row;
    if (kind === "record") {
      const record = JSON.parse(rest ?? "") as OfficialRecord;
      records.set(record.recordId, record);
      continue;
    }
    const { partId, stage, feeId, reference, payer, orphan, early, dueBy, batch, instalment } = rest
      ? (JSON.parse(rest) as Partial<PaymentEntry>)
      : {};
    entries.push({
      line,
      kind,
      externalId: key,
      alias: alias ?? undefined,
      partId,
      stage,
      orphan,
      early,
      dueBy,
      batch,
      instalment,
      signed: signed === null ? undefined : { amount: signed, currency: row.signed_currency ?? currency },
      status,
      currency,
      amount,
      refunded: refunded ?? undefined,
      fee: fee ?? undefined,
      feeCurrency: fee_currency ?? undefined,
      feeId,
      reference,
      payer,
      when: { from: at, to: at },
    });
  }
  return { entries, records: [...records.values()] };
}

/** Writes rows into `lines`, and yields that after each batch of them. */
type Writer = (lines: CopyText) => AsyncIterable<CopyText>;

async function* blocksOf(writer: Writer): AsyncGenerator<Buffer> {
  const lines = new CopyText();
  for await (const { length } of writer(lines)) if (length >= COPY_BATCH_BYTES) yield lines.take();
  if (lines.length > 0) yield lines.take();
}

/** Copies batches of lines in, reading the next while Postgres takes the last. No connection is held in between. */
export async function stage(ctx: Context, leaseId: string, writer: Writer): Promise<void> {
  const staging = stagingOf(leaseId);
  await createStaged(
    ctx,
    staging,
    "official",
    sql`(
      at bigint, line integer, in_range boolean, key text collate "C", alias text collate "C", kind text, status text collate "C",
      currency text, amount numeric, refunded numeric, fee numeric, fee_currency text,
      signed numeric, signed_currency text, rest text
    ) with (autovacuum_enabled = false)`,
  );
  await createStaged(ctx, staging, "witness", sql`as select true as intact`);
  await createStaged(
    ctx,
    staging,
    "movements",
    sql`(number serial primary key, item json) with (autovacuum_enabled = false)`,
  );
  const copy = `copy ${tableName(leaseId, "official")} from stdin (null '')`;
  await writeBehind(blocksOf(writer), (block) => copyIn(ctx.db, copy, [block]));
}

/** A record that moves the balance, with its row if it is a row of its own. */
export interface StagedMovements {
  record: OfficialRecord;
  row?: { line: number; signed: Signed };
}

export async function stageMovements(ctx: Context, leaseId: string, items: StagedMovements[]): Promise<void> {
  if (items.length === 0) return;
  await ctx.db.execute(sql`
    insert into ${stagingOf(leaseId).movements} (item) select * from json_array_elements(${JSON.stringify(items)}::text::json)`);
}

export async function* stagedMovements(ctx: Context, leaseId: string, batchRows: number) {
  for (let after: number | undefined = 0; after !== undefined;) {
    const batch: { number: number; item: StagedMovements }[] = await ctx.db.execute(
      sql`select * from ${stagingOf(leaseId).movements} where number > ${after} order by number limit ${batchRows}`,
    );
    after = batch.at(-1)?.number;
    if (batch.length > 0) yield batch.map(({ item }) => item);
  }
}

export class StagingLost extends Error {}

/** A crash of Postgres empties unlogged tables without a word, and what is left would pass for the whole list. */
export async function requireStaging(ctx: Context, leaseId: string): Promise<void> {
  const [intact] = await ctx.db.execute(sql`select from ${stagingOf(leaseId).witness}`);
  if (!intact) throw new StagingLost("The database lost the staged records.");
}

/** Drops the tables of every reconciliation that has ended or lost its lease. */
export async function dropAbandonedStaging(ctx: Context): Promise<void> {
  const abandoned = await ctx.db.execute<{ name: string }>(sql`
    select tablename as name from pg_tables
    where schemaname = current_schema() and tablename ~ '^staging_[0-9a-f]{32}_' and not exists (
      select from reconciliations where status = 'running' and replace(lease_id::text, '-', '') = substr(tablename, 9, 32)
    )`);
  for (const { name } of abandoned) await ctx.db.execute(sql`drop table if exists ${sql.identifier(name)}`);
}
