// Until it is signed, a reconciliation against a file can be mapped again or discarded. The worker takes back its gaps.
import { and, eq, sql } from "drizzle-orm";
import { exceptions } from "@/db/schema/exceptions";
import { closings } from "@/db/schema/months";
import {
  bookings,
  reconciliations,
  replacedBookings,
  statementMappings,
  type Reconciliation,
} from "@/db/schema/reconciliation";
import { outages } from "@/db/schema/reconciliation-outages";
import { placedLines } from "@/db/schema/reconciliation-rows";
import type { Mapping } from "@/lib/finance/statements/mapping";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { Refusal } from "@/lib/kernel/refusal";
import { subjectsWaitedOn, withdrawWaiting } from "@/lib/registers/proposals/subjects";
import { forgetListed } from "../compare/match-movements";
import { lockGaps } from "../gaps/record";
import { stopAsking } from "./asking";
import { dropBatchReading } from "./batches";
import { bookingsSubject } from "./bookings";
import { requeueRun, requireUploader, RUN_DUTIES, RUNNING_ANEW } from "./start";
import { requireRun } from "./view";

/** Sign-off takes the same lock, so that neither overtakes the other. */
async function lockEnded(tx: Transaction, { id, sourceId }: Reconciliation): Promise<Reconciliation> {
  await lockGaps(tx, sourceId);
  const run = await requireRun(tx, id);
  if (run.signedAt) throw new Refusal(409, "It is signed off, and stays as it is.");
  if (run.status === "running" || run.status === "discarded")
    throw new Refusal(409, `It is ${run.status === "running" ? "still running" : "discarded"}.`);
  const [closing] = await tx.db
    .select({ month: closings.month })
    .from(closings)
    .where(sql`${closings.reconciliations} -> ${id}::text is not null`)
    .limit(1);
  if (closing) throw new Refusal(409, `The close of ${closing.month} rests on it, so it stays as it is.`);
  return run;
}

async function startUndoing(
  tx: Transaction,
  { userId }: Actor,
  { id, sourceId }: Reconciliation,
  change: Pick<Reconciliation, "undoing"> & { mapping?: Mapping; requestedBy?: string },
): Promise<void> {
  const itsGaps = sql`${exceptions.id} in (select exception_id from gaps where reconciliation_id = ${id})`;
  await withdrawWaiting(tx, [bookingsSubject(id), ...(await subjectsWaitedOn(tx, itsGaps))], {
    userId,
    because: `The reconciliation was ${change.undoing === "discard" ? "discarded" : "mapped again"}.`,
  });
  await tx.db.delete(bookings).where(eq(bookings.reconciliationId, id));
  await tx.db.delete(replacedBookings).where(eq(replacedBookings.reconciliationId, id));
  await tx.db.delete(placedLines).where(eq(placedLines.reconciliationId, id));
  await dropBatchReading(tx, id);
  await forgetListed(tx, { id, sourceId });
  await tx.db
    .update(reconciliations)
    .set({ ...RUNNING_ANEW, summary: null, disagreement: null, confirmedAt: null, ...change })
    .where(eq(reconciliations.id, id));
  wake(tx, RUN_DUTIES.file);
}

/** An earlier statement gave up its waiting fees and payouts for this one's, so it is read again to propose them anew. */
async function reviveReplaced(tx: Transaction, actor: Actor, { id }: Reconciliation): Promise<void> {
  const earlier = await tx.db
    .select()
    .from(reconciliations)
    .where(
      sql`id in (select reconciliation_id from ${replacedBookings} where replaced_by = ${id})
        and status = 'done' and signed_at is null and file_id is not null
        and not exists (select from ${closings} closed where closed.reconciliations -> reconciliations.id::text is not null)`,
    );
  for (const run of earlier) await startUndoing(tx, actor, run, { undoing: "again" });
}

/** A pull is run again only if it failed or waits: a new one says what the provider holds now. */
export async function runAgain(tx: Transaction, actor: Actor, id: string, mapping?: Mapping): Promise<void> {
  const run = await requireRun(tx, id);
  if (run.fileId) {
    requireUploader(actor);
    await startUndoing(tx, actor, await lockEnded(tx, run), { undoing: "again", mapping, requestedBy: actor.userId });
    await reviveReplaced(tx, actor, run);
  } else {
    await lockGaps(tx, run.sourceId);
    if (!(await requeueRun(tx, run, actor.userId)))
      throw new Refusal(409, `A pull can be run again only if it failed or waits; this one is ${run.status}.`);
  }
  await stopAsking(tx, id, "The reconciliation was run again.");
}

/** One that waits has raised and booked nothing, so there is nothing to take back. */
async function discardPull(tx: Transaction, { id, sourceId }: Reconciliation): Promise<void> {
  await lockGaps(tx, sourceId);
  const discarded = await tx.db
    .update(reconciliations)
    .set({ status: "discarded", finishedAt: tx.now() })
    .where(and(eq(reconciliations.id, id), eq(reconciliations.status, "waiting")))
    .returning({ id: reconciliations.id });
  if (discarded.length === 0)
    throw new Refusal(409, "A pull is the provider's own word, and cannot be discarded unless it waits for an answer.");
}

async function discardFile(tx: Transaction, actor: Actor, run: Reconciliation): Promise<void> {
  await startUndoing(tx, actor, await lockEnded(tx, run), { undoing: "discard" });
  await reviveReplaced(tx, actor, run);
  await tx.db
    .update(outages)
    .set({ reconciliationId: null, followedUp: false })
    .where(eq(outages.reconciliationId, run.id));
  if (!run.mapping?.columns) return;
  // The mapping may be the mistake, and would be used for the next such file without asking.
  const isTheSame = sql`${statementMappings.mapping}::jsonb -> 'columns' = ${JSON.stringify(run.mapping.columns)}::text::jsonb`;
  await tx.db.delete(statementMappings).where(and(eq(statementMappings.sourceId, run.sourceId), isTheSame));
}

export async function discardRun(tx: Transaction, actor: Actor, id: string): Promise<void> {
  const run = await requireRun(tx, id);
  await (run.fileId ? discardFile(tx, actor, run) : discardPull(tx, run));
  await stopAsking(tx, id, "The reconciliation was discarded.");
}
