// How a dispute stands after each of Adyen's events. Its reason, status and deadline are not signed, and move no money.
import type { DisputeState } from "@/db/formats/words";
import type { PartFact } from "../contract/facts";
import type { Fields } from "../toolkit/fields";
import { fromIso } from "../toolkit/times";

/** In the order in which they happen, which is not that in which they arrive. */
const STEPS = {
  REQUEST_FOR_INFORMATION: [0, "needs_response"],
  NOTIFICATION_OF_CHARGEBACK: [2, "needs_response"],
  CHARGEBACK: [3, "needs_response"],
  INFORMATION_SUPPLIED: [4, "under_review"],
  DISPUTE_DEFENSE_PERIOD_ENDED: [5, "lost"],
  // The money is back while the issuer weighs the defence.
  CHARGEBACK_REVERSED: [6, "under_review"],
  PREARBITRATION_OPEN: [7, "needs_response"],
  PREARBITRATION_ACCEPTED: [8, "under_review"],
  PREARBITRATION_DECLINED: [8, "under_review"],
  PREARBITRATION_ISSUER_WITHDRAWN: [9, "under_review"],
  SCHEME_ARBITRATION: [9, "under_review"],
  SECOND_CHARGEBACK: [10, "lost"],
  ISSUER_RESPONSE_TIMEFRAME_EXPIRED: [10, "won"],
  PREARBITRATION_WON: [10, "won"],
  PREARBITRATION_LOST: [10, "lost"],
  SCHEME_ARBITRATION_WON: [11, "won"],
  SCHEME_ARBITRATION_LOST: [11, "lost"],
} satisfies Record<string, [progress: number, DisputeState]>;

export type DisputeEvent = keyof typeof STEPS;

export const DISPUTE_EVENTS = Object.keys(STEPS) as DisputeEvent[];

/** An answer to a request for information comes before any chargeback, and does not answer that. */
const INQUIRY_ANSWERED = 1;

const STATUSES = new Map<string | undefined, DisputeState>([
  ["Pending", "under_review"],
  ["Responded", "under_review"],
  ["Expired", "closed"],
  ["Accepted", "lost"],
  ["Lost", "lost"],
  ["Won", "won"],
]);

export function disputeStanding(
  code: DisputeEvent,
  whole: Fields,
): Pick<PartFact, "state" | "progress" | "reason" | "respondBy"> {
  const [step, usual] = STEPS[code];
  const extra = whole.optionalObject("additionalData");
  const status = extra?.optionalText("disputeStatus");
  const opens = step <= STEPS.CHARGEBACK[0];
  const isDefended = opens && extra?.values.autoDefended === "true";
  const isFinal = code === "CHARGEBACK" && extra?.values.defendable === "false";
  const ruled = usual === "won" || usual === "lost" ? usual : undefined;
  return {
    state: ruled ?? STATUSES.get(status) ?? (isDefended ? "under_review" : isFinal ? "lost" : usual),
    progress: code === "INFORMATION_SUPPLIED" && status === "Responded" ? INQUIRY_ANSWERED : step,
    // In later events the field is about that step.
    reason: opens ? whole.optionalText("reason") : undefined,
    respondBy: usual === "needs_response" ? fromIso(extra?.values.defensePeriodEndsAt)?.getTime() : undefined,
  };
}
