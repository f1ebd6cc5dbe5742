// A reconciliation that disagrees almost everywhere waits for finance. It keeps only its findings meanwhile, and
// compares afresh once it is confirmed, so neither a crash nor a change to the books can make it stale.
import { and, eq, lte } from "drizzle-orm";
import type { Disagreement } from "@/db/formats/reconciliation";
import { exceptions } from "@/db/schema/exceptions";
import { reconciliations, type Reconciliation } from "@/db/schema/reconciliation";
import type { Transaction } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { wake } from "@/lib/kernel/duty";
import { Refusal } from "@/lib/kernel/refusal";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { lockGaps } from "../gaps/record";
import { headlineOf } from "./disagreement-text";
import { RUN_DUTIES, RUNNING_ANEW } from "./start";
import { requireRun } from "./view";

const keyOf = (id: string) => `reconciliation_waiting:${id}`;

/** Whoever started it may be a program, or may lack the right to answer, so its source's finance owner is always told. */
export function ask(
  tx: Transaction,
  run: Reconciliation,
  found: Disagreement,
  { isRenewed = false } = {},
): Promise<void> {
  const heldBack = run.occasion === "scheduled" ? " No later day is pulled until it is answered." : "";
  return raiseExceptions(tx, [
    {
      key: keyOf(run.id),
      kind: "reconciliation_waiting",
      isRenewed,
      sourceId: run.sourceId,
      fault: "A reconciliation disagrees almost everywhere",
      cause: `${headlineOf(found)} ${found.likelyCause}${heldBack}`,
      link: `/reconciliations/${run.id}`,
    },
  ]);
}

/** Closing the exception answers nothing, and a daily pull that waits would then hold back every day unnoticed. */
export async function askAgainIfDue(tx: Transaction, { id, sourceId }: Reconciliation): Promise<void> {
  const wasClosed = and(eq(exceptions.key, keyOf(id)), lte(exceptions.closedAt, later(tx.now(), -DAY_MS)));
  if ((await tx.db.$count(exceptions, wasClosed)) === 0) return;
  await lockGaps(tx, sourceId);
  const run = await requireRun(tx, id);
  if (run.status === "waiting" && run.disagreement) await ask(tx, run, run.disagreement, { isRenewed: true });
}

export const stopAsking = (tx: Transaction, id: string, because: string): Promise<void> =>
  healExceptions(tx, [{ key: keyOf(id), because }]);

/** Every answer takes the lock on the source's gaps first, so that of two at once the later sees the earlier. */
export async function confirmRun(tx: Transaction, id: string, digest?: string): Promise<void> {
  await lockGaps(tx, (await requireRun(tx, id)).sourceId);
  const { status, confirmedAt, disagreement, fileId } = await requireRun(tx, id);
  if (status !== "waiting")
    throw new Refusal(409, confirmedAt ? "It is confirmed already." : `It waits for no answer: it is ${status}.`);
  if (digest !== undefined && digest !== disagreement?.digest)
    throw new Refusal(409, "It has run again since you read it, and found something else. Read it again.");
  await tx.db
    .update(reconciliations)
    .set({ ...RUNNING_ANEW, confirmedAt: tx.now() })
    .where(eq(reconciliations.id, id));
  await stopAsking(tx, id, "The reconciliation was confirmed.");
  wake(tx, RUN_DUTIES[fileId ? "file" : "pull"]);
}
