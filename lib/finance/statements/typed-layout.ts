// A mapped statement with a column of types, which may mix payments with anything else that moves the balance.
import { toMicros } from "@/db/micros";
import { plainWord, type Row } from "@/lib/kernel/tables/sheet";
import { shortHash } from "@/lib/kernel/text";
import type { Entry, Signed } from "@/lib/providers/contract/entries";
import type { BalanceMovement } from "@/lib/providers/contract/facts";
import {
  isZero,
  negated,
  unsigned,
  type Layout,
  type Signs,
  type StatementCells,
} from "@/lib/providers/contract/layout";
import { isPart, PASSED_OVER, ROW_MEANINGS, rowTypes } from "@/lib/providers/contract/row-types";
import { amountIn, feeCurrencyOf, grossOf, optionalGross } from "./mapped-cells";
import { hasMoved, NOT_MOVED, plainLayout, readPart, readPayment } from "./plain-layout";

const NEGATIVE = /^[^\d]*[-(\u2212\u2013].*[1-9]|[1-9].*-\D*$/;
const DONE_STAGE = 1;
const UNDONE_STAGE = 2;

/** Reads on until the file has shown both: a negative amount, and the sign of a payment's fee. */
export async function findSigns(cells: StatementCells, rows: AsyncIterable<Row[]>): Promise<Signs> {
  let amounts = !cells.has("amount");
  let fees = cells.has("fee") ? undefined : false;
  for await (const batch of rows)
    for (cells.row of batch) {
      amounts ||= NEGATIVE.test(cells.text("amount"));
      if (fees === undefined && !isZero(cells.text("fee")) && cells.text("type") && cells.rowType() === "payment")
        fees = NEGATIVE.test(cells.text("fee"));
      if (amounts && fees !== undefined) return { amounts, fees };
    }
  return { amounts, fees: fees ?? false };
}

/** Negative if it was given back. */
function feeOf(cells: StatementCells, rowCurrency: string): Signed | undefined {
  const currency = feeCurrencyOf(cells, rowCurrency);
  const fee = amountIn(cells, "fee", currency);
  return fee && !isZero(fee) ? { amount: cells.signs.fees ? negated(fee) : fee, currency } : undefined;
}

/** The same in every file that has the row. The two sides of a conversion, or several fees, may share the file's id. */
function movementIdOf(cells: StatementCells, kind: BalanceMovement["kind"], { amount, currency }: Signed): string {
  const given = cells.optionalId("id");
  const type = plainWord(cells.text("type"));
  const content = given ? [given, type, currency] : [cells.when().from, type, toMicros(amount), currency];
  const name = `${given || kind}:${shortHash(content.join("|"))}`;
  return `${name}:${cells.occurrence(name)}`;
}

function readMovement(cells: StatementCells, kind: BalanceMovement["kind"], signed: Signed): Entry {
  const common = { at: cells.when().from, memo: `${cells.word("type")} ${cells.optionalId("parentId")}`.trim() };
  const fee = feeOf(cells, signed.currency);
  const id = movementIdOf(cells, kind, signed);
  const movements: BalanceMovement[] = [
    { id, kind, amount: negated(signed.amount), currency: signed.currency, ...common },
  ];
  if (fee) movements.push({ id: `${id}:fee`, kind: "fee", ...fee, ...common });
  return { line: cells.row.line, kind: "movement", movements };
}

function readTakenBack(cells: StatementCells, kind: "refund" | "dispute", signed: Signed): Entry {
  const part = readPart(cells, kind, negated(signed.amount), signed.currency);
  const stage = part.amount.startsWith("-") ? UNDONE_STAGE : DONE_STAGE;
  const fee = feeOf(cells, signed.currency);
  const feeId = fee && `${kind}:${stage}:${part.partId ?? part.when.from}`;
  // With no parent, the id may be the row's own or its payment's.
  const sought = cells.optionalId("parentId") ? {} : ({ orphan: true, partId: part.externalId } as const);
  return { ...part, ...sought, stage, fee: fee?.amount, feeCurrency: fee?.currency, feeId };
}

/** A row that is not booked may lack its amount, as the line of a balance or a memo does. */
function signedIfAny(cells: StatementCells): Signed | undefined {
  const currency = cells.statedCurrency();
  const amount = optionalGross(cells, currency);
  return amount && currency ? { amount, currency } : undefined;
}

const isBuiltIn = rowTypes();

export const typedLayout: Layout = {
  ...plainLayout,
  knowsType: (word) => isBuiltIn(word) !== undefined,
  cannotCheck: (has) => (has("fee") ? [] : ["The fees of payments: the file has no column for them."]),

  read(cells) {
    const type = cells.rowType();
    if (type === "pass_over") return cells.aside(PASSED_OVER, signedIfAny(cells));
    // The date tells a row of an unknown type from a repeated header or a note.
    cells.when();
    if (!type) return cells.stopped(signedIfAny(cells), cells.optionalId("parentId") || cells.optionalId("id"));

    const { subject, direction } = ROW_MEANINGS[type];
    const currency = cells.currency("currency");
    const written = grossOf(cells, currency);
    const signed = { amount: cells.signs.amounts || direction > 0 ? written : negated(unsigned(written)), currency };
    if (subject === "capture" && !signed.amount.startsWith("-"))
      return readPayment(cells, signed.amount, currency, true);
    if (!hasMoved(cells)) return cells.aside(NOT_MOVED, signed);
    if (subject === "capture")
      return cells.stopped(signed, undefined, "Its type is that of a payment, but its money left the balance.");
    return isPart(subject) ? readTakenBack(cells, subject, signed) : readMovement(cells, subject, signed);
  },
};
