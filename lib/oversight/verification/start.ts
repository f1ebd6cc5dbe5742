// Decides what a verification covers.
import { and, desc, eq, isNotNull, isNull, sql } from "drizzle-orm";
import { verifications, type Scope, type Verification } from "@/db/schema/verifications";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { lockNames } from "@/db/locks";
import { found } from "@/lib/kernel/refusal";
import { SEARCH_START } from "./changes";
import { CHECKS } from "./checks";

/** A deleted row or a damaged page is no change that could be found. The half day keeps it to one day of the week. */
const EVERYTHING_AFTER_MS = 6.5 * DAY_MS;

/** For every write to a verification's row. */
export const STAMP = { writtenBy: sql`pg_current_xact_id()::text` };

export async function latestVerification(ctx: Context): Promise<Verification | undefined> {
  const [latest] = await ctx.db.select().from(verifications).orderBy(desc(verifications.id)).limit(1);
  return latest;
}

/** A restore writes every row anew, after which the transaction ids that were noted mean nothing. */
const wasRestored = sql`xmin <> ${verifications.writtenBy}::xid8::xid`;
const OLDEST_XID = sql`pg_snapshot_xmin(pg_current_snapshot())::text`;

async function canFollow(ctx: Context, last: Verification): Promise<boolean> {
  const { id, changedSince, startedAt, finishedAt, oldestXid } = verifications;
  const isAsWritten = sql`not ${wasRestored} and age(${oldestXid}::xid8::xid) >= 0`;
  const isRecent = sql`${startedAt} > ${later(ctx.now(), -EVERYTHING_AFTER_MS)}`;
  return (
    (await ctx.db.$count(verifications, and(eq(id, last.id), isAsWritten))) > 0 &&
    (await ctx.db.$count(verifications, and(isNull(changedSince), isNotNull(finishedAt), isRecent))) > 0
  );
}

/** Without a run to follow, it covers everything. So does a check that did not pass in that run. */
function planAfter(last?: Verification) {
  const passed = last?.results.filter(({ failed }) => failed === 0).map(({ name }) => name) ?? [];
  return {
    changedSince: last?.startedAt ?? null,
    sinceXid: last?.oldestXid ?? null,
    searchCursor: last ? SEARCH_START : null,
    cursor: null,
    results: Object.entries(CHECKS).map(([name, { kind }]) => ({
      name,
      ofChanges: kind !== undefined && passed.includes(name),
      done: false,
      checked: 0,
      failed: 0,
      findings: [],
    })),
    ...STAMP,
  };
}

/** A backup may hold a run that was in progress. It begins again, on everything, and this says whether it did. */
export async function restartIfRestored(ctx: Context, run: Verification): Promise<boolean> {
  const { id, finishedAt, steps } = verifications;
  const restarted = await ctx.db
    .update(verifications)
    .set({ ...planAfter(), oldestXid: OLDEST_XID, steps: sql`${steps} + 1` })
    .where(and(eq(id, run.id), isNull(finishedAt), wasRestored))
    .returning({ id });
  return restarted.length > 0;
}

/** Starts a verification, or gives the one that is running. If that covers less than is asked, it begins again. */
export const startVerification = (ctx: Context, scope: Scope = "everything"): Promise<Verification> =>
  transaction(ctx, async (tx) => {
    await lockNames(tx.db, ["verifications"]);
    const { id, finishedAt, steps, changedSince } = verifications;
    if (scope === "everything")
      await tx.db
        .update(verifications)
        .set({ ...planAfter(), steps: sql`${steps} + 1` })
        .where(and(isNull(finishedAt), isNotNull(changedSince)));
    const [running] = await tx.db.select().from(verifications).where(isNull(finishedAt)).orderBy(id);
    if (running) return running;

    const last = scope === "changes" ? await latestVerification(tx) : undefined;
    const startedAt = tx.now();
    const [started] = await tx.db
      .insert(verifications)
      .values({
        id: newId(startedAt),
        startedAt,
        steps: 0,
        oldestXid: OLDEST_XID,
        ...planAfter(last && (await canFollow(tx, last)) ? last : undefined),
      })
      .returning();
    return found(started, "verification");
  });
