import { isDeepStrictEqual } from "node:util";
import { sql } from "drizzle-orm";
import { z } from "zod";
import { storedBankMapping } from "@/db/formats/bank";
import { setback } from "@/db/formats/calls";
import { claimsFormat } from "@/db/formats/claims";
import { keptReconciliations, signOffView } from "@/db/formats/closing";
import { particularsFormat, readingFormat, statedShare } from "@/db/formats/facts";
import { gapSides, reportedGapFormat } from "@/db/formats/gaps";
import { chosenSettings, presentation, valuation } from "@/db/formats/general-ledger";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { keptReports } from "@/db/formats/month-reports";
import { earlierFigure } from "@/db/formats/movements";
import { officialFormat, officialRecord, paymentEntry } from "@/db/formats/official";
import { partsFormat } from "@/db/formats/parts";
import { storedPostings } from "@/db/formats/postings";
import { disagreementView, progressView, reportFormat, sumFormat, summaryView } from "@/db/formats/reconciliation";
import { storedStatementMapping } from "@/db/formats/statement-mapping";
import { BALANCE_PARTS } from "@/db/schema/decisions";
import { REPLAY_RESULTS } from "@/db/schema/replays";
import type { Context } from "@/lib/kernel/context";

const anyObject = z.record(z.string(), z.unknown());

const FORMATS: Record<string, z.ZodType> = {
  "bank_statements.mapping": storedBankMapping,
  "batch_readings.batches": z.array(z.string()),
  "batch_rows.capture": paymentEntry,
  "bulk_replays.counts": z.partialRecord(z.enum(REPLAY_RESULTS), z.int()),
  "calls.setbacks": z.array(setback),
  "closings.reconciliations": keptReconciliations,
  "closings.reports": keptReports,
  "closings.sign_off": signOffView,
  "decisions.claims": claimsFormat,
  "decisions.parts": z.array(z.enum(BALANCE_PARTS)),
  "gaps.claims": claimsFormat,
  "gaps.fix": z.array(sumFormat),
  "gaps.official": officialFormat,
  "gaps.sides": gapSides,
  "journal_editions.presentation": presentation,
  "journal_editions.valuation": valuation,
  "journal_setup.settings": chosenSettings,
  "kept_gaps.gap": reportedGapFormat,
  "listings.entries": z.array(paymentEntry),
  "mapping_versions.mapping": mappingSchema,
  "movements.earlier": z.array(earlierFigure),
  "movements.listed_by": z.array(z.string()),
  "notifications.facts": readingFormat,
  "payments.fees": z.record(z.string(), z.string()),
  "payments.particulars": particularsFormat,
  "payments.parts": partsFormat,
  "placed_lines.mapping": storedStatementMapping,
  "payments.shares": z.array(statedShare),
  "proposals.details": z.array(z.object({ label: z.string(), value: z.string() })),
  "proposals.effect": storedPostings,
  "reconciliation_bookings.record": officialRecord,
  "reconciliation_gaps.signed": reportedGapFormat,
  "reconciliation_settings.readers": z.array(z.string()),
  "reconciliations.disagreement": disagreementView,
  "reconciliations.mapping": storedStatementMapping,
  "reconciliations.progress": progressView,
  "reconciliations.signed_report": reportFormat,
  "reconciliations.summary": summaryView,
  "replaced_gaps.official": officialFormat,
  "sources.settings": anyObject,
  "statement_mappings.mapping": storedStatementMapping,
  "top_ups.parameters": anyObject,
  "verifications.results": z.array(anyObject),
};

function faultOf(format: z.ZodType | undefined, value: unknown): string | undefined {
  if (!format) return "has no format in this list";
  const parsed = format.safeParse(value);
  if (!parsed.success) return z.prettifyError(parsed.error);
  // Parsing drops unknown fields and fills in defaults, neither of which happens to a value that is only typed.
  const isUnchanged = isDeepStrictEqual(JSON.parse(JSON.stringify(parsed.data)), value);
  return isUnchanged ? undefined : `has other fields than its format: ${JSON.stringify(value)}`;
}

/** For each JSON column that holds a value which does not fit its format, the first such fault. */
export async function findMisfits(db: Context["db"]): Promise<string[]> {
  const columns = await db.execute<{ table: string; column: string }>(sql`
    select table_name as table, column_name as column from information_schema.columns
    where table_schema = current_schema() and data_type in ('json', 'jsonb')`);
  if (columns.length === 0) return ["no JSON column was found"];
  const misfits: string[] = [];
  for (const { table, column } of columns) {
    const name = sql.identifier(column);
    const rows = await db.execute<{ value: unknown }>(
      sql`select ${name} as value from ${sql.identifier(table)} where ${name} is not null`,
    );
    const fault = rows.map(({ value }) => faultOf(FORMATS[`${table}.${column}`], value)).find(Boolean);
    if (fault) misfits.push(`${table}.${column} ${fault}`);
  }
  return misfits;
}
