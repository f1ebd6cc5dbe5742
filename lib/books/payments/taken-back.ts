import type { StatusFact } from "@/lib/providers/contract/facts";
import type { Part } from "./parts";
import { best } from "./ranking";

export const ENDED_UNPAID: readonly StatusFact["status"][] = ["failed", "expired", "canceled"];

export const saidAt = ({ asOf, at }: StatusFact): number => asOf ?? at;

/** What is said of a payment's money coming in. */
export interface Takings {
  statuses: StatusFact[];
  captures: Part[];
}

const latest = (facts: StatusFact[]) => best(facts, (fact) => [saidAt(fact), fact.at]);

/**
 * Divides a payment's news into what still stands and what a later failure undid. Otherwise `paid` outranks all:
 * only a record that says so takes money back, and the payment's own failure does so only for a row that was `early`.
 */
export function splitAtTakeBack(all: Takings): { standing: Takings; undone?: Takings & { at: number } } {
  if (!all.statuses.some(({ takesBack, early }) => takesBack ?? early)) return { standing: all };
  const endings = all.statuses.filter(({ status }) => ENDED_UNPAID.includes(status));
  const reversal = latest(endings.filter(({ takesBack }) => takesBack));
  const failure = latest(endings.filter(({ weight }) => weight !== 0));
  const isBefore = (at: number, ending: StatusFact | undefined) => ending !== undefined && at <= saidAt(ending);

  const statuses = all.statuses.filter(
    (fact) =>
      !endings.includes(fact) && (isBefore(saidAt(fact), reversal) || (fact.early && isBefore(fact.at, failure))),
  );
  const captures = all.captures.filter(({ at }) => isBefore(at, reversal));
  const ending = reversal ?? failure;
  if (!ending || statuses.length + captures.length === 0) return { standing: all };
  return {
    standing: {
      statuses: all.statuses.filter((fact) => !statuses.includes(fact)),
      captures: all.captures.filter((part) => !captures.includes(part)),
    },
    undone: { statuses, captures, at: ending.at },
  };
}
