// Where a provider reports a dispute's case and its money apart, the case, its reversals and a refund that settles it
// are one loss.
import { toMicros, type Micros } from "@/db/micros";
import { DAY_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import { greatest, sumOf } from "@/lib/kernel/money/amount";
import type { PartFact } from "@/lib/providers/contract/facts";
import { best } from "./ranking";

/** A bank may take the money this long before the provider opens its case. */
const AHEAD_MS = DAY_MS;

interface History {
  id: string;
  facts: PartFact[];
  since: number;
  /** The most that it was ever said to be. */
  amount: Micros;
}

function historiesOf(all: PartFact[], kind: PartFact["kind"]): History[] {
  const byId = groupBy(
    all.filter((fact) => fact.kind === kind && fact.id),
    ({ id }) => id,
  );
  return [...byId.keys()].sort().map((id) => {
    const facts = byId.get(id) ?? [];
    const since = facts.reduce((first, fact) => Math.min(first, fact.createdAt ?? fact.at), Infinity);
    return { id, facts, since, amount: facts.reduce((most, { amount }) => greatest(most, toMicros(amount)), 0n) };
  });
}

/** Infinity if none of them is that late. */
const firstFrom = (time: number, facts: PartFact[]): number =>
  facts.reduce((first, { at }) => (at >= time ? Math.min(first, at) : first), Infinity);

/** What the provider's records say of a reversal's money. A row that names no reversal means one of its amount. */
const recordsOf = (reversal: History, all: PartFact[]): PartFact[] => [
  ...reversal.facts,
  ...all.filter(({ kind, id, amount }) => kind === "dispute" && !id && toMicros(amount) === reversal.amount),
];

/** A reversal as a case would have it. */
interface Pair {
  dispute: History;
  reversal: History;
  /** When the case was next won. */
  wonAt: number;
  /** When its money came back: by a record, else by that win. */
  until: number;
}

function pairOf(dispute: History, reversal: History, all: PartFact[]): Pair | undefined {
  const records = recordsOf(reversal, all);
  const [taking, undoing] = [records.filter(({ moved }) => moved), records.filter(({ moved }) => !moved)];
  const undoneAt = firstFrom(firstFrom(0, taking) + 1, undoing);
  const wins = dispute.facts.filter(({ state }) => state === "won");
  const isLarger = reversal.amount > dispute.amount && reversal.facts[0]?.currency === dispute.facts[0]?.currency;
  // One that may well be another's explains a loss, but no win may bring it back.
  const isDoubtful = isLarger || reversal.since < dispute.since - AHEAD_MS;
  if (isDoubtful && (wins.length > 0 || undoneAt < dispute.since || !dispute.facts.some(({ moved }) => moved)))
    return undefined;
  const wonAt = firstFrom(reversal.since, wins);
  return { dispute, reversal, wonAt, until: undoneAt < Infinity ? undoneAt : wonAt };
}

const differs = ({ dispute, reversal }: Pair): number =>
  Number(!dispute.facts.some(({ amount }) => toMicros(amount) === reversal.amount));
const apart = ({ dispute, reversal }: Pair): number => Math.abs(reversal.since - dispute.since);

/**
 * A case takes reversals of its own amount first, and the nearest in time. After its money has come back it can take
 * another, as in a second chargeback. Further ones that it holds at the same time must fit into its amount, and are
 * `partial`: they keep their own ids, since their amounts add up.
 */
function assign(cases: History[], reversals: History[], all: PartFact[]): (Pair & { partial: boolean })[] {
  const pairs = cases.flatMap((dispute) => reversals.flatMap((reversal) => pairOf(dispute, reversal, all) ?? []));
  const taken = new Map<History, Pair & { partial: boolean }>();
  for (const pair of pairs.sort((a, b) => differs(a) - differs(b) || apart(a) - apart(b))) {
    const { dispute, reversal, until } = pair;
    if (taken.has(reversal)) continue;
    const beside = [...taken.values()].filter(
      (other) => other.dispute === dispute && other.reversal.since <= until && reversal.since <= other.until,
    );
    const held = sumOf(beside.map((other) => other.reversal.amount));
    if (beside.length === 0 || held + reversal.amount <= dispute.amount)
      taken.set(reversal, { ...pair, partial: beside.length > 0 });
  }
  return [...taken.values()];
}

/** Whether one of the refunds since a case was opened, or all of them, come to what it lost. */
function isRefunded(lost: PartFact, since: number, facts: PartFact[]): boolean {
  const amounts = historiesOf(facts, "refund").flatMap((refund) => {
    const latest = best(refund.facts, ({ stage, at, moved, amount }) => [stage, at, Number(moved), toMicros(amount)]);
    return latest?.moved && refund.since >= since ? [toMicros(latest.amount)] : [];
  });
  return [...amounts, sumOf(amounts)].includes(toMicros(lost.amount));
}

/** A fact that still says `moneyApart` and `moved` afterwards rests on an outcome alone. */
export function withLossesJoined(facts: PartFact[]): PartFact[] {
  if (!facts.some(({ moneyApart }) => moneyApart)) return facts;
  const disputes = historiesOf(facts, "dispute");
  const cases = disputes.filter((dispute) => dispute.facts.some(({ moneyApart }) => moneyApart));
  const reversals = disputes.filter((dispute) => !cases.includes(dispute));
  const assigned = assign(cases, reversals, facts);
  const whole = assigned.filter(({ partial }) => !partial);
  const caseOf = new Map(whole.map(({ dispute, reversal }) => [reversal.id, dispute.id]));

  /** An outcome only presumes that money has moved, so the provider's records of that money go first. */
  function asRecorded(lost: PartFact): PartFact {
    const records = whole.flatMap(({ dispute, reversal }) =>
      dispute.id === lost.id ? recordsOf(reversal, facts) : [],
    );
    const last = best(records, ({ at, moved, amount, currency = "" }) => [
      at,
      Number(moved),
      toMicros(amount),
      currency,
    ]);
    if (last && records.some(({ moved }) => moved))
      return {
        ...lost,
        amount: last.amount,
        currency: last.currency,
        moved: last.moved || last.at > lost.at,
        moneyApart: undefined,
      };
    const since = cases.find(({ id }) => id === lost.id)?.since ?? lost.at;
    return { ...lost, moved: !isRefunded(lost, since, facts) };
  }

  const wonBack = assigned.flatMap(({ reversal, partial, wonAt }) =>
    partial && wonAt < Infinity ? reversal.facts.map((fact) => ({ ...fact, moved: false, at: wonAt + 1 })) : [],
  );
  return [...facts, ...wonBack].map((fact) => {
    if (fact.moneyApart) return fact.moved ? asRecorded(fact) : fact;
    return fact.kind === "dispute" ? { ...fact, id: caseOf.get(fact.id) ?? fact.id } : fact;
  });
}
