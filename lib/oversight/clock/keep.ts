// Every process takes the time from the database. A jump of that clock is cancelled, for all of them, and reported.
import os from "node:os";
import { and, eq, inArray, sql, type SQL } from "drizzle-orm";
import { clock } from "@/db/schema/clock";
import { perProcess, withReservedPool, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { found } from "@/lib/kernel/refusal";
import type { SteadyClock } from "@/lib/kernel/steady-clock";
import { bringWorkForward } from "./accept";
import { agree, correctionFor } from "./judge";
import { tellOfClocks } from "./tell";

/** An answer that took longer, as across a freeze, says too little about the present. */
const MAX_ROUND_TRIP_MS = 5 * SECOND_MS;
const VOUCH_EVERY_MS = 5 * SECOND_MS;
/** While nothing is being dated. It is well within the time by which two clocks may differ and still agree. */
export const LONGEST_UNVOUCHED_MS = 30 * SECOND_MS;
const MAX_DRIFT_MS = 250;

const stateOf = perProcess((): { revision?: number; wasSetBack?: boolean; sleepMarkMs?: number } => ({}));

/** Grows only while the machine sleeps, which its uptime counts and Linux's `performance.now` does not. */
const readSleepMark = (): number => os.uptime() * SECOND_MS - performance.now();

/** Says whether it did. Another process may have changed the row since it was read, or be changing it now. */
async function change(ctx: Context, revision: number, values: Partial<typeof clock.$inferInsert>): Promise<boolean> {
  const asRead = eq(clock.revision, revision);
  const free = ctx.db.select({ id: clock.id }).from(clock).for("no key update", { skipLocked: true });
  const changed = await ctx.db
    .update(clock)
    .set(values)
    .where(and(asRead, inArray(clock.id, free)))
    .returning();
  return changed.length > 0;
}

/** Gives the correction in force, unless the clock could not be set this time. */
async function synchronize(ctx: Context, own: SteadyClock): Promise<number | undefined> {
  const state = stateOf(ctx);
  const [askedAt, sleepMarkMs] = [performance.now(), readSleepMark()];
  const [row] = await ctx.db
    .select({ clock, database: sql<number>`extract(epoch from database_time())::float * 1000` })
    .from(clock);
  const { clock: shared, database } = found(row, "clock");
  if (performance.now() - askedAt + readSleepMark() - sleepMarkMs > MAX_ROUND_TRIP_MS) return undefined;

  const [nowMs, seen] = [own.now().getTime(), shared.seenAt?.getTime() ?? null];
  const steady = state.revision === shared.revision ? nowMs : undefined;
  const slept = Math.max(0, sleepMarkMs - (state.sleepMarkMs ?? sleepMarkMs));
  const correctionMs = correctionFor({
    database,
    correction: shared.correctionMs,
    seen,
    steady,
    slept,
    machine: Date.now(),
  });
  const timeMs = database + correctionMs;
  const isNews = correctionMs !== shared.correctionMs;
  const revision = shared.revision + Number(isNews);
  if (isNews && !(await change(ctx, shared.revision, { correctionMs, revision, seenAt: new Date(timeMs) })))
    return undefined;

  const latestMs = timeMs + performance.now() - askedAt;
  if (state.revision !== undefined && agree(timeMs, nowMs)) own.approach(timeMs, latestMs);
  else own.set(timeMs, latestMs);
  if (state.revision !== undefined && !agree(timeMs, nowMs) && timeMs < nowMs) state.wasSetBack = true;
  Object.assign(state, { revision, sleepMarkMs });
  // A process that has just started may have walked into a jump which the others are about to cancel.
  if (steady !== undefined && timeMs - (seen ?? 0) >= VOUCH_EVERY_MS)
    await change(ctx, revision, { seenAt: new Date(timeMs) });
  return correctionMs;
}

/** For a process that starts, before it dates anything. If the database cannot say, `keepTime` will ask again. */
export async function setClock(ctx: Context): Promise<void> {
  if (!ctx.clock) return;
  await synchronize(withReservedPool(ctx), ctx.clock).catch((err: unknown) =>
    ctx.log.warn({ err }, "the time could not be read from the database"),
  );
}

/** Whether `keepTime` has more to do than to vouch for the time. */
export function isClockInDoubt(ctx: Context): SQL {
  if (!ctx.clock) return sql`false`;
  const [{ revision, wasSetBack }, nowMs] = [stateOf(ctx), ctx.now().getTime()];
  if (revision === undefined || wasSetBack || !agree(Date.now(), nowMs)) return sql`true`;
  return sql`(
    select revision <> ${revision} or abs(extract(epoch from database_time()) * 1000 + correction_ms - ${nowMs}) > ${MAX_DRIFT_MS}
    from clock)`;
}

export async function keepTime(ctx: Context): Promise<boolean> {
  if (!ctx.clock) return false;
  const state = stateOf(ctx);
  // One run after the clock was set back, when what was in flight under the old time has been written.
  if (state.wasSetBack) await bringWorkForward(ctx);
  state.wasSetBack = false;
  const correctionMs = await synchronize(withReservedPool(ctx), ctx.clock);
  if (correctionMs !== undefined) await tellOfClocks(ctx, correctionMs);
  return false;
}
