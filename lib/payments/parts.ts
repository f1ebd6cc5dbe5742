import { toMicros, type Micros } from "@/db/micros";
import { greatest, sumOf } from "@/lib/money/amount";
import type { PartFact, RefundTotalFact } from "./facts";
import { best } from "./ranking";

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
}

/** A fact that names no part is about one of its kind, with the same amount if there is such a one. */
function namesakeOf({ kind, amount }: PartFact, facts: PartFact[]): string {
  const named = facts.filter((fact) => fact.kind === kind && fact.id);
  return best(named, (fact) => [Number(toMicros(fact.amount) === toMicros(amount)), fact.id])?.id ?? "";
}

export function currentParts(facts: PartFact[]): Part[] {
  const histories = new Map<string, PartFact[]>();
  for (const fact of facts) {
    const id = fact.id || namesakeOf(fact, facts);
    const history = histories.get(`${fact.kind}:${id}`) ?? [];
    history.push({ ...fact, id });
    histories.set(`${fact.kind}:${id}`, history);
  }
  return [...histories.keys()].sort().flatMap((key) => {
    const history = histories.get(key) ?? [];
    const latest = best(history, (fact) => [
      fact.stage,
      fact.at,
      Number(fact.moved),
      toMicros(fact.amount),
      fact.currency ?? "",
      fact.status ?? "",
      -(fact.createdAt ?? fact.at),
    ]);
    if (!latest) return [];
    const { kind, id, currency, moved, status } = latest;
    const createdAt = history.reduce((first, fact) => Math.min(first, fact.createdAt ?? fact.at), Infinity);
    const at = moved ? (latest.createdAt ?? latest.at) : latest.at;
    return [{ kind, id, currency, amount: toMicros(latest.amount), moved, status, createdAt, at }];
  });
}

export const movedAmount = ({ moved, amount }: Part): Micros => (moved ? amount : 0n);

/**
 * The refunds that gave money back. A provider may report them one by one, as a running total, or both; what a
 * total holds beyond the known ones is one more part. A released authorisation looks like a refund and is not one.
 */
export function realRefunds(refunds: Part[], totals: RefundTotalFact[], released: Micros): Part[] {
  const release = best(
    refunds.filter(({ amount }) => released > 0n && amount === released),
    ({ createdAt, id }) => [-createdAt, id],
  );
  const known = refunds.filter((refund) => refund !== release);
  const total = best(totals, ({ at, amount, coversUntil }) => [at, toMicros(amount), coversUntil ?? at]);
  if (!total) return known;

  const counted = known.filter(
    ({ createdAt, moved, at }) => createdAt <= (total.coversUntil ?? total.at) && (moved || at >= total.at),
  );
  const unknown = greatest(toMicros(total.amount) - released - sumOf(counted.map(({ amount }) => amount)), 0n);
  const { at } = total;
  const rest = { id: "", currency: undefined, status: undefined, amount: unknown, moved: true, createdAt: at, at };
  return [...known, { kind: "refund", ...rest }];
}
