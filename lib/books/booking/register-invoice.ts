import { and, eq, isNull, ne, or } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { invoices, type Invoice } from "@/db/schema/invoices";
import { payments } from "@/db/schema/payments";
import { users } from "@/db/schema/people";
import {
  insertInvoices,
  lockReferences,
  newInvoice,
  paidUnder,
  referencesOf,
  standingInvoices,
} from "@/lib/books/invoices/new-invoices";
import { lockInvoices } from "@/lib/books/invoices/settle";
import type { Actor } from "@/lib/kernel/access";
import { currency, day, id, instant, mode, positiveAmount } from "@/lib/kernel/api/fields";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { wholeAmount } from "@/lib/kernel/money/whole";
import { found, Refusal } from "@/lib/kernel/refusal";
import { recordAudits, type AuditEntry } from "@/lib/registers/audit/record";
import { requireOwner } from "@/lib/registers/exceptions/owners";
import { reallocate } from "./reallocate";

const PAYMENTS_PER_COMMIT = 500;
/** Booking waits for the references of a batch until it commits. */
export const MAX_BATCH_INVOICES = 500;

const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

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

type NewInvoice = z.infer<typeof newInvoiceInput>;

type Registration = { invoice: Invoice; isNew: boolean } | Refusal;

/** Allocates the stored payments that carry the invoices' references. It may be run again at any point. */
export async function matchStoredPayments(ctx: Context, matching: Invoice[]): Promise<void> {
  const rows = await ctx.db
    .select({ id: payments.id })
    .from(payments)
    .where(paidUnder(referencesOf(matching)));
  for (let start = 0; start < rows.length; start += PAYMENTS_PER_COMMIT)
    await transaction(ctx, (tx) => reallocate(tx, idsOf(rows.slice(start, start + PAYMENTS_PER_COMMIT))));
  const wasCanceled = isAnyOf(invoices.id, idsOf(matching.filter(({ status }) => status === "canceled")));
  await transaction(ctx, async (tx) => {
    await lockInvoices(tx, idsOf(matching));
    // One that was canceled meanwhile must be matched again.
    await tx.db
      .update(invoices)
      .set({ matching: false })
      .where(and(isAnyOf(invoices.id, idsOf(matching)), or(ne(invoices.status, "canceled"), wasCanceled)));
  });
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

function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

/** Gives a function that names an invoice's owner, or refuses. */
async function ownerFinder(tx: Transaction, actor: Actor, inputs: NewInvoice[]) {
  const owners = new Map<string | undefined, string | Refusal>();
  for (const wish of new Set(inputs.map(({ ownerId }) => ownerId))) {
    const ownerId = wish ?? (await usualOwner(tx, actor));
    owners.set(wish, await requireOwner(tx, ownerId).then(() => ownerId, asRefusal));
  }
  return ({ ownerId }: NewInvoice): string => {
    const owner = found(owners.get(ownerId), "owner");
    if (owner instanceof Refusal) throw owner;
    return owner;
  };
}

function requireSameTerms(known: Invoice, { amount, currency, dueAt }: Invoice): void {
  if (known.amount === amount && known.currency === currency && known.dueAt?.getTime() === dueAt?.getTime()) return;
  const due = known.dueAt ? `due ${known.dueAt.toISOString()}` : "with no due date";
  throw new Refusal(
    409,
    `reference: an invoice for ${spellAmount(known.amount, known.currency)}, ${due}, has it already`,
  );
}

const nameOf = ({ mode, reference }: Invoice) => `${mode} ${reference}`;

async function addInvoices(tx: Transaction, actor: Actor, inputs: NewInvoice[]): Promise<Registration[]> {
  const ownerOf = await ownerFinder(tx, actor, inputs);
  const references = referencesOf(inputs);
  await lockReferences(tx, references);
  const standing = new Map((await standingInvoices(tx, references)).map((invoice) => [nameOf(invoice), invoice]));
  const createdAt = tx.now();
  const added: Invoice[] = [];
  const entries: AuditEntry[] = [];

  function add(input: NewInvoice): Registration {
    const { reference, currency, mode, dueAt = null, description = null, customer = null, issuedOn = null } = input;
    const [amount, ownerId] = [wholeAmount(input.amount, currency), ownerOf(input)];
    const terms = { reference, mode, description, customer, issuedOn, currency, amount, dueAt, ownerId };
    const invoice = newInvoice(terms, createdAt);
    const known = standing.get(nameOf(invoice));
    if (known) {
      requireSameTerms(known, invoice);
      return { invoice: known, isNew: false };
    }
    standing.set(nameOf(invoice), invoice);
    added.push(invoice);
    // The log cannot be erased, so it does not get the customer's name.
    const details = { ...input, customer: input.customer && "(given)" };
    entries.push({ action: "invoices.create", subject: invoice.id, details });
    return { invoice, isNew: true };
  }

  const registrations = inputs.map((input) => {
    try {
      return add(input);
    } catch (error) {
      return asRefusal(error);
    }
  });
  await insertInvoices(tx, added);
  await recordAudits(tx, actor, entries);
  return registrations;
}

/**
 * Registers each invoice in turn, finds the same one registered before, or refuses it. Earlier payments are matched in
 * later commits: the first holds the references' locks, for which a batch that has locked those payments may be waiting.
 */
export async function registerInvoices(ctx: Context, actor: Actor, inputs: NewInvoice[]): Promise<Registration[]> {
  const registrations = await transaction(ctx, (tx) => addInvoices(tx, actor, inputs));
  const matching = registrations.flatMap((each) =>
    each instanceof Refusal || !each.invoice.matching ? [] : each.invoice,
  );
  if (matching.length === 0) return registrations;
  await matchStoredPayments(ctx, matching);
  const rows = await ctx.db
    .select()
    .from(invoices)
    .where(isAnyOf(invoices.id, idsOf(matching)));
  const matched = new Map(rows.map((row) => [row.id, row]));
  return registrations.map((each) =>
    each instanceof Refusal ? each : { ...each, invoice: matched.get(each.invoice.id) ?? each.invoice },
  );
}

export async function registerInvoice(ctx: Context, actor: Actor, input: NewInvoice): Promise<Invoice> {
  const [registration] = await registerInvoices(ctx, actor, [input]);
  if (registration instanceof Refusal) throw registration;
  return found(registration, "invoice").invoice;
}
