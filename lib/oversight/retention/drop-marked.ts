import { and, eq, sql } from "drizzle-orm";
import { isAnyOf, updateMany } from "@/db/bulk";
import { notifications } from "@/db/schema/inbox";
import { bodiesToDrop, erasures } from "@/db/schema/retention";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { renewTerms } from "@/lib/oversight/search/keep-terms";
import { withoutPerson } from "@/lib/providers/contract/facts";
import { BATCH_SIZE, dropBodies, needsNoBody } from "./drop-bodies";
import { forgetPayments } from "./forget-payments";

interface Marked {
  id: string;
  facts: unknown;
  paymentId: string | null;
  erasureId: string | null;
}

/** Drops one batch of the marked bodies that are no longer needed, and says whether there may be more. */
export function dropMarkedBodies(ctx: Context): Promise<boolean> {
  return transaction(ctx, async (tx) => {
    const { id, facts, paymentId } = notifications;
    const marked = await tx.db
      .select({ id, facts, paymentId, erasureId: bodiesToDrop.erasureId })
      .from(bodiesToDrop)
      .innerJoin(notifications, and(eq(id, bodiesToDrop.notificationId), needsNoBody(tx)))
      .limit(BATCH_SIZE)
      .for("no key update", { skipLocked: true });
    if (marked.length === 0) return false;

    const ids = await dropBodies(
      tx,
      marked.map((row) => row.id),
    );
    for (const erasureId of new Set(marked.map((row) => row.erasureId))) {
      const theirs = marked.filter((row) => row.erasureId === erasureId && ids.includes(row.id));
      if (erasureId) await forgetCustomer(tx, erasureId, theirs);
    }
    await renewTerms(tx, "notification", ids);
    await tx.db.delete(bodiesToDrop).where(isAnyOf(bodiesToDrop.notificationId, ids));
    return marked.length === BATCH_SIZE;
  });
}

/** The customer also leaves the facts, or the payment would take them up again at its next change. */
async function forgetCustomer(tx: Transaction, erasureId: string, marked: Marked[]): Promise<void> {
  const cleaned = marked.flatMap(({ id, facts }) => (facts ? { id, facts: withoutPerson(facts) } : []));
  await updateMany(tx.db, notifications, cleaned);
  await forgetPayments(tx, [...new Set(marked.flatMap(({ paymentId }) => paymentId ?? []))]);
  await tx.db
    .update(erasures)
    .set({ erased: sql`${erasures.erased} + ${marked.length}` })
    .where(eq(erasures.id, erasureId));
}
