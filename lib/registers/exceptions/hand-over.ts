import { and, eq, sql } from "drizzle-orm";
import { proposals } from "@/db/schema/approvals";
import { exceptions } from "@/db/schema/exceptions";
import { invoices } from "@/db/schema/invoices";
import { users } from "@/db/schema/people";
import { bulkReplays } from "@/db/schema/replays";
import { sources } from "@/db/schema/sources";
import type { Transaction } from "@/lib/kernel/context";
import { handOverStandingIn } from "@/lib/registers/users/absences";
import { changeExceptions, isOpen } from "./change";
import { requireOwner } from "./owners";

/** Hands over what only finance can answer for. A proposal is withdrawn, since it rested on the leaver's word. */
export async function handOverBooks(tx: Transaction, fromUserId: string, ownerId: string, note: string): Promise<void> {
  await tx.db.update(sources).set({ financeOwnerId: ownerId }).where(eq(sources.financeOwnerId, fromUserId));
  await handOverStandingIn(tx, fromUserId, ownerId);
  await tx.db
    .update(invoices)
    .set({ ownerId })
    .where(and(eq(invoices.ownerId, fromUserId), sql`${invoices.status} in ('open', 'partly_paid')`));
  await tx.db
    .update(proposals)
    .set({ status: "withdrawn", input: null, details: [], decidedAt: tx.now(), decidedBecause: note })
    .where(and(eq(proposals.proposedBy, fromUserId), eq(proposals.status, "pending")));
}

/**
 * Gives one person's sources, open exceptions, unpaid invoices and running replays to another, and withdraws the
 * proposals that they left waiting. Gives the number of exceptions.
 */
export async function handOver(tx: Transaction, fromUserId: string, toUserId: string): Promise<number> {
  // Waits for whoever is giving them work at this moment.
  const [leaver] = await tx.db.select().from(users).where(eq(users.id, fromUserId)).for("update");
  await requireOwner(tx, toUserId);
  await tx.db.execute(sql`set local statement_timeout = '10min'`);
  const note = `${leaver?.name}'s work was handed over.`;
  const ownerId = toUserId;
  await tx.db.update(sources).set({ supportOwnerId: ownerId }).where(eq(sources.supportOwnerId, fromUserId));
  await handOverBooks(tx, fromUserId, ownerId, note);
  await tx.db
    .update(bulkReplays)
    .set({ ownerId })
    .where(and(eq(bulkReplays.ownerId, fromUserId), eq(bulkReplays.status, "running")));
  const theirs = and(eq(exceptions.ownerId, fromUserId), isOpen);
  return changeExceptions(tx, theirs, { ownerId }, { type: "assigned", ownerId, note });
}
