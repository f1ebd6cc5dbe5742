import { and, eq, isNotNull, isNull, lte, or, sql } from "drizzle-orm";
import type { Progress } from "@/db/formats/reconciliation";
import { reconciliations, type Reconciliation } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { later, SECOND_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import type { Tally } from "./summary";

export const LEASE_MS = 20 * SECOND_MS;

/** A reconciliation in this worker's hands. */
export interface Job {
  run: Reconciliation;
  leaseId: string;
  source: Source;
  signal: AbortSignal;
  tally: Tally;
  /** Saved with each renewal of the lease. */
  progress: Progress;
}

/** Another worker has taken the reconciliation over, so this one must write nothing more. */
export class LeaseLost extends Error {}

export async function claimRun(ctx: Context, origin: "file" | "pull") {
  const { id, status, leaseUntil, fileId, tries } = reconciliations;
  const now = ctx.now();
  const leaseId = newId(now);
  const free = or(isNull(leaseUntil), lte(leaseUntil, now));
  const next = ctx.db
    .select({ id })
    .from(reconciliations)
    .where(and(sql`${status} = 'running'`, free, origin === "file" ? isNotNull(fileId) : isNull(fileId)))
    .orderBy(id)
    .limit(1)
    .for("no key update", { skipLocked: true });
  const [run] = await ctx.db
    .update(reconciliations)
    .set({ leaseId, leaseUntil: later(now, LEASE_MS), tries: sql`${tries} + 1` })
    .where(eq(id, next))
    .returning();
  return run && { run, leaseId };
}

/** Inside a transaction this also holds the lease until the commit. */
export async function updateLeased(ctx: Context, { run, leaseId }: Job, values: Partial<Reconciliation>) {
  const [row] = await ctx.db
    .update(reconciliations)
    .set(values)
    .where(and(eq(reconciliations.id, run.id), eq(reconciliations.leaseId, leaseId)))
    .returning();
  if (!row) throw new LeaseLost();
  return row;
}

export const renewLease = (ctx: Context, job: Job) =>
  updateLeased(ctx, job, { leaseUntil: later(ctx.now(), LEASE_MS), progress: job.progress });
