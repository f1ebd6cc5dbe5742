import { and, eq, gt, isNull, ne, sql } from "drizzle-orm";
import { z } from "zod";
import { invoices, type Invoice } from "@/db/schema/invoices";
import { payments } from "@/db/schema/payments";
import { users } from "@/db/schema/people";
import type { Actor } from "@/lib/kernel/access";
import { currency, day, id, instant, mode, positiveAmount } from "@/lib/kernel/api/fields";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { spellAmount } from "@/lib/kernel/money/amount";
import { wholeAmount } from "@/lib/kernel/money/whole";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { requireOwner } from "@/lib/registers/exceptions/owners";
import { reallocate } from "./reallocate";

const PAYMENTS_PER_COMMIT = 500;

export const customerName = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(200)
  .describe("The name under which the customer's bank sends transfers. It helps to match them.");

export const newInvoiceInput = z.object({
  reference: z
    .string()
    .trim()
    .min(1, "must not be empty")
    .max(255)
    .describe("Payments that carry exactly this pay it."),
  amount: positiveAmount,
  currency,
  mode,
  dueAt: instant.optional().describe("What is still missing then is raised as an exception."),
  description: z.string().trim().max(500).optional(),
  customer: customerName.optional(),
  issuedOn: day.optional(),
  ownerId: id
    .optional()
    .describe(
      "Who gets its exceptions until a source has paid towards it. If absent, the caller; for an app, someone in finance.",
    ),
});

const paidUnder = (reference: string) => and(eq(payments.reference, reference), gt(payments.received, 0n));

/** Allocates the stored payments that carry the invoice's reference. It may be run again at any point. */
export async function matchStoredPayments(ctx: Context, invoice: Pick<Invoice, "id" | "reference">): Promise<void> {
  const rows = await ctx.db.select({ id: payments.id }).from(payments).where(paidUnder(invoice.reference));
  for (let start = 0; start < rows.length; start += PAYMENTS_PER_COMMIT) {
    const ids = rows.slice(start, start + PAYMENTS_PER_COMMIT).map((row) => row.id);
    await transaction(ctx, (tx) => reallocate(tx, ids));
  }
  await ctx.db.update(invoices).set({ matching: false }).where(eq(invoices.id, invoice.id));
}

/** An app's key only bears a person's name, so its invoices go to finance if anyone is in it. */
async function usualOwner(tx: Transaction, { role, userId }: Actor): Promise<string> {
  if (role !== "app") return userId;
  const [finance] = await tx.db
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.role, "finance"), isNull(users.removedAt)))
    .orderBy(users.createdAt, users.id)
    .limit(1);
  return finance?.id ?? userId;
}

type Terms = Pick<
  Invoice,
  "reference" | "mode" | "description" | "customer" | "issuedOn" | "currency" | "amount" | "dueAt" | "ownerId"
>;

/** `matching`: payments with its reference came before it. */
export const newInvoice = (terms: Terms, createdAt: Date, matching: boolean): Invoice => ({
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
  matching,
});

async function insertInvoice(tx: Transaction, actor: Actor, input: z.infer<typeof newInvoiceInput>): Promise<Invoice> {
  const { reference, currency, mode, dueAt = null, description = null, customer = null, issuedOn = null } = input;
  const ownerId = input.ownerId ?? (await usualOwner(tx, actor));
  const amount = wholeAmount(input.amount, currency);
  await requireOwner(tx, ownerId);
  await tx.db.execute(sql`select pg_advisory_xact_lock(reference_lock(${reference}))`);

  const [known] = await tx.db
    .select()
    .from(invoices)
    .where(and(eq(invoices.reference, reference), eq(invoices.mode, mode), ne(invoices.status, "canceled")));
  if (known?.amount === amount && known.currency === currency && known.dueAt?.getTime() === dueAt?.getTime())
    return known;
  if (known) {
    const due = known.dueAt ? `due ${known.dueAt.toISOString()}` : "with no due date";
    throw new Refusal(
      409,
      `reference: an invoice for ${spellAmount(known.amount, known.currency)}, ${due}, has it already`,
    );
  }

  const createdAt = tx.now();
  const earlier = await tx.db.select({ id: payments.id }).from(payments).where(paidUnder(reference)).limit(1);
  const terms = { reference, mode, description, customer, issuedOn, currency, amount, dueAt, ownerId };
  const invoice = newInvoice(terms, createdAt, earlier.length > 0);
  await tx.db.insert(invoices).values(invoice);
  // The log cannot be erased, so it does not get the customer's name.
  const details = { ...input, customer: input.customer && "(given)" };
  await recordAudit(tx, actor, { action: "invoices.create", subject: invoice.id, details });
  return invoice;
}

/**
 * Registers an invoice, or finds the same one registered before, and gives its id. Earlier payments are matched in a
 * second commit: the first holds the reference's lock, for which a batch that has locked those payments may be waiting.
 */
export async function registerInvoice(
  ctx: Context,
  actor: Actor,
  input: z.infer<typeof newInvoiceInput>,
): Promise<string> {
  const invoice = await transaction(ctx, (tx) => insertInvoice(tx, actor, input));
  if (invoice.matching) await matchStoredPayments(ctx, invoice);
  return invoice.id;
}
