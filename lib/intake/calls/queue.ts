// Leasing calls, and putting them back after a setback.
import { and, eq, sql } from "drizzle-orm";
import { arrayOf, isAnyOf } from "@/db/bulk";
import type { Setback } from "@/db/formats/calls";
import { calls, RANKS, type Call } from "@/db/schema/calls";
import type { Context, Transaction } from "@/lib/kernel/context";
import { backoffMs, later, SECOND_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { excerpt } from "@/lib/kernel/text";
import { PROVIDERS } from "@/lib/providers/registry";
import { DEADLINE_MS, type Failure } from "./attempt";
import { isResting, isSpent, rest } from "./budget";

/** Longer than a call may take, so that one which is not safe to repeat is never in flight twice. */
export const CALL_LEASE_MS = DEADLINE_MS + 10 * SECOND_MS;
/** In each worker. */
export const CALLS_AT_ONCE_A_SOURCE = 4;
const MAX_KEPT_SETBACKS = 10;

const CALLING = Object.entries(PROVIDERS).flatMap(([name, { proof, followUp }]) => (proof || followUp ? name : []));

/** `crashed` says that the try before this one was counted and never finished. */
export type Leased = Call & { leaseId: string; crashed: boolean };

/** Leases what is due and counts its try, and commits that before any call is made. `busy` has a source for each in flight. */
export async function leaseCalls(ctx: Context, busy: number[]): Promise<Leased[]> {
  const now = ctx.now();
  const leaseId = newId(now);
  const leased = await ctx.db.execute<{ id: string; crashed: boolean }>(sql`
    with due as (
      select picked.* from sources left join call_budgets on call_budgets.source_id = sources.id, lateral (
        select id, lease_id is not null as crashed from calls
        where source_id = sources.id and due_at <= ${now} and coalesce(lease_until <= ${now}, true)
          and rank <= case when ${isSpent(now)} then ${RANKS.expected}::int else ${RANKS.stranger}::int end
        order by rank, due_at
        limit greatest(${CALLS_AT_ONCE_A_SOURCE} - cardinality(array_positions(${arrayOf(busy, "integer")}, sources.id)), 0)
        for no key update skip locked
      ) picked
      where provider = any(${arrayOf(CALLING, "text")}) and not ${isResting(now)}
    )
    update calls set lease_id = ${leaseId}, lease_until = ${later(now, CALL_LEASE_MS)}, tries = tries + 1
    from due where calls.id = due.id returning calls.id, due.crashed`);
  if (leased.length === 0) return [];
  const crashed = new Map(leased.map((row) => [row.id, row.crashed]));
  const rows = await ctx.db
    .select()
    .from(calls)
    .where(isAnyOf(calls.id, [...crashed.keys()]));
  return rows.map((row) => ({ ...row, leaseId, crashed: crashed.get(row.id) ?? false }));
}

/** Locks the call, and says whether this worker still holds it. */
export async function lockLeased(tx: Transaction, { id, leaseId }: Leased): Promise<boolean> {
  const mine = and(eq(calls.id, id), eq(calls.leaseId, leaseId));
  return (await tx.db.select({ id: calls.id }).from(calls).where(mine).for("update")).length > 0;
}

export const UNLEASED = { leaseId: null, leaseUntil: null };

/** What the try before this one left unrecorded. */
export const crashOf = ({ crashed }: Leased, at: Date): Setback[] =>
  crashed
    ? [{ at: at.getTime() - 1, outcome: "crashed", note: "The worker stopped before the answer was stored." }]
    : [];

export type NoAnswer = Failure | { unknown: string };

export const setbackOf = (result: NoAnswer, at: Date): Setback =>
  "failure" in result
    ? { at: at.getTime(), outcome: "failed", note: result.failure }
    : { at: at.getTime(), outcome: "unknown", note: excerpt(result.unknown) };

export async function tryLater(tx: Transaction, call: Leased, result: NoAnswer, added: Setback[]): Promise<void> {
  const setbacks = [...call.setbacks, ...added].slice(-MAX_KEPT_SETBACKS);
  await tx.db
    .update(calls)
    .set({ ...UNLEASED, dueAt: later(tx.now(), backoffMs(call.tries)), setbacks })
    .where(eq(calls.id, call.id));
  if ("failure" in result && result.restMs) await rest(tx, call.sourceId, result.restMs);
}
