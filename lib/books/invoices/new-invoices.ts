// What every way of registering invoices shares.
import { and, gt, ne, sql } from "drizzle-orm";
import { arrayOf, insertMany, isAnyOf } from "@/db/bulk";
import { invoices, type Invoice } from "@/db/schema/invoices";
import { payments } from "@/db/schema/payments";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";

type Terms = Pick<
  Invoice,
  "reference" | "mode" | "description" | "customer" | "issuedOn" | "currency" | "amount" | "dueAt" | "ownerId"
>;

export const referencesOf = (rows: { reference: string }[]): string[] => rows.map(({ reference }) => reference);

export const paidUnder = (references: string[]) =>
  and(isAnyOf(payments.reference, references), gt(payments.received, 0n));

/** In the order in which a batch of payments shares these locks. No payment may be locked while they are held. */
export async function lockReferences(tx: Transaction, references: string[]): Promise<void> {
  await tx.db.execute(sql`
    select count(pg_advisory_xact_lock(lock)) from (
      select distinct reference_lock(reference) as lock from unnest(${arrayOf(references, "text")}) reference order by 1
    ) locks`);
}

/** The invoices that have these references, in either mode. */
export const standingInvoices = (tx: Transaction, references: string[]): Promise<Invoice[]> =>
  tx.db
    .select()
    .from(invoices)
    .where(and(isAnyOf(invoices.reference, references), ne(invoices.status, "canceled")));

export const newInvoice = (terms: Terms, createdAt: Date): Invoice => ({
  id: newId(createdAt),
  ...terms,
  createdAt,
  status: "open",
  paid: 0n,
  writtenOff: 0n,
  kept: 0n,
  paidAt: null,
  sourceId: null,
  revision: 1,
  dueChecked: false,
  short: false,
  matching: false,
});

/** With their references locked. Marks as `matching` those whose payments came before them. */
export async function insertInvoices(tx: Transaction, rows: Invoice[]): Promise<void> {
  if (rows.length === 0) return;
  const earlier = await tx.db
    .selectDistinct({ reference: payments.reference })
    .from(payments)
    .where(paidUnder(referencesOf(rows)));
  const paid = new Set(earlier.map(({ reference }) => reference));
  for (const row of rows) row.matching = paid.has(row.reference);
  await insertMany(tx.db, invoices, rows);
}
