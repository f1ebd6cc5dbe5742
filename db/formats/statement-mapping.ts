import { z } from "zod";
import { fileFormat } from "./file-format";
import { STATUS_MEANINGS } from "./words";

const header = z.string().min(1).max(200);

/** A person's answers about a file. Whatever is left out is worked out from the file. */
export const storedStatementMapping = z.strictObject({
  columns: z
    .strictObject({
      id: header,
      amount: header,
      date: header,
      currency: header.optional(),
      status: header.optional(),
      refunded: header.optional(),
      fee: header.optional(),
      feeCurrency: header.optional(),
      reference: header.optional(),
    })
    .optional()
    .describe("The header of the column that holds each field. Without a status column, every row is paid."),
  currency: z.string().optional(),
  statuses: z.record(z.string().max(200), z.enum(STATUS_MEANINGS)).optional().describe("What the file's words mean."),
  unit: z.enum(["major", "minor"]).optional().describe("`minor` if amounts are in cents."),
  timeZone: z.string().optional(),
  ...fileFormat.shape,
  sheet: z.string().max(200).optional(),
});

export type StatementMapping = z.infer<typeof storedStatementMapping>;
