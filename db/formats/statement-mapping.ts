import { z } from "zod";
import { fileFormat } from "./file-format";
import { ROW_TYPES, STATUS_MEANINGS } from "./words";

const header = z.string().min(1).max(200);

/** A person's answers about a file. Whatever is left out is worked out from the file. */
export const storedStatementMapping = z.strictObject({
  columns: z
    .strictObject({
      id: header,
      amount: header.optional(),
      credit: header.optional().describe("With `debit`, in place of `amount`."),
      debit: header.optional(),
      date: header,
      time: header.optional().describe("The time of day, if it has a column of its own."),
      zone: header.optional(),
      type: header.optional().describe("Without it, a row is a payment, or a refund if it is negative."),
      parentId: header.optional().describe("The payment that a refund or dispute belongs to."),
      currency: header.optional(),
      status: header.optional(),
      refunded: header.optional(),
      fee: header.optional(),
      feeCurrency: header.optional(),
      reference: header.optional(),
      email: header.optional(),
      customerName: header.optional(),
    })
    .refine(({ amount, credit, debit }) => (amount ? !credit && !debit : credit && debit), {
      path: ["amount"],
      error: "give either this or both credit and debit",
    })
    .optional()
    .describe("The header of the column that holds each field. Without a status column, every row is paid."),
  currency: z.string().optional(),
  statuses: z.record(z.string().max(200), z.enum(STATUS_MEANINGS)).optional().describe("What the file's words mean."),
  types: z.record(z.string().max(200), z.enum(ROW_TYPES)).optional().describe("What the file's types of row mean."),
  unit: z.enum(["major", "minor"]).optional().describe("`minor` if amounts are in cents."),
  signed: z
    .boolean()
    .optional()
    .describe("Money that leaves is negative. For a file that has no such amount to show it."),
  negativeFees: z
    .boolean()
    .optional()
    .describe("A fee that was charged is negative. For a file that has no payment's fee."),
  timeZone: z.string().optional(),
  ...fileFormat.shape,
  sheet: z.string().max(200).optional(),
});

export type StatementMapping = z.infer<typeof storedStatementMapping>;
