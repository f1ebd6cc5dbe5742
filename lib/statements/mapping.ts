import { z } from "zod";
import { currency } from "@/lib/api/fields";
import { timeZone } from "@/lib/company/fields";
import { ENCODINGS, STATUS_MEANINGS } from "./choices";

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
  decimalMark: z.enum([".", ","]).optional(),
  dateOrder: z.enum(["day_first", "month_first"]).optional(),
  encoding: z.enum(ENCODINGS).optional(),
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

export const QUESTIONS = ["columns", "statuses", "decimalMark", "dateOrder", "encoding"] as const;
export type Question = (typeof QUESTIONS)[number];

/** A file cannot be read. The message is for whoever uploaded it. */
export class Unreadable extends Error {
  constructor(
    message: string,
    /** The part of a mapping that would settle it, if any would. */
    readonly question?: Question,
  ) {
    super(message);
  }
}

/** A cell cannot be read. The message goes on from the cell's quoted value. */
export class BadCell extends Unreadable {}

/** A cell can be read in two ways, and no cell so far has shown which. */
export class AmbiguousCell extends BadCell {}
