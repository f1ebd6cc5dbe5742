import { and, eq, like, lte, sql } from "drizzle-orm";
import { proposals } from "@/db/schema/approvals";
import { exceptions } from "@/db/schema/exceptions";
import { transaction, type Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { isOpen } from "@/lib/registers/exceptions/change";
import { healExceptions, raiseExceptions, type ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { secondPerson } from "./propose";

const MAX_WAIT_MS = 4 * HOUR_MS;
const KEY_PREFIX = "approval:";

/** Approvals are a queue too, so one that is left waiting gets an owner. */
async function chaseApprovals(tx: Transaction): Promise<boolean> {
  const { id, summary, proposedBy, proposedAt, status } = proposals;
  const waiting = await tx.db
    .select({ id, summary, proposedBy })
    .from(proposals)
    .where(and(eq(status, "pending"), lte(proposedAt, later(tx.now(), -MAX_WAIT_MS))));
  const drafts: ExceptionDraft[] = [];
  for (const proposal of waiting)
    drafts.push({
      key: KEY_PREFIX + proposal.id,
      kind: "approval_waiting",
      cause: `Nobody has decided on this yet: ${proposal.summary}`,
      fault: "Nobody has decided on it yet.",
      ownerId: await secondPerson(tx, proposal.proposedBy),
      link: `/approvals/${proposal.id}`,
    });
  await raiseExceptions(tx, drafts);

  const decided = await tx.db
    .select({ key: exceptions.key, status })
    .from(exceptions)
    .innerJoin(proposals, sql`${exceptions.key} = ${KEY_PREFIX} || ${id}`)
    .where(and(like(exceptions.key, `${KEY_PREFIX}%`), isOpen, sql`${status} <> 'pending'`));
  await healExceptions(
    tx,
    decided.map(({ key, status }) => ({ key, because: `The proposal was ${status}.` })),
  );
  return false;
}

export const approvalDuties: Duty[] = [
  { name: "chase approvals", everyMs: 10 * SECOND_MS, rests: {}, run: (ctx) => transaction(ctx, chaseApprovals) },
];
