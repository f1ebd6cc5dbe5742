// Postgres's own timeouts miss a client that stops in the middle of a statement, or of reading its result.
import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { IDLE_LIMIT_MS, LOCKED_LIMIT_MS, perProcess, withReservedPool, type Context } from "@/lib/kernel/context";
import { LEASE_MS, SENDER_APPLICATION } from "@/lib/registers/outbox/sending/lease";

/** Names one wait of one backend, so that neither its next statement nor another backend can be taken for it. */
const WAIT = sql`pid || ' ' || state_change`;
const OURS = sql`datname = current_database() and usename = session_user and backend_type = 'client backend'`;

const since = (ms: number) => sql`clock_timestamp() - ${ms} * interval '1 ms'`;

const frozenLimit = (frozenMs: number) => sql`interval '1 ms' * case application_name
  when ${SENDER_APPLICATION} then ${Math.min(frozenMs, LEASE_MS)}::int else ${frozenMs}::int end`;

const stuckSessions = (frozenMs: number, lockedMs: number) => sql`
  select pid, ${WAIT} as wait, wait_event_type = 'Client' as frozen,
    state_change < clock_timestamp() - ${frozenLimit(frozenMs)} as is_over
  from pg_stat_activity activity
  where ${OURS} and xact_start is not null and case wait_event_type
    when 'Client' then application_name like 'quittance%' and state_change < clock_timestamp() - ${frozenLimit(frozenMs)} / 2
    when 'Lock' then application_name = 'quittance' and state_change < ${since(lockedMs)}
      and exists (select from pg_locks where pid = activity.pid and waitstart < ${since(lockedMs)})
  end`;

export const hasStuckSessions = () => sql`exists (${stuckSessions(IDLE_LIMIT_MS, LOCKED_LIMIT_MS)})`;

const lastSeen = perProcess(() => ({ waits: [] as string[] }));

/**
 * Ends the transactions of Quittance's processes that have frozen or been cut off, which frees their locks. A long
 * statement waits for its client too, for an instant, so a wait counts only if the run before saw it as well.
 * Also cancels a statement that has waited too long for a lock, since one outside a transaction has no other limit.
 */
export async function endStuckSessions(
  root: Context,
  { frozenMs = IDLE_LIMIT_MS, lockedMs = LOCKED_LIMIT_MS } = {},
): Promise<void> {
  const { db, log } = withReservedPool(root);
  const rows = await db.execute<{ pid: number; wait: string; frozen: boolean; ended: boolean }>(sql`
    with stuck as materialized (${stuckSessions(frozenMs, lockedMs)})
    select *, case when not frozen then pg_cancel_backend(pid)
      when is_over and wait = any(${arrayOf(lastSeen(root).waits, "text")})
      then pg_terminate_backend(pid) else false end as ended
    from stuck`);
  lastSeen(root).waits = rows.map(({ wait }) => wait);
  for (const { pid, frozen } of rows.filter(({ ended }) => ended))
    log.warn(
      { backend: pid },
      frozen ? "ended the transaction of a frozen or cut-off process" : "canceled a long wait for a lock",
    );
}
