// What a payment's cases ask of people and tell the app. All of it is pure.
import type { Payment } from "@/db/schema/payments";
import type { Dispute, Refund } from "@/db/schema/refunds-and-disputes";
import type { CaseMessageType } from "@/lib/books/payments/case-messages";
import type { CaseFile, Cases, DisputeCase, RefundCase } from "@/lib/books/payments/cases";
import { isHistory } from "@/lib/books/payments/change";
import { showAboutPayment, showDispute, showRefund } from "@/lib/books/payments/part-views";
import { spellTime } from "@/lib/kernel/calendar/days";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { spellAmount } from "@/lib/kernel/money/amount";
import type { Effects } from "@/lib/registers/effects/effects";
import { EXCEPTION_KINDS, type ExceptionKind } from "@/lib/registers/exceptions/kinds";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";

const REFUND_DAYS = 10;
/** Longer than card schemes give a merchant to answer. */
const ANSWERABLE_MS = 45 * DAY_MS;
const URGENT_WITHIN_MS = 3 * DAY_MS;

/** One payment's cases, while what follows from them is gathered. */
export interface Review extends CaseFile {
  effects: Effects;
  now: Date;
  /** They were booked before cases were kept, so what is open is raised although it is no news. */
  isCatchingUp: boolean;
}

type Named = { externalId: string };

/** A payment may have thousands of refunds, and each is looked for among the others. */
const indexes = new WeakMap<Named[], Map<string, Named>>();

function namesake<One extends Named>(among: One[], { externalId }: Named): One | undefined {
  const index = indexes.get(among) ?? new Map(among.map((one) => [one.externalId, one]));
  indexes.set(among, index);
  return index.get(externalId) as One | undefined;
}

const keyOf = ({ payment }: Review, kind: ExceptionKind, { externalId }: Named) =>
  `payment:${payment.id}:${kind}:${externalId}`;

function raise(review: Review, kind: ExceptionKind, about: Named, draft: Omit<ExceptionDraft, "key" | "kind">): void {
  const { source, payment, effects } = review;
  const fault = EXCEPTION_KINDS[kind].title;
  effects.raised.push({
    key: keyOf(review, kind, about),
    kind,
    fault,
    sourceId: source.id,
    paymentId: payment.id,
    ...draft,
  });
}

function heal(review: Review, kind: ExceptionKind, about: Named, because: string): void {
  review.effects.healed.push({ key: keyOf(review, kind, about), because });
}

/** The payment is the subject, so that all its news leaves in order. */
function announce(review: Review, type: CaseMessageType, revision: number, data: () => object): void {
  const { source, payment, effects, isCatchingUp } = review;
  if (isCatchingUp) return;
  effects.messages.push({ type, mode: source.mode, sourceId: source.id, subjectId: payment.id, revision, data });
}

const nameOf = ({ reference, externalId }: Payment) => reference ?? externalId;
const inWords = (reason: string) => reason.replaceAll("_", " ").replace(/\.$/, "");
const withReason = (reason: string | null) => (reason ? `: ${inWords(reason)}` : "");

/** When a pending refund becomes somebody's work. */
export const overdueTime = ({ status, owed, createdAt }: RefundCase): Date | null =>
  status === "pending" && owed > 0n ? later(createdAt, REFUND_DAYS * DAY_MS) : null;

const isUnpaid = (refund: RefundCase | undefined) => refund?.status === "failed" && refund.owed > 0n;

function howRefundEnded(refund: RefundCase, { refunds }: Cases): string {
  if (refund.status === "succeeded") return "The refund went through.";
  if (refund.status === "canceled") return "The refund was called off.";
  if (refund.status === "pending" && refund.owed > 0n) return "The refund is on its way.";
  return refunds.some(isUnpaid) && refund.status === "failed"
    ? "A later refund took its place."
    : "The customer has their money.";
}

/** `wasAwaited`: it was not overdue when its row was last written. */
export function reviewRefund(review: Review, refund: RefundCase, row: Refund, wasAwaited: boolean): void {
  const { source, payment, now } = review;
  const earlier = namesake(review.before.refunds, refund);
  const isLive = !isHistory(source, refund.statusAt);
  const subject = () => `A refund of ${spellAmount(refund.amount, refund.currency)} for ${nameOf(payment)}`;
  const money = { amount: refund.owed, currency: refund.currency };
  const data = () => showRefund(row, review);

  if (isLive && refund.status === "failed" && earlier?.status !== "failed")
    announce(review, "refund.failed", row.revision, data);
  if (isLive && isUnpaid(refund)) {
    const cause = `${subject()} failed${withReason(refund.reason)}. The customer is still owed ${spellAmount(refund.owed, refund.currency)}.`;
    raise(review, "refund_failed", refund, { cause, ...money });
  } else if (isUnpaid(earlier) && !isUnpaid(refund))
    heal(review, "refund_failed", refund, howRefundEnded(refund, review.after));

  const isOverdue = (overdueTime(refund) ?? Infinity) <= now;
  if (isLive && isOverdue) {
    const cause = `${subject()} has been pending for more than ${REFUND_DAYS} days, since ${spellTime(refund.createdAt)}.`;
    raise(review, "refund_overdue", refund, { cause, ...money });
    if (wasAwaited || earlier?.status !== "pending") announce(review, "refund.overdue", row.revision, data);
  } else if (earlier?.status === "pending" && !isOverdue) {
    const because = isUnpaid(refund) ? "The refund failed." : howRefundEnded(refund, review.after);
    heal(review, "refund_overdue", refund, because);
  }
}

const DISPUTE_ENDINGS: Partial<Record<DisputeCase["status"], string>> = {
  under_review: "The dispute was answered.",
  won: "The dispute was won.",
  lost: "The dispute was lost.",
  closed: "The dispute ended with no ruling.",
};

const asksForAnswer = (dispute: DisputeCase | undefined) => dispute !== undefined && !DISPUTE_ENDINGS[dispute.status];
const isOpen = (dispute: DisputeCase | undefined) => asksForAnswer(dispute) || dispute?.status === "under_review";

/** News of a dispute is work even when it comes late. One that is only found, in old records, is so while it can be answered. */
function isWork({ source, now, isCatchingUp }: Review, { status, statusAt, respondBy }: DisputeCase): boolean {
  if (respondBy && respondBy > now) return true;
  if (isHistory(source, statusAt)) return false;
  if (status === "needs_response" && !isCatchingUp) return true;
  return !respondBy && later(statusAt, ANSWERABLE_MS) > now;
}

function disputeDraft({ payment, now }: Review, { amount, currency, reason, respondBy }: DisputeCase) {
  const subject = `${spellAmount(amount, currency)} of ${nameOf(payment)} is disputed${withReason(reason)}.`;
  if (!respondBy) return { amount, currency, cause: `${subject} The provider gave no deadline for an answer.` };
  return {
    amount,
    currency,
    cause: `${subject} The provider needs an answer by ${spellTime(respondBy)}.`,
    dueAt: later(respondBy, -DAY_MS),
    severity: respondBy <= later(now, URGENT_WITHIN_MS) ? ("urgent" as const) : undefined,
  };
}

export function reviewDispute(review: Review, dispute: DisputeCase, row: Dispute): void {
  const earlier = namesake(review.before.disputes, dispute);
  const hasNewDeadline = earlier?.respondBy?.getTime() !== dispute.respondBy?.getTime();
  const isNews = earlier?.status !== dispute.status || hasNewDeadline;
  const isDue = asksForAnswer(dispute) && isWork(review, dispute);

  if (isNews && (isDue || !isHistory(review.source, dispute.statusAt))) {
    const data = () => showDispute(row, review);
    if (isOpen(dispute)) announce(review, isOpen(earlier) ? "dispute.updated" : "dispute.opened", row.revision, data);
    else if (earlier?.status !== dispute.status) announce(review, "dispute.closed", row.revision, data);
  }

  const ending = DISPUTE_ENDINGS[dispute.status];
  const isRestated = earlier?.amount !== dispute.amount || earlier.reason !== dispute.reason;
  if (ending) heal(review, "dispute", dispute, ending);
  else if (isDue && (isNews || isRestated || review.isCatchingUp))
    raise(review, "dispute", dispute, { ...disputeDraft(review, dispute), isRenewed: earlier && hasNewDeadline });
}

export function reviewWarnings(review: Review): void {
  const { source, payment, now } = review;
  for (const warning of review.after.warnings) {
    const { externalId, reason, createdAt, endedBecause } = warning;
    const isLive = !isHistory(source, createdAt);
    if (isLive && !namesake(review.before.warnings, warning))
      announce(review, "fraud_warning.received", 1, () => ({
        externalId,
        ...showAboutPayment(review),
        reason,
        createdAt,
      }));
    const isRecent = later(createdAt, ANSWERABLE_MS) > now || !namesake(review.before.warnings, warning);
    if (endedBecause) heal(review, "fraud_warning", warning, endedBecause);
    else if (isLive && isRecent)
      raise(review, "fraud_warning", warning, {
        cause: `The card's issuer suspects that ${nameOf(payment)} is fraud${withReason(reason)}. A dispute is likely to follow.`,
        amount: payment.received,
        currency: payment.currency,
      });
  }
}

/** Ends the work on cases that the facts no longer show, as after a merge, a correction or a discarded statement. */
export function reviewVanished(review: Review): void {
  const { before, after, payment } = review;
  const because = payment.mergedInto
    ? "Its payment turned out to be part of another, which has it now."
    : "The evidence for it was corrected or replaced.";
  const end = (kinds: ExceptionKind[], were: Named[], are: Named[]) => {
    for (const one of were) if (!namesake(are, one)) for (const kind of kinds) heal(review, kind, one, because);
  };
  end(["refund_failed", "refund_overdue"], before.refunds, after.refunds);
  end(["dispute"], before.disputes, after.disputes);
  end(["fraud_warning"], before.warnings, after.warnings);
}
