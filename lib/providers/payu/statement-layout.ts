// PayU's statement. Its document gives the types, but not their signs, so a row's type gives its direction.
import { excerpt, shortHash } from "@/lib/kernel/text";
import type { Entry, MovementEntry, Signed } from "../contract/entries";
import type { BalanceMovement } from "../contract/facts";
import { negated, unsigned, type Layout, type StatementCells } from "../contract/layout";
import { isPart, ROW_MEANINGS, type Subject } from "../contract/row-types";
import { REFUND_STAGES } from "../toolkit/refunds";

interface Meaning {
  subject: Subject;
  /** 1 into the balance, -1 out of it. */
  direction: 1 | -1;
}

/** A corrected commission, `bc`, may go either way, and is left to a person. */
const TYPES = new Map<string, Meaning>([
  ["t", { subject: "capture", direction: 1 }],
  ["c", { subject: "refund", direction: -1 }],
  ["r", { subject: "fee", direction: -1 }],
  ["cr", { subject: "fee", direction: -1 }],
  ["rc", { subject: "fee", direction: 1 }],
  ["w", { subject: "payout", direction: -1 }],
  ["wc", { subject: "payout", direction: 1 }],
  ["or", { subject: "adjustment", direction: -1 }],
  ["orc", { subject: "adjustment", direction: 1 }],
]);
const NO_CHANGE = "nt";

/** A spreadsheet or a script may have taken the id for a number, and written it with a decimal. */
const withoutDecimals = (id: string) => id.replace(/^(\d+)[.,]0+$/, "$1");

function readMovement(cells: StatementCells, kind: BalanceMovement["kind"], signed: Signed): MovementEntry {
  const [type, ownId, at] = [
    cells.text("type").toLowerCase(),
    withoutDecimals(cells.optionalId("id")),
    cells.date("date").from,
  ];
  // A commission may have its payment's id, or none, so the day and the count of equal rows join it.
  const series = shortHash([type, ownId, new Date(at).toISOString(), signed.currency].join("|"));
  const content = `${type}:${shortHash(`${series}|${negated(signed.amount)}`)}`;
  const isNamed = kind === "payout" && ownId !== "";
  const movement: BalanceMovement = {
    id: isNamed ? `${type}:${ownId}` : `${content}:${cells.occurrence(content)}`,
    series: isNamed ? undefined : series,
    kind,
    amount: negated(signed.amount),
    currency: signed.currency,
    at,
    memo: excerpt(cells.text("memo") || type, 200),
  };
  if (kind === "payout") {
    const id = ownId || undefined;
    movement.payout = signed.amount.startsWith("-") ? { id } : { id, returned: true, status: "canceled" };
  }
  return { line: cells.row.line, kind: "movement", movements: [movement] };
}

function read(cells: StatementCells): Entry {
  const type = (cells.text("type") || cells.fail("type", "needs a type")).toLowerCase();
  const written = { amount: cells.amount("amount"), currency: cells.currency("currency") };
  if (type === NO_CHANGE || cells.text("impact").toLowerCase() === "false")
    return cells.aside("A row that does not change PayU's balance", written);
  const known = TYPES.get(type);
  const subject = known?.subject ?? cells.answeredSubject(written);
  if (typeof subject !== "string") return subject;

  const isNegative = written.amount.startsWith("-");
  if (isNegative && known?.direction === 1)
    return cells.stopped(written, undefined, `Its type brings money in, but its amount is ${written.amount}.`);
  const answer = known ? undefined : cells.rowType();
  const direction = known?.direction ?? (answer && answer !== "pass_over" ? ROW_MEANINGS[answer].direction : 1);
  const size = unsigned(written.amount);
  const signed = { ...written, amount: isNegative || direction === -1 ? negated(size) : size };
  if (!isPart(subject)) return readMovement(cells, subject, signed);

  const externalId = withoutDecimals(cells.id("id"));
  const row = {
    line: cells.row.line,
    externalId,
    status: "paid",
    currency: signed.currency,
    when: cells.date("date"),
  } as const;
  if (subject === "capture") {
    const reference = cells.optionalId("reference") || undefined;
    return { ...row, kind: signed.amount === size ? "payment" : "capture", amount: signed.amount, reference };
  }
  // Whether the id is the payment's or the refund's own is not documented, so it is tried as both.
  const stage = signed.amount === size ? REFUND_STAGES.failed : REFUND_STAGES.succeeded;
  return { ...row, kind: subject, orphan: true, partId: externalId, stage, amount: negated(signed.amount) };
}

export const payuStatementLayout: Layout = {
  title: "PayU statement",
  headers: {
    id: ["Trans ID"],
    date: ["Date"],
    type: ["Type of operation"],
    amount: ["Amount"],
    currency: ["Currency"],
    reference: ["Order ID"],
    memo: ["Description"],
    impact: ["Change account balance"],
  },
  required: ["id", "date", "type", "amount"],
  lists: ["payment", "refund", "payout", "fee"],
  hasOwnPartIds: true,
  knowsType: (word) => TYPES.has(word.toLowerCase()) || word.toLowerCase() === NO_CHANGE,
  cannotCheck: () => [
    "Which payment a commission belongs to: commissions are booked as fees of the account.",
    "Chargebacks: PayU documents no type of row for them. A row of an unknown type becomes a gap.",
  ],
  read,
};
