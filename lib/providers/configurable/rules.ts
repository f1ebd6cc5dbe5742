// What one rule makes of a payload.
import type { PartRule, PaymentRule, WarningRule } from "@/db/formats/mapping/schema";
import { isConstant } from "@/db/formats/mapping/syntax";
import { PART_MEANINGS } from "@/db/formats/mapping/words";
import { toDecimal } from "@/db/micros";
import { minorUnit, parseAmount } from "@/lib/kernel/money/amount";
import { currencyDigits, isCurrency } from "@/lib/kernel/money/currencies";
import type { Fact, StatusFact } from "../contract/facts";
import { statingRisk } from "../toolkit/at-risk";
import { PROCESSING_FEE_ID } from "../toolkit/fees";
import { invalidField } from "../toolkit/fields";
import { detailsOf } from "./details";
import { textAt, valueAt } from "./paths";
import { standingOf } from "./standing";

export const FIXED_DIGITS = { hundredths: 2, thousandths: 3, millionths: 6 };
const REVISION = /^\d{1,15}$/;

const refuse = (path: string, rule: string, payload: unknown) => invalidField(path, rule, valueAt(path, payload));

export function requiredText(path: string, payload: unknown): string {
  const text = textAt(path, payload);
  if (text === undefined) throw refuse(path, "text or a number", payload);
  return text;
}

function currencyAt(path: string, payload: unknown): string {
  const code = requiredText(path, payload).toUpperCase();
  if (!isCurrency(code)) throw refuse(path, "an ISO 4217 currency code", payload);
  return code;
}

function amountAt(path: string, rule: PaymentRule | PartRule, currency: string | undefined, payload: unknown): string {
  const written = parseAmount(requiredText(path, payload).replace(/^([^.]*\.\d{6})0+$/, "$1"));
  if (written === undefined) throw refuse(path, "a plain decimal with at most six decimals", payload);
  const negative = rule.kind !== "payment" && rule.negative;
  const amount = negative ? -written : written;
  if (amount < 0n && rule.kind !== "fee") throw refuse(path, negative ? "zero or less" : "zero or more", payload);
  if (rule.unit === "major") return toDecimal(amount);
  if (amount % minorUnit(0) !== 0n)
    throw refuse(path, `a whole number of ${rule.unit === "minor" ? "minor units" : rule.unit}`, payload);
  const digits = rule.unit === "minor" ? currencyDigits(currency ?? "") : FIXED_DIGITS[rule.unit];
  return toDecimal(amount / 10n ** BigInt(digits));
}

function meaningOf<Meaning extends string>(
  rule: { status: string; statuses: Record<string, Meaning> },
  payload: unknown,
): Meaning {
  // The schema has checked that a constant is one of the rule's meanings.
  if (isConstant(rule.status)) return rule.status.slice(1) as Meaning;
  const word = requiredText(rule.status, payload);
  const meaning = Object.hasOwn(rule.statuses, word) ? rule.statuses[word] : undefined;
  if (meaning === undefined) throw refuse(rule.status, "a word that the mapping gives a meaning", payload);
  return meaning;
}

function paymentFacts(rule: PaymentRule, payload: unknown, at: number): Fact[] {
  const status = meaningOf(rule, payload);
  if (status === "ignore") return [];
  const currency = currencyAt(rule.currency, payload);
  const ifPaid = (path: string | undefined) =>
    status === "paid" && path && valueAt(path, payload) !== undefined
      ? amountAt(path, rule, currency, payload)
      : undefined;
  const amount = amountAt(rule.amount, rule, currency, payload);
  const fact: StatusFact = {
    kind: "status",
    status,
    currency,
    amount,
    received: ifPaid(rule.received),
    tax: ifPaid(rule.tax),
    at,
  };
  const facts: Fact[] = [fact];
  const fee = ifPaid(rule.fee);
  if (fee) facts.push({ kind: "fee", id: PROCESSING_FEE_ID, amount: fee, currency, moved: true, stage: 0, at });
  return [...facts, ...detailsOf(rule, status, payload, at)];
}

/** A stated revision overrules any word. Running totals without one follow each other by time. */
function stageOf(rule: PartRule, meaning: (typeof PART_MEANINGS)[number], payload: unknown): number {
  if (rule.revision === undefined) return PART_MEANINGS.indexOf(meaning);
  const revision = requiredText(rule.revision, payload);
  if (!REVISION.test(revision)) throw refuse(rule.revision, "a whole number of at most 15 digits", payload);
  return PART_MEANINGS.length + Number(revision);
}

function partFacts(rule: PartRule, payload: unknown, at: number): Fact[] {
  const meaning = meaningOf(rule, payload);
  if (meaning === "ignore") return [];
  const currency = rule.currency === undefined ? undefined : currencyAt(rule.currency, payload);
  return [
    {
      kind: rule.kind,
      id: requiredText(rule.id, payload) + (rule.label ? `:${rule.label}` : ""),
      amount: amountAt(rule.amount, rule, currency, payload),
      currency,
      moved: meaning === "moved" || meaning === "moved_again",
      stage: stageOf(rule, meaning, payload),
      status: isConstant(rule.status) ? undefined : requiredText(rule.status, payload),
      ...standingOf(rule, meaning, payload),
      at,
    },
  ];
}

function moneyOf(rule: PaymentRule | PartRule, payload: unknown) {
  if (rule.currency === undefined || rule.kind === "fee") return undefined;
  const currency = currencyAt(rule.currency, payload);
  return { currency, amount: amountAt(rule.amount, rule, currency, payload) };
}

export function factsOf(rule: PaymentRule | PartRule | WarningRule, payload: unknown, at: number): Fact[] {
  if (rule.kind === "fraud_warning")
    return [{ kind: rule.kind, id: requiredText(rule.id, payload), reason: textAt(rule.reason, payload), at }];
  return statingRisk(
    () => (rule.kind === "payment" ? paymentFacts(rule, payload, at) : partFacts(rule, payload, at)),
    () => moneyOf(rule, payload),
  );
}
