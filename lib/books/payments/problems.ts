import { toMicros, type Micros } from "@/db/micros";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import type { StatusFact } from "@/lib/providers/contract/facts";
import type { Part } from "./parts";
import { best } from "./ranking";
import { saidAt } from "./taken-back";

/** A failed try and the success that followed it may be stamped out of order by this much. */
const SAME_MOMENT_MS = 5 * MINUTE_MS;

/** Something surprising about a paid payment. It lasts as long as the facts show it. */
export interface Problem {
  kind:
    | "conflicting_amounts"
    | "paid_late"
    | "failed_after_paid"
    | "over_refunded"
    | "refund_unclear"
    | "dispute_unclear"
    | "currency_differs"
    | "conflicting_wallets";
  cause: string;
  amount: Micros;
  currency: string;
}

interface Findings {
  current: StatusFact;
  statuses: StatusFact[];
  /** Parts in another currency than the payment's, which are not booked. */
  foreign: Part[];
  /** Lost disputes that are not booked, since their money may be another's. */
  doubted: Part[];
  received: Micros;
  refunded: Micros;
  disputed: Micros;
  unclear: Micros;
  /** Every wallet that a notification names, and the one that counts. */
  wallets: { named: string[]; chosen: string | null };
}

/** A bank line's match was undone. The line may be matched again, and that is no surprise. */
const isWithdrawal = ({ takesBack, weight }: StatusFact): boolean => takesBack === true && weight === 0;

/** Success after a failed try is normal. The other way round, a bank has probably returned the debit. */
function failedAfterPaid(statuses: StatusFact[]): boolean {
  const paidAt = statuses.flatMap((fact) => (fact.status === "paid" ? saidAt(fact) : []));
  const isLater = ({ at }: StatusFact) => paidAt.length > 0 && paidAt.every((paid) => at > paid + SAME_MOMENT_MS);
  return statuses.some((fact) => fact.status === "failed" && fact.weight !== 0 && isLater(fact));
}

/** An exception has one currency, so its amount is that of all the parts which are in the first one's. */
const sumIn = (currency: string, parts: Part[]): Micros =>
  sumOf(parts.map((part) => ((part.currency ?? currency) === currency ? part.amount : 0n)));

function doubtedLosses(doubted: Part[], own: string): Problem[] {
  if (doubted.length === 0) return [];
  const currency = doubted[0]?.currency ?? own;
  const each = doubted.map((part) => `${part.id} of ${spellAmount(part.amount, part.currency ?? own)}`);
  const cause = `Lost, with no record of the money: ${each.join(" and ")}. That is not booked, since it may be the money that another dispute of this payment took.`;
  return [{ kind: "dispute_unclear", cause, amount: sumIn(currency, doubted), currency }];
}

function foreignParts(foreign: Part[], own: string): Problem[] {
  const strays = foreign.filter(({ moved }) => moved);
  const currency = strays[0]?.currency;
  if (!currency) return [];
  const each = strays.map((part) => `${part.kind} ${part.id} is of ${spellAmount(part.amount, part.currency ?? own)}`);
  const cause = `The ${each.join(" and the ")}, but the payment is in ${own}. ${strays.length > 1 ? "They are" : "It is"} not booked.`;
  return [{ kind: "currency_differs", cause, amount: sumIn(currency, strays), currency }];
}

export function findProblems(findings: Findings): Problem[] {
  const { current, statuses, foreign, received, refunded, disputed, unclear } = findings;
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

  const ended = ["canceled", "expired"].find((word) =>
    statuses.some((fact) => fact.status === word && !isWithdrawal(fact)),
  );
  if (ended && current.status === "paid" && received > 0n) {
    const cause = `It was reported as ${ended} and also as paid. ${booked()} is booked; check that the order stands.`;
    problems.push({ kind: "paid_late", cause, amount: received, currency });
  }

  if (failedAfterPaid(statuses) && received > 0n) {
    const cause = `It was reported as paid and later as failed. ${booked()} is still booked, and may have gone back.`;
    problems.push({ kind: "failed_after_paid", cause, amount: received, currency });
  }

  // A dispute alone may exceed the payment, when the customer's bank converts it at another rate.
  if (refunded > 0n && refunded + disputed > received) {
    const lost = disputed > 0n ? ` and ${spellAmount(disputed, currency)} was taken in a dispute` : "";
    const cause = `${spellAmount(refunded, currency)} was refunded${lost}, but only ${booked()} was received.`;
    problems.push({ kind: "over_refunded", cause, amount: refunded + disputed - received, currency });
  }

  if (unclear > 0n) {
    const cause = `A refund of ${spellAmount(unclear, currency)} was announced after a statement's refunds were applied. It is booked as a new one, but may be among those.`;
    problems.push({ kind: "refund_unclear", cause, amount: unclear, currency });
  }

  problems.push(...doubtedLosses(findings.doubted, currency), ...foreignParts(foreign, currency));

  const { named, chosen } = findings.wallets;
  const others = [...new Set(named)].filter((name) => name !== chosen).sort();
  if (others.length > 0 && received > 0n) {
    const cause = `Its notifications name the wallets ${others.join(", ")} and ${chosen}. The latest word, ${chosen}, counts.`;
    problems.push({ kind: "conflicting_wallets", cause, amount: received, currency });
  }
  return problems;
}
