// How a file with a column of types writes directions. A quiet day's file may not show it, so it is remembered.
import type { Row } from "@/lib/kernel/tables/sheet";
import { isZero, type Signs, type StatementCells } from "@/lib/providers/contract/layout";
import type { Mapping } from "./mapping";

const NEGATIVE = /^[^\d]*[-(\u2212\u2013].*[1-9]|[1-9].*-\D*$/;

export type ShownSigns = Pick<Mapping, "signed" | "negativeFees">;

/** Reads on until the file has shown both: a negative amount, and the sign of a payment's fee. */
export async function findSigns(
  cells: StatementCells,
  rows: AsyncIterable<Row[]>,
  told: Mapping,
): Promise<{ signs: Signs; shown: ShownSigns }> {
  const shown: ShownSigns = {};
  let payoutFeeIsNegative: boolean | undefined;
  for await (const batch of rows) {
    for (cells.row of batch) {
      if (!shown.signed && NEGATIVE.test(cells.text("amount"))) shown.signed = true;
      if (shown.negativeFees !== undefined || isZero(cells.text("fee")) || !cells.text("type")) continue;
      const [type, isNegative] = [cells.rowType(), NEGATIVE.test(cells.text("fee"))];
      if (type === "payment") shown.negativeFees = isNegative;
      if (type === "payout") payoutFeeIsNegative ??= isNegative;
    }
    if ((shown.signed ?? !cells.has("amount")) && (shown.negativeFees !== undefined || !cells.has("fee"))) break;
  }
  const amounts = !cells.has("amount") || (shown.signed ?? told.signed ?? false);
  return { signs: { amounts, fees: shown.negativeFees ?? told.negativeFees ?? payoutFeeIsNegative ?? false }, shown };
}
