import type { Fact, PartFact, PaymentNews, StatusFact } from "@/db/formats/facts";
import type { Official, OfficialRecord, PaymentEntry } from "@/db/formats/official";
import { toMicros } from "@/db/micros";
import type { Part } from "@/lib/books/payments/parts";
import { ENDED_UNPAID, saidAt } from "@/lib/books/payments/taken-back";
import type { Ours } from "./sides";

export const ROW_TYPE = "record.statement_row";

/** A payment's rows as a record for the inbox. */
export function recordOfRows(payment: PaymentNews, rows: PaymentEntry[]): OfficialRecord {
  // Few records are ever stored, so the rows are spelled out only then.
  const toJSON = () => ({
    rows: rows.map(({ when, ...entry }) => ({ ...entry, date: new Date(when.from).toISOString() })),
  });
  return { recordId: payment.id, type: ROW_TYPE, record: { toJSON }, reading: { payment } };
}

export const factsOf = (records: OfficialRecord[]): Fact[] =>
  ([] as Fact[]).concat(...records.map(({ reading }) => reading.payment?.facts ?? []));

export const withFacts = (records: OfficialRecord[], change: (fact: Fact) => Fact[]): OfficialRecord[] =>
  records.flatMap((record) => {
    const { payment } = record.reading;
    const facts = payment?.facts.flatMap(change) ?? [];
    return payment && facts.length > 0 ? { ...record, reading: { payment: { ...payment, facts } } } : [];
  });

/** It says otherwise how a refund or a dispute stands, as when one that was pending has failed or a deadline has moved. */
const restates = (fact: PartFact, { standing }: Part): boolean =>
  (["state", "respondBy", "bankReference"] as const).some((field) => fact[field] && fact[field] !== standing?.[field]);

function overrulePart(fact: PartFact, official: Official, ours: Ours): Fact[] {
  const known = ours.derived.parts.find(({ kind, id }) => kind === fact.kind && id === fact.id);
  if (!known) return [fact];
  const currencyOf = ({ currency }: { currency?: string }) => currency ?? ours.derived.currency;
  const sameAmount = known.amount === toMicros(fact.amount) && currencyOf(known) === currencyOf(fact);
  if (sameAmount && known.moved === fact.moved) return restates(fact, known) ? [fact] : [];
  // A pulled record has the provider's own stage, which says whether it is news.
  if (official.origin === "pull" && known.moved !== fact.moved) return [fact];
  const said = ours.facts.filter((other): other is PartFact => other.kind === fact.kind && other.id === fact.id);
  const stage = Math.max(fact.stage, ...said.map((other) => other.stage));
  const at = Math.max(fact.at, ...said.map((other) => other.at + 1));
  return [{ ...fact, stage, at, createdAt: known.createdAt }];
}

/**
 * A record that calls a paid payment failed takes the money back only with more to go on: it is a reversal itself,
 * the payment's own notification said the same, or nothing but hearsay had called it paid.
 */
function overruleOutcome(fact: StatusFact, { facts, derived }: Ours): StatusFact {
  const statuses = facts.filter((other) => other.kind === "status");
  const paid = statuses.filter(({ status }) => status === "paid");
  const lastSaid = (said: StatusFact[], ...times: number[]) => Math.max(saidAt(fact), ...said.map(saidAt), ...times);
  if (fact.status === "paid") {
    const reversals = statuses.filter(({ takesBack }) => takesBack);
    return reversals.length > 0 ? { ...fact, asOf: lastSaid(reversals) + 1 } : fact;
  }
  if (derived.status !== "paid" || !ENDED_UNPAID.includes(fact.status)) return fact;
  const isOwnWord = derived.problems.some(({ kind }) => kind === "failed_after_paid");
  const wasHearsay = paid.length > 0 && paid.every(({ weight }) => weight === 0);
  if (!fact.takesBack && !isOwnWord && !wasHearsay) return fact;
  const failures = isOwnWord && !fact.takesBack ? statuses.filter(({ status }) => status === "failed") : [];
  const at = Math.max(fact.at, ...failures.map((failure) => failure.at));
  const captured = derived.parts.flatMap((part) => (part.kind === "capture" ? part.at : []));
  return { ...fact, takesBack: true, at, asOf: lastSaid(paid, at, ...captured) };
}

/** The same records, weighted to win wherever they differ from what is booked, and silent where they agree. */
export function overruling(records: OfficialRecord[], official: Official, ours: Ours): OfficialRecord[] {
  const { status, currency, received, amount, paidAt } = ours.derived;
  if (ours.facts.length === 0) return records;
  return withFacts(records, (fact) => {
    if (fact.kind === "detail" || fact.kind === "refund_total" || fact.kind === "fraud_warning") return [fact];
    if (fact.kind !== "status") return overrulePart(fact, official, ours);
    if (fact.status !== status) return [overruleOutcome(fact, ours)];
    if (fact.takesBack || (official.origin === "pull" && fact.weight === 0)) return [fact];
    const booked = status === "paid" ? received : amount;
    if (fact.currency === currency && toMicros(fact.received ?? fact.amount) === booked) return [];
    return [Object.assign({}, fact, { weight: 2 as const, asOf: official.asOf, at: paidAt ?? fact.at })];
  });
}
