// What people have had to do about the payment.
import { and, desc, eq, or } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { proposals, waitingLinks, type Proposal } from "@/db/schema/approvals";
import { exceptions } from "@/db/schema/exceptions";
import { users } from "@/db/schema/people";
import { gaps } from "@/db/schema/reconciliation";
import { paymentNotes } from "@/db/schema/teamwork";
import type { Context } from "@/lib/kernel/context";
import { EXCEPTION_KINDS, type ExceptionKind } from "@/lib/registers/exceptions/kinds";
import { notBefore, type LineMaker, type StoryLine, type Subject } from "./line";

const MAX_ROWS = 50;

const person = { name: users.name, email: users.email };
const nameOf = ({ name, email }: { name: string | null; email: string }) => name || email;

const PROPOSAL_OUTCOMES: Record<Proposal["status"], string> = {
  pending: "It waits for a second person.",
  approved: "It was approved.",
  unreviewed: "It went through with no second person.",
  declined: "It was declined.",
  withdrawn: "It was withdrawn.",
};

async function proposalLines({ db }: Context, { payment }: Subject, exceptionIds: string[]): Promise<StoryLine[]> {
  const link = `/payments/${payment.id}`;
  const waiting = await db.select().from(waitingLinks).where(eq(waitingLinks.link, link));
  const waitingIds = waiting.map(({ proposalId }) => proposalId);
  const { id, summary, status, proposedAt } = proposals;
  const rows = await db
    .select({ id, summary, status, proposedAt, by: person })
    .from(proposals)
    .innerJoin(users, eq(users.id, proposals.proposedBy))
    .where(or(eq(proposals.link, link), isAnyOf(id, waitingIds), isAnyOf(proposals.exceptionId, exceptionIds)))
    .orderBy(desc(id))
    .limit(MAX_ROWS);
  return rows.map((row) => ({
    kind: "proposal",
    at: notBefore(row.proposedAt, payment.paidAt),
    text: `${nameOf(row.by)} proposed: ${row.summary}`,
    detail: PROPOSAL_OUTCOMES[row.status],
    tone: row.status === "pending" ? "info" : "neutral",
    page: `/approvals/${row.id}`,
  }));
}

/** A gap may be older than its payment, so it is found by the provider's id. */
export const exceptionsAndProposals: LineMaker = async (subject, ctx) => {
  const { payment, names, troubles } = subject;
  const found = await ctx.db
    .select({ id: gaps.id, exceptionId: gaps.exceptionId })
    .from(gaps)
    .where(and(isAnyOf(gaps.externalId, names), eq(gaps.sourceId, payment.sourceId)));
  const gapIds = new Map([...found, ...subject.gaps].map(({ id, exceptionId }) => [exceptionId, id]));
  const rows = await ctx.db
    .select({ exception: exceptions, owner: person })
    .from(exceptions)
    .innerJoin(users, eq(users.id, exceptions.ownerId))
    .where(or(eq(exceptions.paymentId, payment.id), isAnyOf(exceptions.id, [...gapIds.keys()])))
    .orderBy(desc(exceptions.id))
    .limit(MAX_ROWS);
  const told = troubles.flatMap(({ exceptionId }) => exceptionId ?? []);
  const lines = rows
    .filter(({ exception }) => !told.includes(exception.id))
    .map(({ exception: { id, kind, cause, status, raisedAt, closedBecause, notificationId }, owner }): StoryLine => {
      const gapId = gapIds.get(id);
      const title = gapId ? "Reconciliation found a gap" : `Exception: ${EXCEPTION_KINDS[kind as ExceptionKind].title}`;
      return {
        kind: gapId ? "gap" : "exception",
        at: raisedAt,
        text: `${title}. ${status === "open" ? `It is with ${nameOf(owner)}.` : "It is closed."}`,
        detail: closedBecause ? `${cause} Closed: ${closedBecause}` : cause,
        tone: status === "open" ? "danger" : "neutral",
        page: gapId ? `/gaps/${gapId}` : `/exceptions/${id}`,
        notificationIds: notificationId ? [notificationId] : undefined,
      };
    });
  const exceptionIds = [...told, ...rows.map(({ exception }) => exception.id)];
  return [...lines, ...(await proposalLines(ctx, subject, exceptionIds))];
};

export const notes: LineMaker = async ({ payment }, { db }) => {
  const rows = await db
    .select({ at: paymentNotes.at, text: paymentNotes.text, by: person })
    .from(paymentNotes)
    .innerJoin(users, eq(users.id, paymentNotes.userId))
    .where(eq(paymentNotes.paymentId, payment.id))
    .orderBy(desc(paymentNotes.id))
    .limit(MAX_ROWS);
  return rows.toReversed().map(({ at, text, by }) => ({
    kind: "note",
    at,
    text: `${nameOf(by)} left a note.`,
    detail: text,
    tone: "neutral",
  }));
};
