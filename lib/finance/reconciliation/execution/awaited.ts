// The payments that a file must be judged on although the sift would let them pass.
import { sql, type SQL } from "drizzle-orm";
import type { Terms } from "@/db/formats/official";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, later } from "@/lib/kernel/durations";
import { lists } from "../compare/rows";
import { stagingOf } from "../compare/staging";
import { readBatches } from "../runs/batches";
import type { Job } from "../runs/lease";

/** No authorisation is held, and no debit is on its way, for longer. */
const LONGEST_WAIT_MS = 31 * DAY_MS;

/** Begun in these days, and paid in those of a statement that did not list them. */
const paidNextDoor = ({ run }: Job): SQL => sql`
  select payments.external_id from listings
  join payments on payments.external_id = listings.external_id and payments.source_id + 0 = ${run.sourceId}
  where reconciliation_id = any(array(
      select id from reconciliations where source_id = ${run.sourceId} and status = 'done' and file_id is not null
        and "to" > ${run.to} and "from" < ${later(run.to, LONGEST_WAIT_MS)}))
    and entries::text !~ '"kind":"(payment|capture)"'
    and created_at >= ${run.from} and created_at < ${run.to} and paid_at >= ${run.to}`;

/** Paid before these days, and captured further in them. */
const capturedAgain = ({ run }: Job): SQL => sql`
  select external_id from payments
  where source_id = ${run.sourceId} and merged_into is null and status is not null
    and coalesce(paid_at, created_at) >= ${later(run.from, -LONGEST_WAIT_MS)} and coalesce(paid_at, created_at) < ${run.from}
    and id in (
      select payment_id from transfers
      where kind = 'payment' and source_id = ${run.sourceId} and effective_at >= ${run.from} and effective_at < ${run.to})`;

/** In this file, and in a later statement or another batch of the same days. */
const inOtherBatches = ({ run, leaseId }: Job, batches: string[]): SQL => sql`
  select payment from batch_rows
  where capture is not null and reading_id = any(array(
      select reading.id from batch_readings reading join reconciliations runs on runs.id = reconciliation_id
      where runs.source_id = ${run.sourceId} and "to" > ${run.from} and "from" < ${later(run.to, 2 * LONGEST_WAIT_MS)}
        and ("from" >= ${run.to} or not batches::jsonb <@ ${JSON.stringify(batches)}::text::jsonb)))
    and payment in (select key from ${stagingOf(leaseId).official})`;

export async function awaitedByFile(ctx: Context, job: Job, terms: Terms, batches: string[]): Promise<string[]> {
  if (!lists(terms, "payment")) return [];
  const queries = [paidNextDoor(job)];
  if (lists(terms, "capture")) {
    while (await readBatches(ctx, job.signal, job.source.id)) job.signal.throwIfAborted();
    queries.push(capturedAgain(job), inOtherBatches(job, batches));
  }
  const all = sql`select distinct id from (${sql.join(queries, sql` union all `)}) awaited(id)`;
  const rows = await transaction(ctx, (tx) => tx.db.execute<{ id: string }>(all), { statementLimitMs: HOUR_MS });
  return rows.map(({ id }) => id);
}
