import type { Official } from "@/db/formats/official";
import { toMicros } from "@/db/micros";
import type { Source } from "@/db/schema/sources";
import type { Fact, PartFact } from "@/lib/providers/contract/facts";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { newsOfEntries } from "./file-facts";
import type { Ours } from "./sides";

export const ROW_TYPE = "record.statement_row";

/** The official side as records for the inbox, as it states itself. */
export function statedRecords(source: Source, externalId: string, official: Official, ours: Ours): OfficialRecord[] {
  if (official.entries.length === 0) return official.records;
  const reading = { payment: newsOfEntries(source, externalId, official, ours) };
  // Few records are ever stored, so the rows are spelled out only then.
  const toJSON = () => ({
    rows: official.entries.map(({ when, ...entry }) => ({ ...entry, date: new Date(when.from).toISOString() })),
  });
  return [{ recordId: externalId, type: ROW_TYPE, record: { toJSON }, reading }];
}

export const factsOf = (records: OfficialRecord[]): Fact[] =>
  ([] as Fact[]).concat(...records.map(({ reading }) => reading.payment?.facts ?? []));

export const withFacts = (records: OfficialRecord[], change: (fact: Fact) => Fact[]): OfficialRecord[] =>
  records.flatMap((record) => {
    const { payment } = record.reading;
    const facts = payment?.facts.flatMap(change) ?? [];
    return payment && facts.length > 0 ? { ...record, reading: { payment: { ...payment, facts } } } : [];
  });

function overrulePart(fact: PartFact, official: Official, ours: Ours): Fact[] {
  const known = ours.derived.parts.find(({ kind, id }) => kind === fact.kind && id === fact.id);
  if (!known) return [fact];
  const currencyOf = ({ currency }: { currency?: string }) => currency ?? ours.derived.currency;
  const sameAmount = known.amount === toMicros(fact.amount) && currencyOf(known) === currencyOf(fact);
  if (sameAmount && known.moved === fact.moved) return [];
  // A pulled record has the provider's own stage, which says whether it is news.
  if (official.origin === "pull" && known.moved !== fact.moved) return [fact];
  const said = ours.facts.filter((other): other is PartFact => other.kind === fact.kind && other.id === fact.id);
  const stage = Math.max(fact.stage, ...said.map((other) => other.stage));
  const at = Math.max(fact.at, ...said.map((other) => other.at + 1));
  return [{ ...fact, stage, at, createdAt: known.createdAt }];
}

/** The same records, weighted to win wherever they differ from what is booked, and silent where they agree. */
export function overruling(records: OfficialRecord[], official: Official, ours: Ours): OfficialRecord[] {
  const { status, currency, received, amount, paidAt } = ours.derived;
  if (ours.facts.length === 0) return records;
  return withFacts(records, (fact) => {
    if (fact.kind === "detail" || fact.kind === "refund_total") return [fact];
    if (fact.kind !== "status") return overrulePart(fact, official, ours);
    if (fact.status !== status || (official.origin === "pull" && fact.weight === 0)) return [fact];
    const booked = status === "paid" ? received : amount;
    if (fact.currency === currency && toMicros(fact.received ?? fact.amount) === booked) return [];
    return [Object.assign({}, fact, { weight: 2 as const, asOf: official.asOf, at: paidAt ?? fact.at })];
  });
}
