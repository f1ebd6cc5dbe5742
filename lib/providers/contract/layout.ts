import type { Mode } from "@/db/columns";
import { toDecimal, toMicros } from "@/db/micros";
import type { PaymentStatus } from "@/db/schema/payments";
import { sumOf } from "@/lib/kernel/money/amount";
import { Cells, type Answers, type Columns } from "@/lib/kernel/tables/cells";
import type { Span } from "@/lib/kernel/tables/dates";
import type { BalanceMovement } from "./facts";
import { statusMeanings, type StatusMeaning } from "./statuses";

export const AMOUNT_FIELDS = [
  ...(["amount", "refunded", "fee", "feeTax", "chargedAmount", "debit", "netCredit", "netDebit"] as const),
  ...(["markup", "schemeFees", "interchange"] as const),
];
export type Field =
  | (typeof AMOUNT_FIELDS)[number]
  | ("id" | "chargeId" | "intentId" | "partId" | "reference" | "memo" | "batch")
  | ("currency" | "feeCurrency" | "chargedCurrency" | "status" | "captured" | "type" | "mode" | "date" | "zone");

/** What one row says about a payment. Amounts are plain decimals. */
export interface PaymentEntry {
  line: number;
  /** A `payment` row states all of it. The others state one part, and a negative amount undoes that part. */
  kind: "payment" | "capture" | "refund" | "dispute";
  externalId: string;
  /** The charge that the row is about, where a payment may have several. */
  alias?: string;
  partId?: string;
  /** As the provider's notifications would rank this state of the part, so that a late one finds its place. */
  stage?: number;
  status: PaymentStatus;
  currency: string;
  amount: string;
  refunded?: string;
  fee?: string;
  feeCurrency?: string;
  /** Absent for the payment's own fee. */
  feeId?: string;
  reference?: string;
  when: Span;
  /** Its conversion into the currency of the provider's balance. */
  movements?: BalanceMovement[];
}

export interface MovementEntry {
  line: number;
  kind: "movement";
  movements: BalanceMovement[];
}

export type Entry = PaymentEntry | MovementEntry;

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
  cannotCheck(has: (field: Field) => boolean): string[];
  read(cells: StatementCells, mode: Mode): Entry;
}

export const negated = (amount: string): string => toDecimal(-toMicros(amount));

/** Undefined if all the cells are empty. */
export function sumOfCells(cells: StatementCells, fields: Field[]): string | undefined {
  const amounts = fields.map((field) => cells.optionalAmount(field)).filter((amount) => amount !== undefined);
  return amounts.length > 1 ? toDecimal(sumOf(amounts.map(toMicros))) : amounts[0];
}
