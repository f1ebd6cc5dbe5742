// The dashboard's export of payments, and that of one settlement. They have the same columns.
import { MANY_PAYMENTS } from "@/db/formats/facts";
import { toDecimal, toMicros } from "@/db/micros";
import { plainWord } from "@/lib/kernel/tables/sheet";
import { excerpt, shortHash } from "@/lib/kernel/text";
import type { Entry, PaymentEntry, Signed } from "../contract/entries";
import type { BalanceMovement } from "../contract/facts";
import { isZero, negated, type Layout, type StatementCells } from "../contract/layout";
import { conversion } from "./balance";
import { REFUNDED_STAGE } from "./read";

/** The export's own words. A payment that was paid out or charged back has been paid. */
const STATUSES: Record<string, PaymentEntry["status"]> = { open: "pending", paidout: "paid", chargedback: "paid" };
const UNMOVED_REFUND = /^(queued|pending|failed|cancell?ed)$/;

const batchOf = (cells: StatementCells) => cells.optionalId("batch") || undefined;

function statusOf(cells: StatementCells): PaymentEntry["status"] {
  const word = plainWord(cells.text("status"));
  const status = Object.hasOwn(STATUSES, word) ? STATUSES[word] : undefined;
  const meaning = status ?? cells.status("status");
  return meaning === "refunded" ? "paid" : meaning;
}

function conversionOf(cells: StatementCells, id: string, { amount, currency }: Signed): BalanceMovement[] | undefined {
  const settled = cells.text("feeCurrency") ? cells.optionalAmount("net") : undefined;
  if (settled === undefined || isZero(settled)) return undefined;
  const got = [toMicros(settled), cells.currency("feeCurrency")] as const;
  const movements = conversion(id, cells.when().from, [toMicros(amount), currency], [...got]);
  return movements.length > 0 ? movements : undefined;
}

/** These rows have no id and no type, so their description says what they are. */
function readWithheld(
  cells: StatementCells,
  signed: Signed,
  { pointId, settings }: Parameters<Layout["read"]>[1],
): Entry {
  const memo = excerpt(cells.text("memo"), 200);
  const words = `${cells.text("type")} ${memo}`;
  const kind = /reserve/i.test(words)
    ? "reserve"
    : /withheld fees|invoice compensation/i.test(words)
      ? "fee"
      : undefined;
  if (!kind) return cells.stopped(signed, undefined, `It has no id, and "${memo}" is not known as a fee or a reserve.`);
  if (settings.leavesPayouts) return cells.aside("Left to another source", signed);
  if (pointId) return cells.aside("Booked from Mollie's balance transactions", signed);
  const at = cells.when().from;
  const [amount, { currency }] = [toDecimal(-toMicros(signed.amount)), signed];
  const series = shortHash([plainWord(cells.text("batch")), plainWord(memo), currency].join("|"));
  const content = `withheld:${shortHash(`${series}|${amount}`)}`;
  const id = `${content}:${cells.occurrence(content)}`;
  return {
    line: cells.row.line,
    kind: "movement",
    movements: [{ id, series, kind, amount, currency, at, memo, ...(kind === "fee" && { feeOf: MANY_PAYMENTS }) }],
    batch: batchOf(cells),
  };
}

export const mollieExportLayout: Layout = {
  title: "Mollie export",
  headers: {
    id: ["ID"],
    date: ["Date", "Datum"],
    type: ["Payment method", "Betaalmethode"],
    currency: ["Currency", "Valuta"],
    amount: ["Amount", "Bedrag"],
    status: ["Status"],
    memo: ["Description", "Omschrijving"],
    feeCurrency: ["Settlement currency", "Uitbetalingsvaluta"],
    net: ["Settlement amount", "Uitbetalingsbedrag"],
    batch: ["Settlement reference", "Uitbetalingsreferentie"],
    refunded: ["Amount refunded", "Teruggestort bedrag"],
  },
  required: ["id", "date", "currency", "amount", "status", "net"],
  knowsType: () => true,

  cannotCheck: () => [
    "Payouts: the export has no row for them.",
    "Which payment a refund or chargeback belongs to: the export does not say, so only those known here are placed.",
  ],

  totalOf: (cells) => cells.optionalAmount("amount"),

  read(cells, source) {
    const signed = { amount: cells.amount("amount"), currency: cells.currency("currency") };
    const id = cells.optionalId("id");
    if (!id) return readWithheld(cells, signed, source);
    const common = {
      line: cells.row.line,
      externalId: id,
      currency: signed.currency,
      when: cells.when(),
      batch: batchOf(cells),
    };
    if (id.startsWith("tr_")) {
      const status = statusOf(cells);
      // A settlement's export states no refund here that was made after it.
      const stated = status === "paid" ? cells.optionalAmount("refunded") : undefined;
      const refunded = stated && !isZero(stated) ? stated : undefined;
      const movements = status === "paid" ? conversionOf(cells, id, signed) : undefined;
      return { ...common, kind: "payment", status, amount: signed.amount, refunded, movements };
    }
    const kind = id.startsWith("re_") ? "refund" : id.startsWith("chb_") ? "dispute" : undefined;
    if (!kind) return cells.stopped(signed, undefined, `${id} is not the id of a payment, a refund or a chargeback.`);
    if (kind === "refund" && UNMOVED_REFUND.test(plainWord(cells.text("status"))))
      return cells.aside("A refund that has moved no money", signed);
    const isUndone = !signed.amount.startsWith("-");
    const stage = (kind === "refund" ? REFUNDED_STAGE : 0) + Number(isUndone);
    const movements = conversionOf(cells, isUndone ? `${id}:back` : id, signed);
    return {
      ...common,
      kind,
      orphan: true,
      partId: id,
      stage,
      status: "paid",
      amount: negated(signed.amount),
      movements,
    };
  },
};
