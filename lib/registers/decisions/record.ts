import { and, isNull, type SQL } from "drizzle-orm";
import { insertMany, updateMany } from "@/db/bulk";
import { decisions, type Decision } from "@/db/schema/decisions";
import { exceptionEvents } from "@/db/schema/exceptions";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import type { Word } from "@/lib/registers/proposals/kind";

type Terms = Pick<Decision, "kind" | "mode" | "currency" | "amount"> & Partial<Decision>;

/** A decision that has no effect yet. */
export function newDecision({ proposalId, userId, reason, evidence, fileId }: Word, terms: Terms, now: Date): Decision {
  return {
    id: newId(now),
    standing: 0n,
    revision: 0,
    sourceId: null,
    paymentId: null,
    invoiceId: null,
    walletId: null,
    exceptionId: null,
    exceptionKind: null,
    account: null,
    side: null,
    follows: false,
    externalId: null,
    parts: null,
    official: null,
    claims: null,
    transferKey: null,
    effectiveAt: now,
    reason,
    evidence,
    fileId,
    proposalId,
    decidedBy: userId,
    decidedAt: now,
    reversedBy: null,
    reversedAt: null,
    reversedBecause: null,
    reversalId: null,
    unchecked: false,
    ...terms,
  };
}

export const insertDecisions = (tx: Transaction, rows: Decision[]) => insertMany(tx.db, decisions, rows);

/** The key of the exception which says that a decision from an upgrade does not fit. */
export const misfitKeyOf = (decisionId: string): string => `decision:${decisionId}`;

export const isUnreversed = isNull(decisions.reversedAt);

/** Oldest first. Lock their payment, wallet or invoice before this, and exceptions after. */
export const lockDecisions = (tx: Transaction, ...where: (SQL | undefined)[]): Promise<Decision[]> =>
  tx.db
    .select()
    .from(decisions)
    .where(and(...where))
    .orderBy(decisions.id)
    .for("no key update");

/** A locked decision that was changed in memory. The note goes into its exception's history. */
export interface DecisionChange {
  decision: Decision;
  note?: string;
  userId?: string;
}

export function markReversed(decision: Decision, { userId, reason, proposalId }: Word, now: Date): DecisionChange {
  const reversal = {
    standing: 0n,
    reversedBy: userId,
    reversedAt: now,
    reversedBecause: reason,
    reversalId: proposalId,
  };
  return { decision: Object.assign(decision, reversal) };
}

/** The columns that the database lets nobody write twice. */
const AS_DECIDED = { kind: undefined, amount: undefined, reason: undefined, decidedBy: undefined };

export async function saveDecisions(tx: Transaction, changes: DecisionChange[]): Promise<void> {
  if (changes.length === 0) return;
  const rows = [...new Set(changes.map(({ decision }) => decision))].map((decision) => ({
    ...decision,
    ...AS_DECIDED,
  }));
  await updateMany(tx.db, decisions, rows);
  const at = tx.now();
  const events = changes.flatMap(({ decision: { exceptionId }, note, userId }) =>
    exceptionId && note ? { exceptionId, id: newId(at), at, type: "adjusted" as const, note, userId } : [],
  );
  await insertMany(tx.db, exceptionEvents, events);
}
