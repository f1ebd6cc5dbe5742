// PayPal's activity download, in English, German and Polish.
import { toDecimal } from "@/db/micros";
import { plainWord } from "@/lib/kernel/tables/sheet";
import type { Entry, Signed } from "../contract/entries";
import { excessOver, isZero, negated, unsigned, type Layout, type StatementCells } from "../contract/layout";
import { isPart } from "../contract/row-types";
import { REFUND_STAGES } from "../toolkit/refunds";
import { subjectOfCode, subjectOfType } from "./event-codes";
import { isDebit, movementsOf, type BalanceRow } from "./movements";
import { MONEY_STAGE } from "./refund";

type Outcome = BalanceRow["outcome"];

/** Besides the words that any statement may use. A payment that was reversed has another row that says so. */
const OUTCOMES = new Map<string, Outcome>([
  ["reversed", "completed"],
  ["abgeschlossen", "completed"],
  ["ausstehend", "pending"],
  ["denied", "denied"],
  ["abgelehnt", "denied"],
]);
const STATUSES = { completed: "paid", pending: "pending", denied: "failed" } as const;
const MOVES_NOTHING = "A row that does not change PayPal's balance";

function outcomeOf(cells: StatementCells): Outcome {
  if (!cells.has("status")) return "completed";
  const known = OUTCOMES.get(plainWord(cells.text("status")));
  if (known) return known;
  const meaning = cells.status("status");
  if (meaning === "paid" || meaning === "refunded") return "completed";
  return meaning === "pending" || meaning === "authorized" ? "pending" : "denied";
}

/** A fee is negative when it is charged. Money that has no sign of its own is told by the net. */
function feeOf(cells: StatementCells, gross: string): string | undefined {
  const fee = cells.optionalAmount("fee") ?? "0";
  const net = cells.optionalAmount("net");
  if (net === undefined) return fee;
  if (!cells.has("fee")) return toDecimal(-excessOver(net, gross));
  return [fee, negated(fee)].find((signed) => excessOver(net, gross, negated(signed)) === 0n);
}

/** The payment of each chargeback that a file has listed so far. What undoes one may name it, and not its payment. */
const chargebacks = new WeakMap<StatementCells, Map<string, string>>();

function paymentOfDispute(cells: StatementCells, id: string, named: string, gross: Signed): string | undefined {
  const known = chargebacks.get(cells) ?? new Map<string, string>();
  chargebacks.set(cells, known);
  const paymentId = known.get(named) ?? (isDebit(gross) ? named : undefined);
  if (paymentId) known.set(id, paymentId);
  return paymentId;
}

function readPart(cells: StatementCells, kind: "refund" | "dispute", gross: Signed, fee: string): Entry {
  const [id, named] = [cells.id("id"), cells.optionalId("parentId")];
  if (!named) return cells.stopped(gross, undefined, "It names no payment in the column Reference Txn ID.");
  if (kind === "refund" && !isDebit(gross))
    return cells.stopped(gross, undefined, "Money came in: it is a refund that failed, or that of a purchase.");
  const paymentId = kind === "refund" ? named : paymentOfDispute(cells, id, named, gross);
  return {
    line: cells.row.line,
    kind,
    externalId: paymentId ?? named,
    orphan: paymentId ? undefined : true,
    partId: isDebit(gross) ? id : named,
    stage: kind === "refund" ? REFUND_STAGES.succeeded : MONEY_STAGE,
    status: kind === "refund" ? STATUSES[outcomeOf(cells)] : "paid",
    currency: gross.currency,
    amount: isDebit(gross) ? unsigned(gross.amount) : negated(gross.amount),
    fee: isZero(fee) ? undefined : negated(fee),
    feeCurrency: gross.currency,
    feeId: id,
    when: cells.when(),
  };
}

function read(cells: StatementCells): Entry {
  const gross = { amount: cells.amount("amount"), currency: cells.currency("currency") };
  const [id, parentId] = [cells.id("id"), cells.optionalId("parentId")];
  if (plainWord(cells.text("impact")) === "memo") return cells.aside(MOVES_NOTHING, gross);
  const subject =
    subjectOfCode(cells.text("code")) ?? subjectOfType(cells.text("type")) ?? cells.answeredSubject(gross, id);
  if (typeof subject !== "string") return subject;
  if (subject === "nothing") return cells.aside(MOVES_NOTHING, gross);

  const fee = feeOf(cells, gross.amount);
  if (fee === undefined) {
    const fault = `Its net, ${cells.amount("net")}, is not its gross, ${gross.amount}, with its fee.`;
    return cells.stopped(gross, subject === "capture" ? id : parentId, fault);
  }
  if (subject === "refund" || subject === "dispute") return readPart(cells, subject, gross, fee);
  const [{ line }, when] = [cells.row, cells.when()];
  if (subject === "capture" && !isDebit(gross)) {
    const reference = cells.optionalId("reference") || cells.optionalId("memo") || undefined;
    const status = STATUSES[outcomeOf(cells)];
    const charged = cells.has("fee") || cells.has("net") ? negated(fee) : undefined;
    return {
      line,
      kind: "payment",
      externalId: id,
      status,
      ...gross,
      fee: charged,
      feeCurrency: gross.currency,
      reference,
      when,
    };
  }

  // A hold is pending while it lasts and its release is denied, and both have changed the balance.
  const outcome = subject === "reserve" ? "completed" : outcomeOf(cells);
  if (outcome === "denied" && !cells.text("impact"))
    return cells.stopped(
      gross,
      undefined,
      "It did not complete. Export the column Balance Impact, which says whether it moved money.",
    );
  const row = { id, referenceId: parentId || undefined, gross, fee, outcome, at: when.from, memo: cells.text("type") };
  return { line, kind: "movement", movements: movementsOf(isPart(subject) ? "adjustment" : subject, row) };
}

export const paypalActivityLayout: Layout = {
  title: "PayPal activity download",
  headers: {
    id: ["Transaction ID", "Transaktionscode", "Numer transakcji"],
    parentId: ["Reference Txn ID", "Zugehöriger Transaktionscode", "Pomocniczy numer transakcji"],
    date: ["Date", "Datum", "Data"],
    time: ["Time", "Uhrzeit", "Godzina"],
    zone: ["TimeZone", "Zeitzone", "Strefa czasowa"],
    type: ["Type", "Typ"],
    code: ["Transaction Event Code"],
    status: ["Status"],
    currency: ["Currency", "Währung", "Waluta"],
    amount: ["Gross", "Brutto"],
    fee: ["Fee", "Gebühr", "Entgelt", "Opłata"],
    net: ["Net", "Netto"],
    reference: ["Invoice Number", "Rechnungsnummer", "Numer faktury"],
    memo: ["Custom Number", "Zollnummer"],
    impact: ["Balance Impact", "Auswirkung auf Guthaben", "Wpływ na saldo"],
  },
  required: ["id", "date", "type", "currency", "amount"],
  lists: ["payment", "refund", "dispute", "payout", "fee"],
  knowsType: (word) => subjectOfType(word) !== undefined,
  totalOf: (cells) => cells.optionalAmount("amount"),
  cannotCheck: (has) => [
    ...(has("fee") || has("net") ? [] : ["Fees: the download lacks the columns Fee and Net."]),
    ...(has("status") ? [] : ["Whether a row completed: the download lacks the column Status, so each counts."]),
  ],
  read,
};
