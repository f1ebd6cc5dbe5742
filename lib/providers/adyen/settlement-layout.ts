import { toDecimal, toMicros } from "@/db/micros";
import { offsetOf, type Span } from "@/lib/kernel/tables/dates";
import { plainWord } from "@/lib/kernel/tables/sheet";
import { excerpt, shortHash } from "@/lib/kernel/text";
import type { BalanceMovement } from "../contract/facts";
import type { MovementEntry, PaymentEntry } from "../contract/entries";
import { StatementCells, sumOfCells, type Field, type Layout } from "../contract/layout";

const PARTS = new Map<string, Pick<PaymentEntry, "kind" | "stage">>([
  ["settled", { kind: "capture" }],
  ["settledreversed", { kind: "capture" }],
  ["capturefailed", { kind: "capture" }],
  ["refunded", { kind: "refund", stage: 0 }],
  ["refundedreversed", { kind: "refund", stage: 1 }],
  ["refundfailed", { kind: "refund", stage: 1 }],
  ["chargeback", { kind: "dispute", stage: 1 }],
  ["chargebackreversed", { kind: "dispute", stage: 2 }],
  ["secondchargeback", { kind: "dispute", stage: 3 }],
]);

const MOVEMENTS = new Map<string, BalanceMovement["kind"]>([
  ["merchantpayout", "payout"],
  ["fee", "fee"],
  ["invoicededuction", "fee"],
  ["misccosts", "fee"],
  ["paymentcost", "fee"],
]);

function difference(cells: StatementCells, plus: Field, minus: Field): string {
  const [added, taken] = [cells.optionalAmount(plus), cells.optionalAmount(minus)];
  if (taken === undefined) return added ?? cells.amount(plus);
  return toDecimal(toMicros(added ?? "0") - toMicros(taken));
}

function whenOf(cells: StatementCells): Span {
  // Where the abbreviation has several meanings, the mapping's time zone or the company's decides.
  const offset = offsetOf(cells.text("zone"));
  return offset === undefined ? cells.date("date") : cells.date("date", (reading) => reading - offset);
}

const seenByFile = new WeakMap<StatementCells, Map<string, number>>();

/** Two equal fees in one batch are two fees. */
function numbered(cells: StatementCells, content: string): string {
  const seen = seenByFile.get(cells) ?? new Map<string, number>();
  const number = (seen.get(content) ?? 0) + 1;
  seenByFile.set(cells, seen.set(content, number));
  return `${content}:${number}`;
}

function readMovement(cells: StatementCells, type: string): MovementEntry {
  const { line } = cells.row;
  // This only carries a balance from one batch into the next.
  if (type === "balancetransfer") return { line, kind: "movement", movements: [] };
  if (cells.text("id") && !MOVEMENTS.has(type)) cells.fail("type", "is not a type of payment row that Quittance knows");
  const amount = toDecimal(toMicros(difference(cells, "netDebit", "netCredit")));
  const currency = cells.currency("feeCurrency");
  const memo = excerpt(cells.text("partId") || cells.text("type"), 200);
  const at = whenOf(cells).from;
  // These rows have no id, so one is made from what stays the same however the file is saved.
  const batch = Number.parseInt(cells.text("batch"), 10) || new Date(at).toISOString().slice(0, 10);
  const paymentId = cells.optionalId("id");
  const content = `${type}:${shortHash([batch, paymentId, plainWord(memo), amount, currency].join("|"))}`;
  const id = paymentId ? content : numbered(cells, content);
  const kind = MOVEMENTS.get(type) ?? "adjustment";
  return { line, kind: "movement", movements: [{ id, kind, amount, currency, at, memo }] };
}

/** What the gross amount became in the net currency, before fees. Positive amounts leave the balance. */
function conversionOf(cells: StatementCells, id: string, fee = "0"): BalanceMovement[] | undefined {
  const [from, to] = [cells.currency("currency"), cells.text("feeCurrency") && cells.currency("feeCurrency")];
  if (!to || from === to) return undefined;
  const given = difference(cells, "amount", "debit");
  const got = toMicros(difference(cells, "netCredit", "netDebit")) + toMicros(fee);
  const both = { kind: "conversion", at: whenOf(cells).from, memo: `${cells.text("type")} ${cells.id("id")}` } as const;
  return [
    { id: `${id}:from`, amount: toDecimal(toMicros(given)), currency: from, ...both },
    { id: `${id}:to`, amount: toDecimal(-got), currency: to, ...both },
  ];
}

export const adyenSettlementLayout: Layout = {
  title: "Adyen settlement details report",
  headers: {
    id: ["Psp Reference"],
    partId: ["Modification Reference"],
    reference: ["Merchant Reference"],
    date: ["Creation Date"],
    zone: ["TimeZone"],
    type: ["Type"],
    currency: ["Gross Currency"],
    amount: ["Gross Credit (GC)"],
    debit: ["Gross Debit (GC)"],
    feeCurrency: ["Net Currency"],
    netCredit: ["Net Credit (NC)"],
    netDebit: ["Net Debit (NC)"],
    fee: ["Commission (NC)"],
    markup: ["Markup (NC)"],
    schemeFees: ["Scheme Fees (NC)"],
    interchange: ["Interchange (NC)"],
    batch: ["Batch Number"],
  },
  required: ["id", "partId", "date", "type", "currency", "amount", "debit", "feeCurrency", "netCredit", "netDebit"],

  cannotCheck: () => [
    "Payments that have not settled: one that settles in a later batch is missing at the provider until that batch is read.",
    "Refunds and chargebacks booked here that the report does not list: they may belong to another batch.",
  ],

  read(cells) {
    const type = plainWord(cells.text("type")) || cells.fail("type", "needs a type");
    const part = PARTS.get(type);
    if (!part) return readMovement(cells, type);
    const { kind, stage } = part;
    const externalId = cells.id("id");
    const partId = cells.optionalId("partId") || externalId;
    const fee = sumOfCells(cells, ["fee", "markup", "schemeFees", "interchange"]);
    return {
      line: cells.row.line,
      kind,
      externalId,
      partId,
      stage,
      status: "paid",
      currency: cells.currency("currency"),
      amount: kind === "capture" ? difference(cells, "amount", "debit") : difference(cells, "debit", "amount"),
      fee,
      feeCurrency: fee && cells.currency("feeCurrency"),
      feeId: `${type}:${partId}`,
      reference: cells.optionalId("reference") || undefined,
      when: whenOf(cells),
      movements: conversionOf(cells, `${type}:${externalId}:${partId}`, fee),
    };
  },
};
