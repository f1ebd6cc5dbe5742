// A mapped statement with a column of types, which may mix payments with anything else that moves the balance.
import { toMicros } from "@/db/micros";
import { plainWord } from "@/lib/kernel/tables/sheet";
import { shortHash } from "@/lib/kernel/text";
import type { Entry, Signed } from "@/lib/providers/contract/entries";
import type { BalanceMovement } from "@/lib/providers/contract/facts";
import { isZero, negated, unsigned, type Layout, type StatementCells } from "@/lib/providers/contract/layout";
import { isPart, PASSED_OVER, ROW_MEANINGS, rowTypes } from "@/lib/providers/contract/row-types";
import { amountIn, feeCurrencyOf, grossOf, optionalGross } from "./mapped-cells";
import { hasMoved, NOT_MOVED, plainLayout, readPart, readPayment } from "./plain-layout";

const DONE_STAGE = 1;
const UNDONE_STAGE = 2;

/** Negative if it was given back. */
function feeOf(cells: StatementCells, rowCurrency: string): Signed | undefined {
  const currency = feeCurrencyOf(cells, rowCurrency);
  const fee = amountIn(cells, "fee", currency);
  return fee && !isZero(fee) ? { amount: cells.signs.fees ? negated(fee) : fee, currency } : undefined;
}

/**
 * The same in every file that has the row. A payout's id is its own. Any other row may carry an id that others share,
 * such as its payment's, so its day tells it apart.
 */
function identityOf(cells: StatementCells, kind: BalanceMovement["kind"], { amount, currency }: Signed) {
  const given = cells.optionalId("id");
  const at = cells.when().from;
  const series = [given || at, plainWord(cells.text("type")), currency, amount.startsWith("-")].join("|");
  const own = given ? (kind === "payout" ? "" : new Date(at).toISOString().slice(0, 10)) : toMicros(amount);
  const name = `${given || kind}:${shortHash(`${series}|${own}`)}`;
  return { id: `${name}:${cells.occurrence(name)}`, series: shortHash(series) };
}

function readMovement(cells: StatementCells, kind: BalanceMovement["kind"], signed: Signed): Entry {
  const common = { at: cells.when().from, memo: `${cells.word("type")} ${cells.optionalId("parentId")}`.trim() };
  const given = kind === "payout" && cells.optionalId("id");
  if (given && cells.occurrence([given, common.at, toMicros(signed.amount), signed.currency].join("|")) > 1)
    return cells.stopped(signed, undefined, "An earlier line lists the same payout.");
  const fee = feeOf(cells, signed.currency);
  const { id, series } = identityOf(cells, kind, signed);
  const isReturn = kind === "payout" && !signed.amount.startsWith("-");
  const payout = isReturn ? { returned: true as const } : given ? { id: given } : undefined;
  const paymentId = (kind === "fee" && !fee && (cells.optionalId("parentId") || cells.optionalId("id"))) || undefined;
  const movements: BalanceMovement[] = [
    {
      id,
      series,
      kind,
      amount: negated(signed.amount),
      currency: signed.currency,
      ...common,
      payout,
      feeOf: paymentId,
    },
  ];
  if (fee) movements.push({ id: `${id}:fee`, series: `${series}:fee`, kind: "fee", ...fee, ...common });
  return { line: cells.row.line, kind: "movement", movements };
}

function readTakenBack(cells: StatementCells, kind: "refund" | "dispute", signed: Signed): Entry {
  const part = readPart(cells, kind, negated(signed.amount), signed.currency);
  const stage = part.amount.startsWith("-") ? UNDONE_STAGE : DONE_STAGE;
  const fee = feeOf(cells, signed.currency);
  const feeId = fee && `${kind}:${stage}:${part.partId ?? part.when.from}`;
  // With no other id beside it, the id may be the row's own or its payment's.
  const hasParent = cells.optionalId("parentId") !== "" && cells.optionalId("parentId") !== cells.optionalId("id");
  const sought = hasParent ? {} : ({ orphan: true, partId: part.externalId } as const);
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
