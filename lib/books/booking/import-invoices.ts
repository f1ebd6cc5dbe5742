import { z } from "zod";
import { fileFormat } from "@/db/formats/file-format";
import { readInvoiceFile, type ListedInvoice } from "@/lib/books/invoices/import-file";
import {
  insertInvoices,
  lockReferences,
  newInvoice,
  referencesOf,
  standingInvoices,
} from "@/lib/books/invoices/new-invoices";
import type { Actor } from "@/lib/kernel/access";
import { currency, mode } from "@/lib/kernel/api/fields";
import { addDays, startOfDay } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Transaction } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { wake } from "@/lib/kernel/duty";
import { groupBy } from "@/lib/kernel/grouping";
import { formatAmount, spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import { withSheets } from "@/lib/kernel/tables/open";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { MATCH_INVOICES } from "./duties";

const MAX_FILE_MIB = 10;
const SHOWN = 5;

export const importInput = fileFormat.extend({
  file: z.file().max(MAX_FILE_MIB * 2 ** 20, `must be at most ${MAX_FILE_MIB} MiB`),
  mode,
  currency: currency.optional().describe("For a file without a currency column."),
  preview: z.boolean().optional().describe("Only say what it would do."),
});

export const importResult = z.object({
  added: z.int(),
  known: z.int().describe("How many were here already. Those are left as they are."),
  overdue: z
    .int()
    .describe("How many of the added are past their due date. Each that stays unpaid raises an exception."),
  totals: z.array(z.object({ currency: z.string(), amount: z.string() })).describe("Of the added."),
  first: z
    .array(
      z.object({
        reference: z.string(),
        amount: z.string(),
        currency: z.string(),
        customer: z.string().nullable(),
        issuedOn: z.string().nullable(),
        dueOn: z.string().nullable(),
      }),
    )
    .describe("The first rows, as they were read."),
  passedOver: z.array(z.int()).describe("The lines that are a total, a note or the header again."),
  notRead: z.array(z.string()).describe("The headers that mean nothing here."),
});

async function withoutKnown(
  tx: Transaction,
  listed: ListedInvoice[],
  inMode: z.infer<typeof mode>,
): Promise<ListedInvoice[]> {
  const rows = (await standingInvoices(tx, referencesOf(listed))).filter((row) => row.mode === inMode);
  const known = new Map(rows.map((row) => [row.reference, row]));
  return listed.filter(({ line, reference, amount, currency }) => {
    const invoice = known.get(reference);
    if (!invoice || (invoice.amount === amount && invoice.currency === currency)) return !invoice;
    const [ours, theirs] = [spellAmount(invoice.amount, invoice.currency), spellAmount(amount, currency)];
    throw new Refusal(409, `file: Line ${line} has ${reference} for ${theirs}, but it is registered for ${ours}.`);
  });
}

/** An invoice falls due at the end of its day, in the company's time zone. */
export async function importInvoices(
  tx: Transaction,
  actor: Actor,
  input: z.infer<typeof importInput>,
): Promise<z.infer<typeof importResult>> {
  const { listed, ...unread } = await withSheets(
    () => input.file.stream(),
    input,
    (sheets) => readInvoiceFile(sheets, input),
  ).catch((error: unknown) =>
    Promise.reject(error instanceof Unreadable ? new Refusal(422, `file: ${error.message}`) : (error as Error)),
  );
  if (!input.preview) await lockReferences(tx, referencesOf(listed));
  const fresh = await withoutKnown(tx, listed, input.mode);
  const [{ timeZone }, now] = [await readCompany(tx), tx.now()];
  const dueDays = new Set(fresh.flatMap(({ dueOn }) => dueOn ?? []));
  const ends = new Map<string | null, Date>(
    [...dueDays].map((day) => [day, later(startOfDay(addDays(day, 1), timeZone), -1)]),
  );
  const rows = fresh.map(({ line, dueOn, ...terms }) =>
    newInvoice({ ...terms, mode: input.mode, dueAt: ends.get(dueOn) ?? null, ownerId: actor.userId }, now),
  );
  if (!input.preview) {
    await insertInvoices(tx, rows);
    wake(tx, MATCH_INVOICES);
  }
  return {
    added: rows.length,
    known: listed.length - rows.length,
    overdue: rows.filter(({ dueAt }) => dueAt && dueAt <= now).length,
    totals: [...groupBy(rows, (row) => row.currency)].map(([currency, some]) => ({
      currency,
      amount: formatAmount(sumOf(some.map(({ amount }) => amount)), currency),
    })),
    first: listed.slice(0, SHOWN).map((row) => ({ ...row, amount: formatAmount(row.amount, row.currency) })),
    ...unread,
  };
}
