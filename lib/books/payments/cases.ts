// A payment's cases: its refunds, disputes and fraud warnings, as the people who answer for them see them.
import { DISPUTE_STATES, REFUND_STATES, type DisputeState, type RefundState } from "@/db/formats/words";
import type { Micros } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { greatest, least, sumOf } from "@/lib/kernel/money/amount";
import { groupBy } from "@/lib/kernel/grouping";
import { extended } from "@/lib/kernel/objects";
import type { FraudWarningFact } from "@/lib/providers/contract/facts";
import { movedAmount, type Part } from "./parts";
import { best } from "./ranking";

interface Case {
  externalId: string;
  amount: Micros;
  currency: string;
  moved: boolean;
  reason: string | null;
  createdAt: Date;
  statusAt: Date;
}

export interface RefundCase extends Case {
  status: RefundState;
  bankReference: string | null;
  /** Of one that is pending or failed: how much of it the customer has not had in another way. */
  owed: Micros;
}

export interface DisputeCase extends Case {
  status: DisputeState;
  respondBy: Date | null;
}

export interface WarningCase {
  externalId: string;
  reason: string | null;
  createdAt: Date;
  /** Why nothing is left to do, as a sentence. */
  endedBecause: string | null;
}

export interface Cases {
  refunds: RefundCase[];
  disputes: DisputeCase[];
  warnings: WarningCase[];
}

export interface CaseFile {
  source: Source;
  payment: Payment;
  before: Cases;
  after: Cases;
}

export const NO_CASES: Cases = { refunds: [], disputes: [], warnings: [] };

interface Evidence {
  refunds: Part[];
  disputes: Part[];
  warnings: FraudWarningFact[];
  /** The payment's. Empty while it is not known. */
  currency: string;
  /** Undefined until the payment is known to have been paid. */
  received: Micros | undefined;
}

const caseOf = (part: Part, currency: string): Case => ({
  externalId: part.id,
  amount: part.amount,
  currency: part.currency ?? currency,
  moved: part.moved,
  reason: part.standing?.reason ?? null,
  createdAt: new Date(part.createdAt),
  statusAt: new Date(part.standing?.since ?? part.at),
});

function disputeOf(part: Part, currency: string): DisputeCase {
  const { state, respondBy } = part.standing ?? {};
  return extended(caseOf(part, currency), {
    status: DISPUTE_STATES.find((known) => known === state) ?? "withheld",
    respondBy: respondBy ? new Date(respondBy) : null,
  });
}

/** What a running total holds beyond the known refunds has no standing, and has gone out. */
function refundOf(part: Part, currency: string): RefundCase {
  const status = REFUND_STATES.find((known) => known === part.standing?.state) ?? "succeeded";
  const known = caseOf(part, currency);
  const reason = status === "failed" || status === "canceled" ? known.reason : null;
  return extended(known, { status, reason, bankReference: part.standing?.bankReference ?? null, owed: 0n });
}

/** A refund that its provider did not name and the rest of a running total both lack an id, and show as one. */
function withOneUnnamed(refunds: Part[]): Part[] {
  const [first, ...others] = refunds.filter(({ id }) => id === "");
  if (!first || others.length === 0) return refunds;
  const gone = sumOf([first, ...others].map(movedAmount));
  const whole = { ...first, amount: gone, moved: true, standing: undefined };
  return [...refunds.filter(({ id }) => id !== ""), whole];
}

/**
 * A refund that failed is made good by those that succeed after its failure, each of which counts once. A second try
 * that fails or waits is the same debt, and no more is ever owed than the merchant still holds.
 */
function workOutDebts(refunds: RefundCase[], held: Micros | undefined): void {
  if (refunds.every(({ status }) => status === "succeeded")) return;
  const oldestFirst = refunds.toSorted((a, b) => a.statusAt.getTime() - b.statusAt.getTime());
  const succeeded = oldestFirst.filter(({ status }) => status === "succeeded");
  const spare = new Map(succeeded.map((refund) => [refund, refund.amount]));
  const failures = oldestFirst.filter(({ status }) => status === "failed");
  const follows = (later: RefundCase, failure: RefundCase) =>
    later !== failure && later.currency === failure.currency && later.createdAt >= failure.statusAt;

  const retries = new Set<RefundCase>();
  for (const [index, failure] of failures.entries()) {
    const retry = failures
      .slice(index + 1)
      .find((later) => !retries.has(later) && later.amount === failure.amount && follows(later, failure));
    if (retry) {
      retries.add(retry);
      continue;
    }
    failure.owed = failure.amount;
    for (const [refund, left] of spare) {
      const used = follows(refund, failure) ? least(left, failure.owed) : 0n;
      spare.set(refund, left - used);
      failure.owed -= used;
    }
  }

  let left = held;
  for (const failure of failures.toReversed()) {
    failure.owed = least(failure.owed, left ?? failure.owed);
    if (left !== undefined) left -= failure.owed;
  }
  for (const refund of refunds)
    if (refund.status === "pending") refund.owed = least(refund.amount, held ?? refund.amount);
}

function warningsOf({ warnings, disputes, refunds, received }: Evidence): WarningCase[] {
  const isRefunded = received !== undefined && received > 0n && sumOf(refunds.map(movedAmount)) >= received;
  const outcome =
    disputes.length > 0 ? "The payment is now disputed." : isRefunded ? "The payment was refunded in full." : null;
  return [...groupBy(warnings, ({ id }) => id)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([externalId, said]) => {
      const latest = best(said, ({ at, ended, reason = "" }) => [at, Number(ended ?? false), reason]);
      return {
        externalId,
        reason: latest?.reason ?? null,
        createdAt: new Date(said.reduce((first, fact) => Math.min(first, fact.createdAt ?? fact.at), Infinity)),
        endedBecause: outcome ?? (latest?.ended ? "The provider says that nothing is left to do." : null),
      };
    });
}

export function findCases(evidence: Evidence): Cases {
  const { currency, received } = evidence;
  // A running total that stands at zero is no refund or dispute, and one with no currency yet cannot be shown.
  const real = (parts: Part[]) => parts.filter((part) => part.amount > 0n && (part.currency ?? currency) !== "");
  const [refundParts, disputeParts] = [real(evidence.refunds), real(evidence.disputes)];
  if (refundParts.length + disputeParts.length + evidence.warnings.length === 0) return NO_CASES;

  const refunds = withOneUnnamed(refundParts).map((part) => refundOf(part, currency));
  const disputes = disputeParts.map((part) => disputeOf(part, currency));
  const returned = [
    ...refunds.filter(({ status }) => status === "succeeded"),
    ...disputes.filter(({ moved }) => moved),
  ];
  const gone = sumOf(returned.map((one) => (one.currency === currency ? one.amount : 0n)));
  workOutDebts(refunds, received === undefined ? undefined : greatest(received - gone, 0n));
  return { refunds, disputes, warnings: warningsOf({ ...evidence, disputes: disputeParts }) };
}

const spell = (cases: Cases): string =>
  JSON.stringify(cases, (field, value: unknown) =>
    field === "createdAt" || field === "statusAt" ? undefined : typeof value === "bigint" ? String(value) : value,
  );

/** Whether there is news in the second. A time that is only known better is none. */
export const casesDiffer = (before: Cases, after: Cases): boolean =>
  before.refunds.length !== after.refunds.length || (before !== after && spell(before) !== spell(after));
