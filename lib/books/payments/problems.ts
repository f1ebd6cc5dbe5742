import { toMicros, type Micros } from "@/db/micros";
import { spellAmount } from "@/lib/kernel/money/amount";
import type { StatusFact } from "@/lib/providers/contract/facts";
import type { Part } from "./parts";
import { best } from "./ranking";

/** Something surprising about a paid payment. It lasts as long as the facts show it. */
export interface Problem {
  kind: "conflicting_amounts" | "paid_late" | "over_refunded" | "currency_differs";
  cause: string;
  amount: Micros;
  currency: string;
}

interface Findings {
  current: StatusFact;
  statuses: StatusFact[];
  /** Parts in another currency than the payment's, which are not booked. */
  foreign: Part[];
  received: Micros;
  refunded: Micros;
  disputed: Micros;
}

export function findProblems({ current, statuses, foreign, received, refunded, disputed }: Findings): Problem[] {
  const { currency } = current;
  const problems: Problem[] = [];
  const booked = () => spellAmount(received, currency);

  // An overruling record is how a person settles a conflict, so only the payment's own notifications can be in one.
  const isOwnWord = (fact: StatusFact) => fact.status === "paid" && (fact.weight ?? 1) === 1;
  const differs = (fact: StatusFact) =>
    fact.currency !== currency || toMicros(fact.amount) !== toMicros(current.amount);
  const rivals = isOwnWord(current) ? statuses.filter((fact) => isOwnWord(fact) && differs(fact)) : [];
  const rival = best(rivals, (fact) => [toMicros(fact.amount), fact.currency]);
  if (rival) {
    const other = spellAmount(toMicros(rival.amount), rival.currency);
    const cause = `It was reported as paid with ${other} and with ${booked()}. The later report, ${booked()}, is booked.`;
    problems.push({ kind: "conflicting_amounts", cause, amount: received, currency });
  }

  const ended = ["canceled", "expired"].find((word) => statuses.some(({ status }) => status === word));
  if (ended && current.status === "paid" && received > 0n) {
    const cause = `It was reported as ${ended} and also as paid. ${booked()} is booked; check that the order stands.`;
    problems.push({ kind: "paid_late", cause, amount: received, currency });
  }

  if (refunded > received) {
    const cause = `${spellAmount(refunded, currency)} was refunded, but only ${booked()} was received.`;
    problems.push({ kind: "over_refunded", cause, amount: refunded - received, currency });
  } else if (refunded > 0n && refunded + disputed > received) {
    const cause = `${spellAmount(refunded, currency)} was refunded and a dispute took ${spellAmount(disputed, currency)}, but only ${booked()} was received. Show the refund in the dispute, or ask the customer for the money.`;
    problems.push({ kind: "over_refunded", cause, amount: refunded + disputed - received, currency });
  }

  const stray = foreign.find(({ moved }) => moved);
  if (stray?.currency) {
    const cause = `The ${stray.kind} ${stray.id} is of ${spellAmount(stray.amount, stray.currency)}, but the payment is in ${currency}. It is not booked.`;
    problems.push({ kind: "currency_differs", cause, amount: stray.amount, currency: stray.currency });
  }
  return problems;
}
