import { eq, sql } from "drizzle-orm";
import type { ReportedGap } from "@/db/formats/gaps";
import type { Report } from "@/db/formats/reconciliation";
import { reconciliationGaps, reconciliations } from "@/db/schema/reconciliation";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { readUser } from "@/lib/registers/users/read";
import { lockGaps } from "../gaps/record";
import { requireRun, showRun, type ReconciliationView } from "../runs/view";
import { MAX_GAPS_COUNTED } from "../titles";
import { reportText } from "./text";

/** A `ReportedGap` as it stands now, for a row of `reconciliation_gaps`. */
export const reportedGap = sql<ReportedGap>`(
  select json_build_object(
    'externalId', g.external_id, 'kind', g.kind, 'cause', g.cause, 'amount', g.amount::text, 'currency', g.currency,
    'ours', g.sides -> 'ours', 'official', g.sides -> 'official',
    'resolution', e.resolution, 'closedBecause', e.closed_because, 'closedAt', e.closed_at,
    'closedBy', (select email from users where users.id = e.closed_by),
    'evidence', (
      select json_agg(json_build_object('text', event.evidence, 'fileId', event.file_id) order by event.id)
      from exception_events event where event.exception_id = e.id and num_nonnulls(event.evidence, event.file_id) > 0
    )
  )
  from gaps g join exceptions e on e.key = 'gap:' || g.id where g.id = reconciliation_gaps.gap_id
)`;

export const reportOf = (run: ReconciliationView, note?: string): Report => ({
  text: reportText(run, note),
  json: JSON.stringify({ ...run, note }, null, 2),
});

export async function signOff(tx: Transaction, actor: Actor, id: string, note?: string): Promise<ReconciliationView> {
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

  const { email, name } = await readUser(tx, actor.userId);
  const signed = { ...run, signedAt: tx.now(), signedBy: { id: actor.userId, email, name } };
  await tx.db.execute(sql`set local statement_timeout = '10min'`);
  await tx.db
    .update(reconciliationGaps)
    .set({ signed: reportedGap })
    .where(eq(reconciliationGaps.reconciliationId, id));
  await tx.db
    .update(reconciliations)
    .set({ signedAt: signed.signedAt, signedBy: actor.userId, signedReport: reportOf(signed, note) })
    .where(eq(reconciliations.id, id));
  return signed;
}
