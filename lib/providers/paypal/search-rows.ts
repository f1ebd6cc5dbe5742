// A row of the transaction search as an official record.
import type { Fact, PartFact, Reading } from "../contract/facts";
import { isZero, negated, unsigned } from "../contract/layout";
import type { OfficialRecord } from "../contract/records";
import { isPart } from "../contract/row-types";
import { detailFacts } from "../toolkit/details";
import { PROCESSING_FEE_ID } from "../toolkit/fees";
import type { Fields } from "../toolkit/fields";
import { readOrFail } from "../toolkit/records-calls";
import { REFUND_STAGES } from "../toolkit/refunds";
import { subjectOfCode, type RowSubject } from "./event-codes";
import { isDebit, movementsOf, type BalanceRow } from "./movements";
import { nameOf, referenceOf } from "./payment";
import { MONEY_STAGE, refundFact, reversalFact } from "./refund";
import { signedMoneyOf, timeOf } from "./values";

/** V and F are a payment that was later refunded or reversed, which has rows of its own. */
const OUTCOMES = { S: "completed", V: "completed", F: "completed", P: "pending", D: "denied" } as const;
const PAYMENT_STATUSES = { completed: "paid", pending: "pending", denied: "failed" } as const;
const REFUND_STATES = { completed: "succeeded", pending: "pending", denied: "failed" } as const;

export interface SearchRow extends BalanceRow {
  subject: RowSubject;
  details: Fields;
}

export function parseRow(details: Fields): SearchRow {
  const name = details.optionalObject("transaction_info")?.optionalText("transaction_id") ?? "without an id";
  return readOrFail(`PayPal's transaction ${name}`, () => {
    const info = details.object("transaction_info");
    const code = info.text("transaction_event_code");
    const at = timeOf(info, "transaction_initiation_date");
    if (at === undefined) throw info.invalid("transaction_initiation_date", "a time");
    const fee = info.has("fee_amount") ? signedMoneyOf(info.object("fee_amount")) : undefined;
    return {
      id: info.text("transaction_id"),
      referenceId: info.optionalText("paypal_reference_id"),
      // The money has moved whatever a new code means, and the memo names it.
      subject: subjectOfCode(code) ?? "adjustment",
      gross: signedMoneyOf(info.object("transaction_amount")),
      fee: fee?.amount ?? "0",
      feeCurrency: fee?.currency,
      outcome: info.word("transaction_status", OUTCOMES),
      at,
      memo: [code, info.optionalText("transaction_subject")].filter(Boolean).join(" "),
      details,
    };
  });
}

/** The same codes are used for what the account itself buys. */
export const isSale = ({ subject, gross }: SearchRow): boolean => subject === "capture" && !isDebit(gross);

function recordOf({ id, gross, details }: SearchRow, reading: Reading): OfficialRecord {
  return { recordId: isDebit(gross) ? id : `${id}:in`, type: "record.transaction", record: details.values, reading };
}

function feeFacts({ fee, feeCurrency: currency, outcome, at }: SearchRow, id: string, stage: number): PartFact[] {
  if (isZero(fee) || outcome !== "completed") return [];
  return [{ kind: "fee", id, amount: negated(fee), currency, moved: true, stage, at }];
}

export function saleRecord(row: SearchRow, asOf: number): OfficialRecord {
  const { id, gross, outcome, at, details } = row;
  const [info, payer] = [details.object("transaction_info"), details.optionalObject("payer_info")];
  const facts: Fact[] = [
    { kind: "status", status: PAYMENT_STATUSES[outcome], ...gross, at, asOf, createdAt: at },
    ...feeFacts(row, PROCESSING_FEE_ID, 0),
    ...detailFacts({
      ...referenceOf(info.optionalText("invoice_id"), info.optionalText("custom_field")),
      email: payer?.optionalText("email_address"),
      customerName: nameOf(payer?.optionalObject("payer_name")),
      customerId: payer?.optionalText("account_id"),
      at,
    }),
  ];
  return recordOf(row, { payment: { id, facts } });
}

/** A refund or a reversal of the payment, or the undoing of one. */
export function partRecord(row: SearchRow, paymentId: string): OfficialRecord {
  const { id, referenceId, subject, gross, outcome, at } = row;
  const money = { currency: gross.currency, amount: unsigned(gross.amount) };
  let facts: Fact[];
  if (subject === "dispute") {
    const undone = referenceId === paymentId ? "" : (referenceId ?? "");
    facts = [reversalFact(isDebit(gross) ? id : undone, money, isDebit(gross), at), ...feeFacts(row, id, MONEY_STAGE)];
  } else if (isDebit(gross)) {
    facts = [refundFact(id, money, REFUND_STATES[outcome], at), ...feeFacts(row, id, REFUND_STAGES.succeeded)];
  } else {
    const refundId = referenceId === paymentId ? "" : (referenceId ?? "");
    const undoneFee: PartFact = {
      kind: "fee",
      id: refundId,
      amount: "0",
      moved: false,
      stage: REFUND_STAGES.failed,
      at,
    };
    facts = [refundFact(refundId, money, "failed", at), ...(refundId ? [undoneFee] : [])];
  }
  return recordOf(row, { payment: { id: paymentId, facts } });
}

/** What the account bought, and what came back of that, is an adjustment: it is no customer's money. */
export function movementRecord(row: SearchRow, asOf: number): OfficialRecord[] {
  const { subject } = row;
  if (subject === "nothing") return [];
  const movements = movementsOf(isPart(subject) ? "adjustment" : subject, row);
  return [recordOf(row, { movements: movements.map((one) => (one.payout ? { ...one, asOf } : one)) })];
}
