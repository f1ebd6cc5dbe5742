import { z } from "zod";
import { storedStatementMapping } from "@/db/formats/statement-mapping";
import { currency } from "@/lib/kernel/api/fields";
import { timeZone } from "@/lib/kernel/company/fields";

/** A mapping as a person gives it, with the currency and the time zone checked against those known today. */
export const statementMapping = storedStatementMapping.extend({
  currency: currency.optional().describe("For a file without a currency column."),
  timeZone: timeZone
    .optional()
    .describe("Of times that state an ambiguous one, such as CST, or none. For those, the company's by default."),
});

export type Mapping = z.infer<typeof statementMapping>;

/** What holds for the next file of this layout too. Numbers and dates depend on who saved it, so each file settles its own. */
export function lastingPartOf(mapping: Mapping): Mapping {
  const { columns, currency, statuses, types, unit, signed, negativeFees, timeZone, encoding } = mapping;
  return { columns, currency, statuses, types, unit, signed, negativeFees, timeZone, encoding };
}
