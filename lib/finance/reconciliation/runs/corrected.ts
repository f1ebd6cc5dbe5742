// A file corrects an earlier one if it has the same layout, covers its days and batches, and is no mere supplement.
import { and, eq, gt, not, or, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { StatementMapping } from "@/db/formats/statement-mapping";
import { decisions } from "@/db/schema/decisions";
import { gaps, reconciliationGaps, type Reconciliation } from "@/db/schema/reconciliation";
import type { Context, Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { nameOf } from "@/lib/registers/decisions/follow";
import { misfitKeyOf } from "@/lib/registers/decisions/record";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { allStaged } from "../compare/match-movements";
import type { Staging } from "../compare/staging";

interface Form {
  layout: string | null;
  mapping: StatementMapping;
  batches: string[];
  hasPayments: boolean;
}

/** Two files without payments must have a row in common, since each might list other payouts of the same days. */
export async function findCorrected(
  ctx: Context,
  run: Reconciliation,
  staging: Staging,
  form: Form,
): Promise<string[]> {
  const staged = allStaged(staging, "id");
  const sharesARow = sql`exists (
      select from reconciliation_bookings where reconciliation_id = earlier.id and record ->> 'recordId' in (${staged})
    ) or exists (
      select from movements where external_id in (${staged}) and source_id = earlier.source_id
        and listed_by::jsonb @> to_jsonb(earlier.id::text))`;
  const hadPayments = sql`jsonb_path_exists(summary::jsonb, '$.totals[*].official.count ? (@ > 0)')`;
  // If only one of the two names batches, it may hold just some of those days' payouts. Its payments tell.
  const leavesNoPaymentOut = sql`not exists (
    select from payments where source_id = earlier.source_id and merged_into is null and status = 'paid'
      and coalesce(paid_at, created_at) >= earlier."from" and coalesce(paid_at, created_at) < earlier."to"
      and not exists (select from ${staging.official} where key = external_id))`;
  const coversItsBatches = sql`case when (coalesce(batches::jsonb, '[]') = '[]') = ${form.batches.length === 0}
    then coalesce(batches::jsonb, '[]') <@ ${JSON.stringify(form.batches)}::text::jsonb
    else ${form.hasPayments ? leavesNoPaymentOut : sql`false`} end`;
  const rows = await ctx.db.execute<{ id: string }>(sql`
    select earlier.id from reconciliations earlier
    join placed_lines lines on lines.reconciliation_id = earlier.id
    left join batch_readings reading on reading.reconciliation_id = earlier.id
    where earlier.source_id = ${run.sourceId} and status = 'done' and earlier.id < ${run.id}
      and "from" >= ${run.from} and "to" <= ${run.to} and summary ->> 'layout' = ${form.layout}
      and coalesce(lines.mapping::jsonb -> 'columns', 'null') = ${JSON.stringify(form.mapping.columns ?? null)}::text::jsonb
      and ${coversItsBatches}
      and (${form.hasPayments ? hadPayments : sql`false`} or (not ${hadPayments} and (${sharesARow})))`);
  return rows.map(({ id }) => id);
}

/**
 * A later record that leaves a row out does not close its gap. If that gap was adjusted, money was booked for a row
 * that may never have been true, and a person is asked.
 */
export async function questionAdjustments(tx: Transaction, run: Reconciliation, corrected: string[]): Promise<void> {
  const isSeen = sql<boolean>`exists (
    select from ${reconciliationGaps} seen where seen.reconciliation_id = ${run.id} and seen.gap_id = gaps.id)`;
  const shouldBeSeen = run.fileId
    ? isAnyOf(gaps.reconciliationId, corrected)
    : sql`gaps.origin = 'file' and gaps.kind = 'missing_here' and gaps.at >= ${run.from} and gaps.at < ${run.to}`;
  const stands = and(eq(decisions.follows, true), gt(decisions.standing, 0n), not(gaps.healed));
  const rows = await tx.db
    .select({ decision: decisions, externalId: gaps.externalId, isSeen })
    .from(decisions)
    .innerJoin(gaps, eq(gaps.exceptionId, decisions.exceptionId))
    .where(and(eq(gaps.sourceId, run.sourceId), stands, or(shouldBeSeen, isSeen)));
  const because = "A later reconciliation found the difference again.";
  await healExceptions(
    tx,
    rows.flatMap(({ decision, isSeen }) => (isSeen ? { key: misfitKeyOf(decision.id), because } : [])),
  );
  const later = run.fileId ? "a corrected statement does" : "the provider's own records do";
  const drafts = rows
    .filter((row) => !row.isSeen)
    .map(({ decision, externalId }) => {
      const { id, standing: amount, currency, sourceId, paymentId } = decision;
      const cause = `The ${nameOf(decision)} of ${spellAmount(amount, currency)} explains what a statement said of ${externalId}, and ${later} not say that. The books may be wrong by that much.`;
      const fault = "An adjustment rests on a row that later records leave out";
      const about = { amount, currency, sourceId, paymentId, link: `/decisions/${id}` };
      return { key: misfitKeyOf(id), kind: "decision_misfit" as const, fault, cause, ...about };
    });
  await raiseExceptions(tx, drafts);
}
