import type { PayoutNews } from "@/db/formats/payouts";
import { toDecimal, toMicros } from "@/db/micros";
import type { Span } from "@/lib/kernel/tables/dates";
import { plainWord } from "@/lib/kernel/tables/sheet";
import { excerpt, shortHash } from "@/lib/kernel/text";
import type { Entry, MovementEntry, PaymentEntry, Signed } from "../contract/entries";
import type { BalanceMovement } from "../contract/facts";
import {
  excessOver,
  isZero,
  negated,
  sumOfCells,
  type Field,
  type Layout,
  type StatementCells,
} from "../contract/layout";
import { isPart } from "../contract/row-types";
import { journalType, type JournalType } from "./journal-types";

const FEE_FIELDS: Field[] = ["fee", "markup", "schemeFees", "interchange"];
/** Each of a row's fees is rounded by itself. */
const MAX_ROUNDING = toMicros("0.02");

function difference(cells: StatementCells, plus: Field, minus: Field): string {
  const [added, taken] = [cells.optionalAmount(plus), cells.optionalAmount(minus)];
  if (taken === undefined) return added ?? cells.amount(plus);
  return toDecimal(toMicros(added ?? "0") - toMicros(taken));
}

const hasNet = (cells: StatementCells): boolean => Boolean(cells.text("netCredit") || cells.text("netDebit"));
const hasGross = (cells: StatementCells): boolean => Boolean(cells.text("amount") || cells.text("debit"));
const netOf = (cells: StatementCells): string => difference(cells, "netCredit", "netDebit");

function signedOf(cells: StatementCells): Signed | undefined {
  if (hasGross(cells)) return { amount: difference(cells, "amount", "debit"), currency: cells.currency("currency") };
  return hasNet(cells) ? { amount: netOf(cells), currency: cells.currency("feeCurrency") } : undefined;
}

/** The creation date of a chargeback may be that of its payment, months before. */
const whenOf = (cells: StatementCells): Span =>
  cells.text("bookedDate")
    ? cells.date("bookedDate", cells.clockIn("bookedZone") ?? cells.clockIn("zone"))
    : cells.when();

const dayOf = ({ from }: Span): string => new Date(from).toISOString().slice(0, 10);

/** A spreadsheet may have saved 1207 as 1,207 or 1207.00. Zero if there is none. */
const batchNumberOf = (cells: StatementCells): number => Number(cells.text("batch").replace(/[.,]00?$|\D/g, ""));

/** Each merchant account numbers its own batches. */
function batchOf(cells: StatementCells): string | undefined {
  const number = batchNumberOf(cells);
  return number ? `${cells.optionalId("account")}/${number}` : undefined;
}

/** The bank's statement shows the part of a payout's text that begins with TX and ends with XT. */
function payoutOf(cells: StatementCells, amount: string): PayoutNews {
  if (amount.startsWith("-")) return { returned: true, failureReason: "The bank sent it back" };
  const bankReference = /TX\w{1,60}XT/.exec(cells.text("partId"))?.[0];
  return { id: bankReference, bankReference, batch: batchOf(cells) };
}

function readMovement(cells: StatementCells, kind: BalanceMovement["kind"]): MovementEntry {
  const amount = negated(netOf(cells));
  const currency = cells.currency("feeCurrency");
  const memo = excerpt(cells.text("partId") || cells.text("type"), 200);
  // These rows have no id, so one is made from what stays the same however the file is saved.
  const batch = batchNumberOf(cells) || dayOf(cells.when());
  const paymentId = cells.optionalId("id");
  const content = `${plainWord(cells.text("type"))}:${shortHash([batch, paymentId, plainWord(memo), amount, currency].join("|"))}`;
  const id = paymentId ? content : `${content}:${cells.occurrence(content)}`;
  const series = shortHash([plainWord(cells.text("type")), batch, paymentId, plainWord(memo), currency].join("|"));
  const common = { currency, at: whenOf(cells).from, memo };
  const fee = (kind === "platform_transfer" && sumOfCells(cells, FEE_FIELDS)) || "0";
  const formerly = { series: [plainWord(cells.text("type")), currency, memo].join("|"), at: cells.when().from };
  const payout = kind === "payout" ? payoutOf(cells, amount) : undefined;
  const movements: BalanceMovement[] = [
    { id, series, formerly, kind, amount: toDecimal(toMicros(amount) - toMicros(fee)), ...common, payout },
  ];
  if (!isZero(fee)) movements.push({ id: `${id}:fee`, series: `${series}:fee`, kind: "fee", amount: fee, ...common });
  return { line: cells.row.line, kind: "movement", movements, batch: batchOf(cells) };
}

/** What the gross amount became in the net currency, before fees. Positive amounts leave the balance. */
function conversionOf(cells: StatementCells, series: string, gross: Signed, fee = "0"): BalanceMovement[] {
  const got = toMicros(netOf(cells)) + toMicros(fee);
  const both = { kind: "conversion", at: whenOf(cells).from, memo: `${cells.text("type")} ${cells.id("id")}` } as const;
  // A payment that is settled again after a reversal is converted again, under the same references.
  const occasion = `${series}@${batchNumberOf(cells) || dayOf(whenOf(cells))}`;
  const id = `${occasion}#${cells.occurrence(occasion)}`;
  return [
    {
      id: `${id}:from`,
      series: `${series}:from`,
      amount: toDecimal(toMicros(gross.amount)),
      currency: gross.currency,
      ...both,
    },
    {
      id: `${id}:to`,
      series: `${series}:to`,
      amount: toDecimal(-got),
      currency: cells.currency("feeCurrency"),
      ...both,
    },
  ];
}

function readPart(
  cells: StatementCells,
  kind: PaymentEntry["kind"],
  { stage, instalment, word: type }: Partial<JournalType> & { word: string },
): Entry {
  const externalId = cells.id("id");
  const partId = cells.optionalId("partId") || externalId;
  const gross = { amount: difference(cells, "amount", "debit"), currency: cells.currency("currency") };
  const isConverted = cells.text("feeCurrency") !== "" && cells.currency("feeCurrency") !== gross.currency;
  let fee = sumOfCells(cells, FEE_FIELDS);
  if (!isConverted && hasNet(cells)) {
    const excess = excessOver(netOf(cells), gross.amount, fee);
    if ((excess > MAX_ROUNDING || excess < -MAX_ROUNDING) && FEE_FIELDS.some((field) => cells.has(field)))
      return cells.stopped(
        gross,
        externalId,
        `Its net, ${netOf(cells)}, is not its gross, ${gross.amount}, less its fees, ${fee ?? 0}.`,
      );
    if (excess !== 0n) fee = toDecimal(toMicros(fee ?? "0") + excess);
  }
  const when = whenOf(cells);
  // The instalments of a payment share its references.
  const own = instalment ? `${partId}:${cells.text("batch")}:${dayOf(when)}` : partId;
  const rowId = instalment ? `${own}:${cells.occurrence(`${type}:${own}`)}` : own;
  return {
    line: cells.row.line,
    kind,
    externalId,
    partId,
    stage,
    instalment,
    batch: batchOf(cells),
    status: "paid",
    currency: gross.currency,
    amount: kind === "capture" ? gross.amount : difference(cells, "debit", "amount"),
    fee,
    feeCurrency: fee && cells.currency("feeCurrency"),
    feeId: `${type}:${rowId}`,
    reference: cells.optionalId("reference") || undefined,
    when,
    movements: isConverted ? conversionOf(cells, `${type}:${externalId}:${rowId}`, gross, fee) : undefined,
  };
}

export const adyenSettlementLayout: Layout = {
  title: "Adyen settlement details report",
  headers: {
    id: ["Psp Reference"],
    partId: ["Modification Reference"],
    reference: ["Merchant Reference"],
    date: ["Creation Date"],
    zone: ["TimeZone"],
    bookedDate: ["Booking Date"],
    bookedZone: ["Booking Date TimeZone"],
    account: ["Merchant Account"],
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

  lists: ["payment", "capture", "refund", "dispute", "payout", "fee"],
  knowsType: (word) => journalType(word) !== undefined,

  cannotCheck: () => [
    "Payments that have not settled: one that settles in a later batch is missing at the provider until that batch is read.",
  ],

  read(cells, { settings: { merchantAccount } }) {
    const word = cells.text("type") || cells.fail("type", "needs a type");
    const known = journalType(word);
    const account = cells.text("account");
    if (merchantAccount && account && account !== merchantAccount)
      return cells.aside("Another merchant account", signedOf(cells));
    const subject = known?.subject ?? cells.answeredSubject(signedOf(cells), cells.optionalId("id"));
    if (typeof subject !== "string") return subject;
    if (subject === "carry")
      return { ...cells.aside("A balance carried between batches", signedOf(cells)), batch: batchOf(cells) };
    return isPart(subject)
      ? readPart(cells, subject, known ?? { word: plainWord(word) })
      : readMovement(cells, subject);
  },
};
