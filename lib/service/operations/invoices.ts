import { z } from "zod";
import { MATCH_INVOICES } from "@/lib/books/booking/duties";
import { importInput, importInvoices, importResult } from "@/lib/books/booking/import-invoices";
import { matchProposal, placementFields } from "@/lib/books/booking/place-payment";
import {
  customerName,
  MAX_BATCH_INVOICES,
  newInvoiceInput,
  registerInvoice,
  registerInvoices,
} from "@/lib/books/booking/register-invoice";
import { ageingQuery, ageingReport, readAgeing } from "@/lib/books/invoices/ageing";
import { findInvoice, invoiceDetail, invoiceQuery, listInvoices, readInvoice } from "@/lib/books/invoices/read";
import { changeInvoices, lockInvoices } from "@/lib/books/invoices/settle";
import { invoiceView, showInvoice } from "@/lib/books/invoices/view";
import { invoiceWriteOffProposal, writeOffInput } from "@/lib/finance/mending/write-off-invoice";
import { asOpened, byId, day, id, instant, reason } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { csvOutput, csvReply, csvRoute } from "@/lib/kernel/exports/csv";
import { found, Refusal } from "@/lib/kernel/refusal";
import { proposalFields, proposalOutcome, propose } from "@/lib/registers/proposals/propose";
import { action, edit, operation } from "./operation";

const tags = ["Invoices"];

const list = operation("app_read", { method: "GET", path: "/invoices", summary: "List invoices, newest first", tags })
  .input(invoiceQuery)
  .output(pageOf(invoiceView))
  .handler(({ context, input }) => listInvoices(context.ctx, input, context.actor.role));

const get = operation("app_read", {
  method: "GET",
  path: "/invoices/{id}",
  summary: "Read an invoice with its payments and transfers",
  tags,
})
  .input(byId)
  .output(invoiceDetail)
  .handler(({ context, input }) => readInvoice(context.ctx, context.actor, input.id));

const create = operation("app_write", {
  method: "POST",
  path: "/invoices",
  summary: "Register an invoice",
  description:
    "Safe to repeat: the same invoice again gives the first one. The same reference with other terms is a 409.",
  tags,
})
  .input(newInvoiceInput)
  .output(invoiceView)
  .handler(async ({ context: { ctx, actor }, input }) => showInvoice(await registerInvoice(ctx, actor, input)));

const registration = z.union([
  z.object({ outcome: z.enum(["created", "known"]), invoice: invoiceView }),
  z.object({
    outcome: z.literal("refused"),
    error: z.object({ status: z.int(), message: z.string() }).describe("What `POST /invoices` would have answered."),
  }),
]);

const createMany = operation("app_write", {
  method: "POST",
  path: "/invoices/batch",
  summary: `Register up to ${MAX_BATCH_INVOICES} invoices`,
  description:
    "Safe to repeat. Each is judged as by `POST /invoices`, and one that is refused does not hold back the others. A malformed field is a 400 for the whole request.",
  tags,
})
  .input(
    z.object({
      invoices: z.array(newInvoiceInput).max(MAX_BATCH_INVOICES, `must be at most ${MAX_BATCH_INVOICES}`),
    }),
  )
  .output(z.object({ results: z.array(registration).describe("One for each invoice, in the same order.") }))
  .handler(async ({ context: { ctx, actor }, input }) => ({
    results: (await registerInvoices(ctx, actor, input.invoices)).map((each): z.infer<typeof registration> =>
      each instanceof Refusal
        ? { outcome: "refused", error: { status: each.status, message: each.message } }
        : { outcome: each.isNew ? "created" : "known", invoice: showInvoice(each.invoice) },
    ),
  }));

const importFile = action("finance", {
  method: "POST",
  path: "/invoices/import",
  summary: "Register the invoices that a CSV file or a workbook lists",
  description:
    "Multipart. A file is taken whole or refused whole. An invoice that is here already with the same amount is passed over, so the same file again adds nothing.",
  tags,
  audited: ["mode"],
})
  .input(importInput)
  .output(importResult)
  .handler(({ context: { ctx, actor }, input }) => importInvoices(ctx, actor, input));

const ageing = operation("read", {
  method: "GET",
  path: "/reports/invoice-ageing",
  summary: "Sum what is owed on invoices, by customer and by how long it is overdue",
  tags,
})
  .input(ageingQuery)
  .output(ageingReport)
  .handler(({ context: { ctx, actor }, input }) => readAgeing(ctx, input, actor.role));

const AGES = {
  notDue: "Not due",
  upTo30: "1 to 30 days",
  upTo60: "31 to 60 days",
  upTo90: "61 to 90 days",
  over90: "Over 90 days",
  total: "Owed",
};

const exportAgeing = operation("read_bodies", {
  ...csvRoute,
  path: "/reports/invoice-ageing.csv",
  summary: "As CSV: what each customer owes, by how long it is overdue",
  tags,
})
  .input(ageingQuery)
  .output(csvOutput)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const { day, customers } = await readAgeing(ctx, input, actor.role);
    type Row = (typeof customers)[number];
    const ages = (Object.keys(AGES) as (keyof typeof AGES)[]).map((field) => ({
      header: AGES[field],
      money: (row: Row) => ({ amount: row[field], currency: row.currency, mode: input.mode }),
    }));
    return csvReply<Row>(`invoice-ageing-${day}`, {
      columns: [
        { header: "Customer", text: (row) => row.customer },
        { header: "Currency", text: (row) => row.currency },
        { header: "Invoices", number: (row) => row.invoices },
        ...ages,
      ],
      readPage: () => Promise.resolve(onePage(customers)),
    });
  });

async function lockStanding(tx: Transaction, id: string) {
  const invoice = found((await lockInvoices(tx, [id]))[0], "invoice");
  if (invoice.status === "canceled") throw new Refusal(409, "The invoice is canceled.");
  return invoice;
}

const update = edit("app_write", {
  method: "PATCH",
  path: "/invoices/{id}",
  summary: "Change an invoice's due date, customer or issue date",
  tags,
  audited: ["dueAt", "issuedOn"],
  current: async (tx, { id }) => showInvoice(await findInvoice(tx, id)),
})
  .input(
    byId.extend({ dueAt: instant.nullish(), customer: customerName.nullish(), issuedOn: day.nullish(), ...asOpened }),
  )
  .output(invoiceView)
  .handler(async ({ context: { ctx }, input }) => {
    const invoice = await lockStanding(ctx, input.id);
    const { id, dueAt = invoice.dueAt, customer = invoice.customer, issuedOn = invoice.issuedOn } = input;
    const dueChecked = dueAt !== null && dueAt <= ctx.now();
    await changeInvoices(ctx, [invoice], { dueAt, dueChecked, customer, issuedOn });
    return showInvoice(await findInvoice(ctx, id));
  });

const cancel = action("app_write", {
  method: "POST",
  path: "/invoices/{id}/cancel",
  summary: "Cancel an unpaid invoice, which frees its reference",
  tags,
})
  .input(byId.extend({ reason }))
  .output(invoiceView)
  .handler(async ({ context: { ctx }, input: { id } }) => {
    const invoice = await lockStanding(ctx, id);
    if (invoice.paid > 0n || invoice.writtenOff > 0n)
      throw new Refusal(
        409,
        "Money is booked against this invoice. First refund its payments or match them to another, and reverse any write-off.",
      );
    await changeInvoices(ctx, [invoice], { status: "canceled", matching: true });
    wake(ctx, MATCH_INVOICES);
    return showInvoice(await findInvoice(ctx, id));
  });

const match = action("finance", {
  method: "POST",
  path: "/invoices/{id}/match",
  summary: "Propose that a payment, or a part of it, counts towards an invoice",
  description: "To split a payment, match a part of it to each invoice.",
  tags,
  audited: ["paymentId", "amount", "exceptionId"],
})
  .input(byId.extend({ paymentId: id, ...placementFields, ...proposalFields }))
  .output(proposalOutcome)
  .handler(({ context: { ctx, actor }, input: { id, paymentId, amount, ...grounds } }) =>
    propose(ctx, actor, matchProposal, { invoiceId: id, paymentId, amount, exceptionId: grounds.exceptionId }, grounds),
  );

const writeOff = action("finance", {
  method: "POST",
  path: "/invoices/{id}/write-off",
  summary: "Propose to write off what is owed on an invoice",
  description: "Needs evidence. If the customer pays after all, the write-off shrinks by as much.",
  tags,
  audited: ["amount", "fileId"],
})
  .input(writeOffInput.extend(proposalFields))
  .output(proposalOutcome)
  .handler(({ context: { ctx, actor }, input: { id, amount, ...grounds } }) =>
    propose(ctx, actor, invoiceWriteOffProposal, { id, amount }, grounds),
  );

export const invoiceOperations = {
  invoices: { list, get, create, createMany, update, cancel, match, writeOff, importFile, ageing, exportAgeing },
};
