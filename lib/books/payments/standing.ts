// How a refund or a dispute stands, beside whether its money has moved.
import type { DisputeState, RefundState } from "@/db/formats/words";
import type { PartFact } from "@/lib/providers/contract/facts";
import { best } from "./ranking";

type State = RefundState | DisputeState;

export interface Standing {
  state: State;
  /** Since when it has that state. */
  since: number;
  reason: string | undefined;
  bankReference: string | undefined;
  respondBy: number | undefined;
}

/** Of two facts of one instant, the state that is later here follows the other. */
const COURSE: State[] = [
  ...(["pending", "succeeded", "canceled", "failed"] as const),
  ...(["withheld", "needs_response", "under_review", "closed", "lost", "won"] as const),
];

const furthest = (facts: PartFact[]) =>
  best(facts, ({ stage, progress = stage, at, state, moved, respondBy = 0, reason = "", bankReference = "" }) => [
    progress,
    at,
    state ? COURSE.indexOf(state) : -1,
    respondBy,
    reason,
    bankReference,
    Number(moved),
  ]);

/** The state after a fact that knows only of money, such as a statement's row. What was stated stands if it agrees. */
function stateByMoney({ kind, moved }: PartFact, stated: PartFact | undefined): State {
  const state = stated?.state;
  if (kind === "refund") {
    if (state && stated.moved === moved) return state;
    return moved ? "succeeded" : "failed";
  }
  if (!moved) return state && !stated.moved && state !== "needs_response" ? state : "won";
  return state === "won" ? "lost" : state && state !== "closed" ? state : "withheld";
}

/** `latest` is the fact of `history` that says where the money is. */
export function standingOf(history: PartFact[], latest: PartFact): Standing {
  const stated = furthest(history.filter(({ state }) => state));
  const state = (latest.state && stated?.state) ?? stateByMoney(latest, stated);
  const decisive = stated?.state === state ? stated : latest;
  // Saying the same again does not move the time, unless it stood otherwise in between.
  const leftOther = history
    .filter((fact) => fact.state && fact.state !== state && fact.at <= decisive.at)
    .reduce((last, { at }) => Math.max(last, at), 0);
  const since = history
    .filter((fact) => fact.state === state && fact.at >= leftOther)
    .reduce((first, { at }) => Math.min(first, at), decisive.at);

  const withDeadline = furthest(history.filter(({ respondBy }) => respondBy));
  const isOfEarlierRound = state === "needs_response" && !decisive.respondBy && (withDeadline?.at ?? since) < since;
  return {
    state,
    since,
    reason: furthest(history.filter(({ reason }) => reason))?.reason,
    bankReference: furthest(history.filter(({ bankReference }) => bankReference))?.bankReference,
    respondBy: isOfEarlierRound ? undefined : withDeadline?.respondBy,
  };
}
