import type { Mode } from "@/db/columns";
import type { RowType, StatusMeaning } from "@/db/formats/words";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { sumOf } from "@/lib/kernel/money/amount";
import { isCurrency } from "@/lib/kernel/money/currencies";
import { Cells, type Answers, type Columns } from "@/lib/kernel/tables/cells";
import type { Span } from "@/lib/kernel/tables/dates";
import type { AsideEntry, Entry, Listed, Signed, UnknownEntry } from "./entries";
import { payerReader, type PayerField } from "./payer";
import { PASSED_OVER, ROW_MEANINGS, rowTypes, type Subject } from "./row-types";
import { statusMeanings } from "./statuses";

export const AMOUNT_FIELDS = [
  ...(["amount", "refunded", "fee", "feeTax", "chargedAmount", "debit", "netCredit", "netDebit"] as const),
  ...(["markup", "schemeFees", "interchange", "credit", "net"] as const),
];
export type Field =
  | (typeof AMOUNT_FIELDS)[number]
  | PayerField
  | ("id" | "chargeId" | "intentId" | "partId" | "reference" | "memo" | "batch" | "parentId" | "failureId")
  | ("code" | "impact")
  | ("time" | "bookedDate" | "bookedZone" | "arrivalDate" | "account" | "bankReference" | "failureReason")
  | ("currency" | "feeCurrency" | "chargedCurrency" | "status" | "captured" | "type" | "mode" | "date" | "zone");

interface StatementAnswers extends Answers {
  statuses?: Record<string, StatusMeaning>;
  types?: Record<string, RowType>;
  unit?: "major" | "minor";
}

/** How a file with a column of types writes directions, as its rows show. */
export interface Signs {
  /** Money that leaves the balance is negative. Otherwise only a row's type gives its direction. */
  amounts: boolean;
  /** A fee that was charged is negative. */
  fees: boolean;
}

/** The cells of a statement's current row. */
export class StatementCells extends Cells<Field> {
  signs: Signs = { amounts: true, fees: false };
  readonly payer: ReturnType<typeof payerReader>;
  private readonly meaningOf: ReturnType<typeof statusMeanings>;
  private readonly typeOf: ReturnType<typeof rowTypes>;
  private readonly datesApart: boolean;
  private readonly seen = new Map<string, number>();

  constructor(
    table: Columns<Field>,
    override readonly answers: StatementAnswers,
    companyTimeZone: string,
  ) {
    super(table, answers, companyTimeZone);
    this.payer = payerReader(table, this);
    this.meaningOf = statusMeanings(answers.statuses);
    this.typeOf = rowTypes(answers.types);
    this.datesApart = this.has("time") || this.has("zone");
  }

  when(): Span {
    return this.datesApart ? this.date("date", this.clockIn("zone"), "time") : this.date("date");
  }

  /** For a row of totals, which may have none. */
  statedCurrency(): string | undefined {
    const code = this.has("currency") ? this.text("currency").toUpperCase() : this.answers.currency;
    return code && isCurrency(code) ? code : undefined;
  }

  rowType(): RowType | undefined {
    return this.typeOf(this.text("type") || this.fail("type", "needs a type"));
  }

  /** For a type that is not in a provider's own list: what a person has said of it, or else the row's entry. */
  answeredSubject(signed: Signed | undefined, externalId?: string): Subject | AsideEntry | UnknownEntry {
    const type = this.rowType();
    if (type === undefined) return this.stopped(signed, externalId);
    return type === "pass_over" ? this.aside(PASSED_OVER, signed) : ROW_MEANINGS[type].subject;
  }

  aside(rule: string, signed?: Signed): AsideEntry {
    return { line: this.row.line, kind: "aside", rule, signed };
  }

  /** Without a fault, the row's type is what is not known. */
  stopped(signed: Signed | undefined, externalId?: string, fault?: string): UnknownEntry {
    const type = this.word("type");
    return { line: this.row.line, kind: "unknown", type, fault, externalId: externalId || undefined, signed };
  }

  /** Counts from 1 how often the file has had this content, since two equal fees without ids are two fees. */
  occurrence(content: string): number {
    const count = (this.seen.get(content) ?? 0) + 1;
    this.seen.set(content, count);
    return count;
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
  /** Whether it has a meaning for a word in its column of types without being told. */
  knowsType?(word: string): boolean;
  /** What a row of totals states, in the terms of the entries' `signed`. Absent if no column adds up to those. */
  totalOf?(cells: StatementCells): string | undefined;
  read(
    cells: StatementCells,
    source: { mode: Mode; settings: Record<string, unknown>; pointId?: string | null },
  ): Entry;
}

export const negated = (amount: string): string => toDecimal(-toMicros(amount));

export const unsigned = (amount: string): string => (amount.startsWith("-") ? amount.slice(1) : amount);

/** What the gross less the fee is more than the net. */
export function excessOver(net: string, gross: string, fee = "0"): Micros {
  // Nearly every row adds up. At this size a float shows that to a millionth, in a fraction of the time.
  const isShort = gross.length < 9 && fee.length < 9;
  if (isShort && Math.abs(Number(gross) - Number(fee) - Number(net)) < 5e-7) return 0n;
  return toMicros(gross) - toMicros(fee) - toMicros(net);
}

export const isZero = (amount: string): boolean => !/[1-9]/.test(amount);

/** Undefined if all the cells are empty. */
export function sumOfCells(cells: StatementCells, fields: Field[]): string | undefined {
  const amounts = fields.map((field) => cells.optionalAmount(field)).filter((amount) => amount !== undefined);
  return amounts.length > 1 ? toDecimal(sumOf(amounts.map(toMicros))) : amounts[0];
}
