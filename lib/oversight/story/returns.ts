// Money that goes back, or may: refunds, disputes and fraud warnings.
import { desc, eq } from "drizzle-orm";
import type { DisputeState, RefundState } from "@/db/formats/words";
import { disputes, refunds, type Dispute, type Refund } from "@/db/schema/refunds-and-disputes";
import { MAX_PARTS_SHOWN, standingOf } from "@/lib/books/payments/in-brief";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import { groupBy } from "@/lib/kernel/grouping";
import { spellAmount } from "@/lib/kernel/money/amount";
import { showTransfer } from "@/lib/registers/ledger/view";
import { dashboardUrlOf } from "@/lib/registers/sources/dashboard";
import { notBefore, saidBy, type LineMaker, type StoryLine, type Subject } from "./line";

const inWords = (reason: string): string => reason.replaceAll("_", " ").replace(/\.$/, "");

/** What the lines about one refund or dispute share. One that has no id was told by a running total. */
function aboutPart({ payment, source, facts, transfers }: Subject, kind: "refund" | "dispute", part: Refund | Dispute) {
  const { externalId } = part;
  const notificationIds = saidBy(
    facts.filter((fact) =>
      fact.kind === "refund_total"
        ? kind === "refund" && !externalId
        : fact.kind === kind && "id" in fact && fact.id === externalId,
    ),
  );
  const isOwn = ({ notificationId, amount }: (typeof transfers)[number]) =>
    notificationIds.includes(notificationId ?? "") || amount === part.amount;
  return {
    kind,
    notificationIds,
    transfers: transfers.filter((transfer) => transfer.kind === kind && isOwn(transfer)).map(showTransfer),
    providerUrl: dashboardUrlOf(source, {
      kind,
      externalId,
      paymentExternalId: payment.externalId,
      account: payment.account,
    }),
  };
}

const REFUND_OUTCOMES: Record<RefundState, [string, StoryLine["tone"]]> = {
  pending: ["sent, still pending.", "info"],
  succeeded: ["went through at the provider.", "success"],
  failed: ["failed, so the customer did not get it.", "warning"],
  canceled: ["was called off.", "neutral"],
};

function refundLines(subject: Subject, refund: Refund): StoryLine[] {
  const { status, reason, bankReference, createdAt, statusAt } = refund;
  const about = aboutPart(subject, "refund", refund);
  const name = `Refund of ${spellAmount(refund.amount, refund.currency)}`;
  const [outcome, ownTone] = REFUND_OUTCOMES[status];
  const tone = status === "failed" && standingOf(subject.payment) !== "refund_failed" ? "neutral" : ownTone;
  const details = [
    reason && `The provider says: ${inWords(reason)}.`,
    bankReference && `The customer's bank can trace it by the reference ${bankReference}.`,
  ];
  const began = notBefore(createdAt, subject.payment.paidAt);
  const last = { ...about, text: `${name} ${outcome}`, detail: details.filter(Boolean).join(" ") || undefined, tone };
  if (status === "pending" || statusAt <= began) return [{ ...last, at: began }];
  return [
    { kind: "refund", at: began, text: `${name} sent.`, tone: "neutral", notificationIds: about.notificationIds },
    { ...last, at: statusAt },
  ];
}

export const refundsMade: LineMaker = async (subject, { db }) => {
  const own = db.select().from(refunds).where(eq(refunds.paymentId, subject.payment.id));
  const rows = await own.orderBy(desc(refunds.createdAt)).limit(MAX_PARTS_SHOWN);
  return rows.toReversed().flatMap((refund) => refundLines(subject, refund));
};

const DISPUTE_OUTCOMES: Partial<Record<DisputeState, [string, StoryLine["tone"]]>> = {
  under_review: ["The dispute was answered, and is under review.", "info"],
  won: ["The dispute was won.", "success"],
  lost: ["The dispute was lost: the customer has the money back.", "warning"],
  closed: ["The dispute ended with no ruling.", "neutral"],
};

function disputeLines(subject: Subject, dispute: Dispute, timeZone: string): StoryLine[] {
  const { status, reason, respondBy, moved } = dispute;
  const about = aboutPart(subject, "dispute", dispute);
  const outcome = DISPUTE_OUTCOMES[status];
  const needsAnswer = status === "needs_response";
  const details = [
    needsAnswer && `It needs an answer${respondBy ? ` by ${dayOf(respondBy, timeZone)}` : ""}.`,
    moved && status !== "lost" && "The provider is holding the money back.",
  ];
  const at = notBefore(dispute.createdAt, subject.payment.paidAt);
  const opened: StoryLine = {
    ...about,
    at,
    text: `The customer disputed ${spellAmount(dispute.amount, dispute.currency)}${reason ? `: ${inWords(reason)}` : ""}.`,
    detail: details.filter(Boolean).join(" ") || undefined,
    tone: needsAnswer ? "danger" : outcome ? "neutral" : "warning",
  };
  if (!outcome) return [opened];
  return [opened, { ...about, at: notBefore(dispute.statusAt, at), text: outcome[0], tone: outcome[1] }];
}

export const disputesMade: LineMaker = async (subject, ctx) => {
  const own = ctx.db.select().from(disputes).where(eq(disputes.paymentId, subject.payment.id));
  const rows = await own.orderBy(desc(disputes.createdAt)).limit(MAX_PARTS_SHOWN);
  if (rows.length === 0) return [];
  const { timeZone } = await readCompany(ctx);
  return rows.toReversed().flatMap((dispute) => disputeLines(subject, dispute, timeZone));
};

export const fraudWarnings: LineMaker = ({ facts, payment }) => {
  const said = facts.filter((fact) => fact.kind === "fraud_warning");
  return [...groupBy(said, ({ id }) => id).values()].map((reports) => {
    const reason = reports.find((report) => report.reason)?.reason;
    return {
      kind: "fraud_warning",
      at: notBefore(new Date(Math.min(...reports.map(({ at }) => at))), payment.paidAt),
      text: `The card's issuer warned of fraud${reason ? `: ${inWords(reason)}` : ""}.`,
      tone: payment.refunded < payment.received ? "warning" : "neutral",
      notificationIds: saidBy(reports),
    };
  });
};
