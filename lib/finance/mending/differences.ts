// The differences that a person can explain by an adjustment or a write-off.
import { and, eq, or } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import type { Micros } from "@/db/micros";
import { decisions, SIDES, type Decision } from "@/db/schema/decisions";
import { exceptions } from "@/db/schema/exceptions";
import { invoices, type Invoice } from "@/db/schema/invoices";
import { ACCOUNTS, type Account } from "@/db/schema/ledger";
import { gaps, type Gap } from "@/db/schema/reconciliation";
import { lockInvoices } from "@/lib/books/invoices/settle";
import { lockDossiers } from "@/lib/books/payments/load";
import { readGapDifferences } from "@/lib/finance/reconciliation/gaps/difference";
import { lockGaps } from "@/lib/finance/reconciliation/gaps/record";
import type { Context, Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { formatAmount, magnitudeOf, sumOf } from "@/lib/kernel/money/amount";
import { explainedBy, sideFor } from "@/lib/registers/decisions/follow";
import { selectExceptions, type SelectedException } from "@/lib/registers/exceptions/view";
import { loadSources } from "@/lib/registers/sources/find";
import { ACCOUNT_OF_DIFFERENCE } from "./adjustable";

export interface Difference {
  /** What no adjustment explains yet. A debit to the account mends a positive one. */
  unexplained: Micros;
  /** What an adjustment of it takes over. */
  terms: { mode: Mode; currency: string; account: Account } & Partial<Decision>;
  exception?: SelectedException["row"];
  invoice?: Invoice;
  gap?: Gap;
}

const ofExceptions = (ids: string[]) => isAnyOf(gaps.exceptionId, ids);

async function readExplained(ctx: Context, exceptionIds: string[], invoiceIds: string[]) {
  const about = or(isAnyOf(decisions.exceptionId, exceptionIds), isAnyOf(decisions.invoiceId, invoiceIds));
  const rows = await ctx.db
    .select()
    .from(decisions)
    .where(and(about, eq(decisions.follows, true)));
  const bySubject = groupBy(rows, ({ invoiceId, exceptionId }) => invoiceId ?? exceptionId);
  return (subjectId: string): Micros => sumOf((bySubject.get(subjectId) ?? []).map(explainedBy));
}

function differenceOfInvoice(invoice: Invoice, explained: Micros): Difference {
  const { id: invoiceId, mode, currency, sourceId, status, paid, amount } = invoice;
  const unexplained = status === "canceled" ? 0n : paid - amount - explained;
  return { unexplained, invoice, terms: { mode, currency, account: "invoices_settled", sourceId, invoiceId } };
}

export const readInvoiceDifference = async (ctx: Context, invoice: Invoice): Promise<Difference> =>
  differenceOfInvoice(invoice, (await readExplained(ctx, [], [invoice.id]))(invoice.id));

/** By exception, open or closed. One that is about no difference is left out. */
export async function readDifferences(ctx: Context, exceptionIds: string[]): Promise<Map<string, Difference>> {
  const selected = await selectExceptions(ctx).where(isAnyOf(exceptions.id, exceptionIds)).orderBy(exceptions.id);
  const about = selected.filter(({ kind }) => ACCOUNT_OF_DIFFERENCE[kind]);
  const differences = new Map<string, Difference>();
  if (about.length === 0) return differences;
  const invoiceIds = about.flatMap(({ row }) => row.invoiceId ?? []);
  const invoiceRows = await ctx.db.select().from(invoices).where(isAnyOf(invoices.id, invoiceIds));
  const invoiceOf = new Map<string | null, Invoice>(invoiceRows.map((invoice) => [invoice.id, invoice]));
  const gapRows = await ctx.db.select().from(gaps).where(ofExceptions(exceptionIds));
  const gapOf = new Map(gapRows.map((gap) => [gap.exceptionId, gap]));
  const ofGaps = await readGapDifferences(ctx, gapRows);
  const explained = await readExplained(ctx, exceptionIds, invoiceIds);

  for (const { row: exception, kind, mode } of about) {
    const { id, currency, sourceId, paymentId } = exception;
    const [account, invoice, gap] = [ACCOUNT_OF_DIFFERENCE[kind], invoiceOf.get(exception.invoiceId), gapOf.get(id)];
    if (!account || !mode || !currency) continue;
    const terms = { mode, currency, account, sourceId, paymentId };
    const ofGap = ofGaps.get(id);
    if (invoice) differences.set(id, { ...differenceOfInvoice(invoice, explained(invoice.id)), exception });
    else if (gap && ofGap) {
      const { amount, parts, official, claims } = ofGap;
      const figure = { parts, official, claims, paymentId: ofGap.paymentId };
      const ofItsDay = { ...terms, ...figure, externalId: gap.externalId, effectiveAt: gap.at };
      differences.set(id, { unexplained: amount - explained(id), terms: ofItsDay, exception, gap });
    } else if (!gap) {
      const unexplained = exception.causeGone ? 0n : -(exception.amount ?? 0n);
      differences.set(id, { unexplained, terms, exception });
    }
  }
  return differences;
}

/** Takes the locks under which the exceptions' differences stand still, in the order in which booking takes them. */
export async function lockDifferences(tx: Transaction, exceptionIds: string[]): Promise<void> {
  const rows = await tx.db.select().from(exceptions).where(isAnyOf(exceptions.id, exceptionIds));
  const { sourceId, externalId } = gaps;
  const names = await tx.db.select({ sourceId, id: externalId }).from(gaps).where(ofExceptions(exceptionIds));
  const sourced = rows.flatMap(({ sourceId }) => (sourceId === null ? [] : { sourceId }));
  const paymentIds = rows.flatMap(({ paymentId }) => paymentId ?? []);
  await lockDossiers(tx, await loadSources(tx, sourced), names, paymentIds);
  await lockInvoices(
    tx,
    rows.flatMap(({ invoiceId }) => invoiceId ?? []),
  );
  for (const id of [...new Set(names.map((name) => name.sourceId))].sort((a, b) => a - b)) await lockGaps(tx, id);
}

export const differenceView = z
  .object({
    account: z.enum(ACCOUNTS),
    side: z.enum(SIDES).describe("What an adjustment does to the account. Only a credit can be a write-off."),
    amount: z.string().describe("The most that can be adjusted."),
    currency: z.string(),
  })
  .nullable()
  .describe("What an adjustment or a write-off can explain. Null if there is nothing.");

export async function showDifference(ctx: Context, exceptionId: string): Promise<z.infer<typeof differenceView>> {
  const difference = (await readDifferences(ctx, [exceptionId])).get(exceptionId);
  if (!difference?.unexplained || difference.exception?.status !== "open") return null;
  const { unexplained, terms } = difference;
  const { account, currency } = terms;
  return { account, currency, side: sideFor(unexplained), amount: formatAmount(magnitudeOf(unexplained), currency) };
}
