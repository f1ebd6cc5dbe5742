import { z } from "zod";
import { currency } from "@/lib/kernel/api/fields";
import { timeZone } from "@/lib/kernel/company/fields";
import { fileFormat } from "@/lib/kernel/tables/format";
import { STATUS_MEANINGS } from "@/lib/providers/contract/statuses";

const header = z.string().min(1).max(200);

/** A person's answers about a file. Whatever is left out is worked out from the file. */
export const statementMapping = z.strictObject({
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
  currency: currency.optional().describe("For a file without a currency column."),
  statuses: z.record(z.string().max(200), z.enum(STATUS_MEANINGS)).optional().describe("What the file's words mean."),
  unit: z.enum(["major", "minor"]).optional().describe("`minor` if amounts are in cents."),
  timeZone: timeZone.optional().describe("Of times that state none. The company's by default."),
  ...fileFormat.shape,
  sheet: z.string().max(200).optional(),
});

export type Mapping = z.infer<typeof statementMapping>;

/** What holds for the next file of this layout too. Formats depend on who saved it, so each file settles its own. */
export const lastingPartOf = ({ columns, currency, statuses, unit, timeZone }: Mapping): Mapping => ({
  columns,
  currency,
  statuses,
  unit,
  timeZone,
});
