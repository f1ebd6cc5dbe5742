import type { Mode } from "@/db/columns";
import type { StatusMeaning } from "@/db/formats/words";
import { toDecimal, toMicros } from "@/db/micros";
import { sumOf } from "@/lib/kernel/money/amount";
import { Cells, type Answers, type Columns } from "@/lib/kernel/tables/cells";
import type { Entry, Listed } from "./entries";
import { statusMeanings } from "./statuses";

export const AMOUNT_FIELDS = [
  ...(["amount", "refunded", "fee", "feeTax", "chargedAmount", "debit", "netCredit", "netDebit"] as const),
  ...(["markup", "schemeFees", "interchange"] as const),
];
export type Field =
  | (typeof AMOUNT_FIELDS)[number]
  | ("id" | "chargeId" | "intentId" | "partId" | "reference" | "memo" | "batch")
  | ("currency" | "feeCurrency" | "chargedCurrency" | "status" | "captured" | "type" | "mode" | "date" | "zone");

interface StatementAnswers extends Answers {
  statuses?: Record<string, StatusMeaning>;
  unit?: "major" | "minor";
}

/** The cells of a statement's current row. */
export class StatementCells extends Cells<Field> {
  private readonly meaningOf: ReturnType<typeof statusMeanings>;

  constructor(
    table: Columns<Field>,
    override readonly answers: StatementAnswers,
    companyTimeZone: string,
  ) {
    super(table, answers, companyTimeZone);
    this.meaningOf = statusMeanings(answers.statuses);
  }

  status(field: Field): StatusMeaning {
    const word = this.text(field);
    if (!word) this.fail(field, "needs a status");
    return this.meaningOf(word) ?? this.fail(field, "is not a known status. Say what it means", "statuses");
  }
}

/** How one kind of statement is recognised and read. */
export interface Layout {
  title: string;
  /** A plain statement may have these headers too, and is then read as a plain one. */
  yieldsToPlain?: boolean;
  /** Its times are in UTC even where its headers do not say so. */
  inUtc?: boolean;
  /** Each field's headers, the likeliest first. Case, spaces and punctuation don't matter. */
  headers: Partial<Record<Field, string[]>>;
  /** A row with all these headers is this layout's header row. */
  required: Field[];
  /** A payment that was captured in part shows its authorised amount, and the rest as refunded. */
  listsAuthorized?: boolean;
  /** Its amounts are in the currency of the provider's balance, which may not be the one that the customer paid in. */
  listsConverted?(has: (field: Field) => boolean): boolean;
  /**
   * What it lists in full for its period, so that a booked one which no record lists is a gap. Payments by default.
   * A file is also taken to list whatever it has a row of.
   */
  lists?: Listed[];
  /** Its ids of refunds may not be those that notifications use, so a row that matches no id is matched by amount. */
  hasOwnPartIds?: boolean;
  cannotCheck(has: (field: Field) => boolean): string[];
  read(cells: StatementCells, mode: Mode): Entry;
}

export const negated = (amount: string): string => toDecimal(-toMicros(amount));

/** Undefined if all the cells are empty. */
export function sumOfCells(cells: StatementCells, fields: Field[]): string | undefined {
  const amounts = fields.map((field) => cells.optionalAmount(field)).filter((amount) => amount !== undefined);
  return amounts.length > 1 ? toDecimal(sumOf(amounts.map(toMicros))) : amounts[0];
}
