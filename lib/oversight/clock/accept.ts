import { sql } from "drizzle-orm";
import { clock } from "@/db/schema/clock";
import { transaction, type Context } from "@/lib/kernel/context";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { found } from "@/lib/kernel/refusal";
import { recordAudit, SERVER } from "@/lib/registers/audit/record";
import { healExceptions } from "@/lib/registers/exceptions/raise";
import { DATABASE_CLOCK_KEY } from "./tell";

/** After the time was set back, work that was scheduled by the old time would wait for that to come round again. */
export function bringWorkForward(ctx: Context): Promise<void> {
  return transaction(ctx, async (tx) => {
    const now = tx.now();
    // No lease or rest is longer than a minute, and no message waits longer than an hour.
    const [soon, inAnHour] = [later(now, MINUTE_MS), later(now, HOUR_MS)];
    for (const statement of [
      sql`update notifications set due_at = ${now} where due_at > ${now} and state <> 'waiting'`,
      sql`update notifications set lease_until = ${now} where due_at is not null and lease_until > ${soon}`,
      sql`update calls set due_at = ${now} where due_at > ${inAnHour}`,
      sql`update calls set lease_until = ${soon} where lease_until > ${soon}`,
      sql`update call_budgets set rest_until = null, misses_until = null, listed_at = null`,
      sql`update top_ups set next_try_at = ${now} where next_try_at > ${soon}`,
      sql`update endpoints set lease_until = ${now} where lease_until > ${soon}`,
      sql`update endpoints set rest_until = null where rest_until > ${soon}`,
      sql`update backlog set due_at = ${now} where due_at > ${inAnHour}`,
      sql`update reconciliations set lease_until = ${soon} where lease_until > ${soon}`,
    ])
      await tx.db.execute(statement);
  });
}

/** A person says that the database's clock is right. Gives how far that moves the time, which is zero if it was believed. */
export function acceptClock(ctx: Context): Promise<number> {
  return transaction(ctx, async (held) => {
    const [row] = await held.db
      .select({ clock, time: sql`database_time()`.mapWith(clock.seenAt) })
      .from(clock)
      .for("no key update");
    const { clock: shared, time } = found(row, "clock");
    if (shared.correctionMs === 0) return 0;
    const tx = { ...held, now: () => time };
    await tx.db.update(clock).set({ correctionMs: 0, seenAt: time, revision: shared.revision + 1 });
    await bringWorkForward(tx);
    await healExceptions(tx, [{ key: DATABASE_CLOCK_KEY, because: "The database's clock was accepted as right." }]);
    const movedMs = Math.round(-shared.correctionMs);
    await recordAudit(tx, SERVER, { action: "clock.accept", details: { movedMs } });
    return movedMs;
  });
}
