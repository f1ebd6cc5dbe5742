import { toMicros, type Micros } from "@/db/micros";
import { greatest, least, sumOf } from "@/lib/kernel/money/amount";
import type { PartFact, RefundTotalFact } from "@/lib/providers/contract/facts";
import { withLossesJoined } from "./one-loss";
import { best } from "./ranking";
import { standingOf, type Standing } from "./standing";

/** A capture, refund, dispute or fee as it stands now. */
export interface Part {
  kind: PartFact["kind"];
  id: string;
  currency: string | undefined;
  amount: Micros;
  moved: boolean;
  /** The provider's word for its state. */
  status: string | undefined;
  createdAt: number;
  /** When its money moved, or moved back. */
  at: number;
  /** Of a refund or a dispute that was reported by itself. */
  standing?: Standing;
  /** A lost dispute of whose money there is no record. Its outcome may mean the money of another. */
  isPresumed?: boolean;
}

/** The parts that a fact may be about, arranged so that finding its own does not read them all. */
function candidatesAmong(named: PartFact[]) {
  const likelier = (a: PartFact | undefined, b: PartFact) =>
    best(a ? [a, b] : [b], (fact) => [Number(!fact.follows), Number(fact.moved), fact.id]);
  const byAmount = new Map<Micros, PartFact | undefined>();
  for (const fact of named) byAmount.set(toMicros(fact.amount), likelier(byAmount.get(toMicros(fact.amount)), fact));
  return { ids: new Set(named.map(({ id }) => id)), byAmount, any: named.reduce(likelier, undefined) };
}

/** A fact that names no known part is about one of its kind: with the same amount, and moved, if there is such a one. */
function partFinder(facts: PartFact[]): (fact: PartFact) => string {
  const known = new Map<string, ReturnType<typeof candidatesAmong>>();
  return ({ kind, id, amount, follows }) => {
    if (id && !follows) return id;
    const key = `${kind}:${Boolean(id)}`;
    const candidates =
      known.get(key) ?? candidatesAmong(facts.filter((fact) => fact.kind === kind && fact.id && !(id && fact.follows)));
    known.set(key, candidates);
    return candidates.ids.has(id) ? id : ((candidates.byAmount.get(toMicros(amount)) ?? candidates.any)?.id ?? id);
  };
}

/** Each announced part whose money moved takes the place of at most one row that stood in for it. */
function withoutReplaced(facts: PartFact[]): PartFact[] {
  const standIns = facts.filter(({ standsIn }) => standsIn);
  if (standIns.length === 0) return facts;
  const name = ({ kind, id }: PartFact) => `${kind}:${id}`;
  const confirmed = new Set(facts.filter(({ standsIn }) => !standsIn).map(name));
  const names = [...new Set(standIns.map(name))].filter((standIn) => !confirmed.has(standIn)).sort();
  const announced = facts.filter(
    (fact) => fact.moved && fact.id && !fact.follows && !standIns.some((row) => name(row) === name(fact)),
  );
  const [replaced, used] = [new Set<string>(), new Set<string>()];
  for (const standIn of names) {
    const rows = standIns.filter((row) => name(row) === standIn);
    const fits = (fact: PartFact) =>
      rows.some(
        ({ kind, amount, standsIn }) =>
          kind === fact.kind &&
          toMicros(amount) === toMicros(fact.amount) &&
          (fact.createdAt ?? fact.at) <= (standsIn?.until ?? 0) &&
          !standsIn?.besides.includes(fact.id),
      );
    const [successor] = announced
      .filter(fits)
      .map(name)
      .filter((other) => !used.has(other))
      .sort();
    if (!successor) continue;
    used.add(successor);
    replaced.add(standIn);
  }
  return facts.filter((fact) => !replaced.has(name(fact)));
}

/**
 * One loss can have several cases, as when a claim becomes a chargeback. So an outcome stands in for a record of its
 * money only where the payment has lost nothing else.
 */
function withOnePresumed(parts: Part[]): Part[] {
  if (!parts.some(({ isPresumed }) => isPresumed)) return parts;
  const losses = parts.filter(({ kind, moved }) => kind === "dispute" && moved);
  const surest = best(losses, ({ isPresumed, amount, at, id }) => [Number(!isPresumed), amount, -at, id]);
  return parts.map((part) => (part.isPresumed && part !== surest ? { ...part, moved: false } : part));
}

export function currentParts(said: PartFact[]): Part[] {
  const facts = withLossesJoined(withoutReplaced(said));
  const partIdOf = partFinder(facts);
  const histories = new Map<string, PartFact[]>();
  for (const fact of facts) {
    const id = partIdOf(fact);
    const history = histories.get(`${fact.kind}:${id}`) ?? [];
    history.push(id === fact.id ? fact : { ...fact, id });
    histories.set(`${fact.kind}:${id}`, history);
  }
  const parts = [...histories.keys()].sort().flatMap((key): Part[] => {
    const history = histories.get(key) ?? [];
    const latest = best(history, (fact) => [
      fact.stage,
      fact.at,
      Number(fact.moved),
      toMicros(fact.amount),
      fact.currency ?? "",
      fact.status ?? "",
      -(fact.createdAt ?? fact.at),
      fact.state ?? "",
    ]);
    if (!latest) return [];
    const { kind, id, currency, moved, status } = latest;
    const amount = toMicros(latest.amount);
    const createdAt = history.reduce((first, fact) => Math.min(first, fact.createdAt ?? fact.at), Infinity);
    // Saying the same again later does not move the day on which it happened.
    const since = history
      .filter((fact) => fact.stage === latest.stage && fact.moved === moved && toMicros(fact.amount) === amount)
      .reduce((first, fact) => Math.min(first, fact.at), latest.at);
    const at = moved ? (latest.createdAt ?? since) : since;
    const standing = kind === "refund" || kind === "dispute" ? standingOf(history, latest) : undefined;
    return [
      { kind, id, currency, amount, moved, status, createdAt, at, standing, isPresumed: latest.moneyApart && moved },
    ];
  });
  return withOnePresumed(parts);
}

export const movedAmount = ({ moved, amount }: Part): Micros => (moved ? amount : 0n);

/** Within one instant a fall follows a rise, rises go up and falls go down. */
const latestTotal = (totals: RefundTotalFact[]) =>
  best(totals, ({ at, amount, coversUntil = at, fellBy, asOf = -1, movedAt = at }) => [
    at,
    ...(fellBy === undefined ? [0, toMicros(amount)] : [1, -toMicros(amount)]),
    coversUntil,
    asOf,
    movedAt,
  ]);

/** The known refunds that a running total holds: those made by its time that had not failed before it. */
function heldBy({ at, coversUntil = at }: RefundTotalFact, totals: RefundTotalFact[], refunds: Part[]): Part[] {
  const held = refunds.filter((refund) => refund.createdAt <= coversUntil && (refund.moved || refund.at >= at));
  // A failure may be announced just after the total fell by it. The map folds repeats of one fall.
  const falls = new Map(
    totals.filter((one) => one.at === at).map((one) => [`${one.amount}:${one.fellBy}`, one.fellBy]),
  );
  for (const fellBy of falls.values()) {
    if (fellBy === undefined) continue;
    const index = held.findIndex(({ moved, amount }) => !moved && amount === toMicros(fellBy));
    if (index >= 0) held.splice(index, 1);
  }
  return held;
}

const totalOf = (parts: Part[]): Micros => sumOf(parts.map(({ amount }) => amount));

/** Of the refunds that were announced after a statement, those that add up to what it left unexplained. */
function announcedLate(late: Part[], unexplained: Micros): Part[] {
  const inOrder = late.toSorted((a, b) => a.createdAt - b.createdAt);
  const candidates = [...inOrder.map((part) => [part]), ...inOrder.map((_, index) => inOrder.slice(0, index + 1))];
  return candidates.find((parts) => totalOf(parts) === unexplained) ?? [];
}

/** An equal refund that a provider first announces after its retries have ended is a new one, or was sent again by hand. */
function mayBeResent(refunds: Part[], said: PartFact[]): Micros {
  const moved = refunds.filter((refund) => refund.moved);
  const rowsOf = ({ id }: Part) => said.filter((fact) => fact.kind === "refund" && fact.id === id);
  const announced = said.some(({ standsIn }) => standsIn?.undated)
    ? moved.filter((refund) => rowsOf(refund).every(({ standsIn }) => !standsIn))
    : [];
  if (announced.length === 0) return 0n;
  return totalOf(
    moved.filter((refund) => {
      const rows = rowsOf(refund);
      const { undated, until = 0 } = (rows.every(({ standsIn }) => standsIn) && rows[0]?.standsIn) || {};
      const index = announced.findIndex(({ amount, createdAt }) => amount === refund.amount && createdAt > until);
      return undated && index >= 0 && announced.splice(index, 1);
    }),
  );
}

export interface Refunds {
  refunds: Part[];
  /** So much is booked on top of what a statement gave, and may instead be a part of that. */
  unclear: Micros;
}

/**
 * The refunds that gave money back. A provider may report them one by one, as a running total, or both; what a
 * total holds beyond the known ones is one more part. A released authorisation looks like a refund and is not one.
 */
export function realRefunds(refunds: Part[], totals: RefundTotalFact[], uncaptured: Micros, said: PartFact[]): Refunds {
  // A total that is smaller than the release shows that this provider did not report it as a refund after all.
  const disproved = totals.some(({ amount }) => toMicros(amount) > 0n && toMicros(amount) < uncaptured);
  const released = disproved ? 0n : uncaptured;
  const release = best(
    refunds.filter(({ amount }) => released > 0n && amount === released),
    ({ createdAt, id }) => [-createdAt, id],
  );
  const known = refunds.filter((refund) => refund !== release);
  const total = latestTotal(totals);
  const resent = mayBeResent(known, said);
  if (!total) return { refunds: known, unclear: resent };

  const held = heldBy(total, totals, known);
  const late = held.filter(({ createdAt }) => createdAt > (total.asOf ?? Infinity));
  const unexplained = greatest(toMicros(total.amount) - released - totalOf(held) + totalOf(late), 0n);
  const amount = unexplained - totalOf(announcedLate(late, unexplained));
  const at = total.movedAt ?? total.at;
  const rest = { id: "", currency: undefined, status: undefined, amount, moved: true, createdAt: at, at };
  const isUndated = total.asOf !== undefined && (total.coversUntil ?? 0) > total.asOf;
  const equal = known.filter((part) => isUndated && !held.includes(part) && part.amount === amount);
  const mayBePart = [...late, ...equal].filter((part) => part.moved && part.amount <= amount);
  return { refunds: [...known, { kind: "refund", ...rest }], unclear: resent + least(totalOf(mayBePart), amount) };
}
