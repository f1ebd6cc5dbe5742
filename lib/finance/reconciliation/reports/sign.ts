import { eq, sql } from "drizzle-orm";
import type { Report } from "@/db/formats/reconciliation";
import { reconciliationGaps, reconciliations } from "@/db/schema/reconciliation";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { readUser } from "@/lib/registers/users/read";
import { lockGaps } from "../gaps/record";
import { requireRun, showRun, type ReconciliationView } from "../runs/view";
import { MAX_GAPS_COUNTED } from "../titles";
import { reportedGap } from "./reported-gap";
import { readStanding } from "./standing";
import { reportText } from "./text";

export const reportOf = (run: ReconciliationView, note?: string): Report => ({
  text: reportText(run, note),
  json: JSON.stringify({ ...run, note }, null, 2),
});

export async function signOff(
  tx: Transaction,
  actor: Actor,
  id: string,
  { reason: note, digest }: { reason?: string; digest?: string },
): Promise<ReconciliationView> {
  await lockGaps(tx, (await requireRun(tx, id)).sourceId);
  const run = await showRun(tx, id);
  if (run.signedAt) throw new Refusal(409, `It was signed off already, by ${run.signedBy?.email}.`);
  if (run.status !== "done")
    throw new Refusal(409, `Only a reconciliation that is done can be signed off; this one is ${run.status}.`);
  if (run.openGaps > 0) {
    const count = run.openGaps === MAX_GAPS_COUNTED ? `At least ${run.openGaps}` : run.openGaps;
    throw new Refusal(
      409,
      `${count} of its gaps ${run.openGaps === 1 ? "is" : "are"} still open. Apply, adjust or accept each first.`,
    );
  }
  if (run.bookings === "proposed")
    throw new Refusal(409, "The fees and payouts that it lists wait for approval. Approve or decline them first.");

  const { email, name } = await readUser(tx, actor.userId);
  const signed = { ...run, signedAt: tx.now(), signedBy: { id: actor.userId, email, name } };
  await tx.db.execute(sql`set local statement_timeout = '10min'`);
  await tx.db
    .update(reconciliationGaps)
    .set({ signed: reportedGap })
    .where(eq(reconciliationGaps.reconciliationId, id));
  // Checked on what has been fixed, since a person may reopen a gap at any moment.
  const standing = await readStanding(tx, run);
  if (
    standing.gaps.some(({ resolution }) => resolution === null) ||
    (digest !== undefined && digest !== standing.digest)
  )
    throw new Refusal(409, "Its gaps or figures have changed since you saw them. Look again, and sign that.");
  await tx.db
    .update(reconciliations)
    .set({ signedAt: signed.signedAt, signedBy: actor.userId, signedReport: reportOf(signed, note) })
    .where(eq(reconciliations.id, id));
  return signed;
}
