// What keeps made-up subjects from using up a provider's rate limit, and real ones from waiting behind them.
import { eq, sql } from "drizzle-orm";
import { callBudgets, calls, RANKS } from "@/db/schema/calls";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { later, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { CALL_PROVIDERS } from "@/lib/intake/inbox/answers";
import type { Verifier } from "@/lib/registers/sources/verifier";
import { attempt } from "./attempt";

/** After this many calls that brought nothing, only expected ones are made for the rest of the minute. */
export const MISSES_A_MINUTE = 30;
const LIST_EVERY_MS = 10 * SECOND_MS;
const MAX_LISTED = 1000;
const MAX_REST_MS = 15 * MINUTE_MS;

/** A condition on `call_budgets`. */
export const isSpent = (now: Date) =>
  sql`coalesce(call_budgets.misses >= ${MISSES_A_MINUTE} and call_budgets.misses_until > ${now}, false)`;
export const isResting = (now: Date) => sql`coalesce(call_budgets.rest_until > ${now}, false)`;

/** Says whether the minute's budget is spent, which is what a flood looks like. */
export async function countMiss(tx: Transaction, sourceId: number): Promise<boolean> {
  const now = tx.now();
  const goesOn = sql`${callBudgets.missesUntil} > ${now}`;
  const [budget] = await tx.db
    .insert(callBudgets)
    .values({ sourceId, misses: 1, missesUntil: later(now, MINUTE_MS) })
    .onConflictDoUpdate({
      target: callBudgets.sourceId,
      set: {
        misses: sql`case when ${goesOn} then ${callBudgets.misses} + 1 else 1 end`,
        missesUntil: sql`case when ${goesOn} then ${callBudgets.missesUntil} else excluded.misses_until end`,
      },
    })
    .returning({ misses: callBudgets.misses });
  return (budget?.misses ?? 0) >= MISSES_A_MINUTE;
}

export async function rest(ctx: Context, sourceId: number, restMs: number): Promise<void> {
  const restUntil = later(ctx.now(), Math.min(restMs, MAX_REST_MS));
  await ctx.db
    .insert(callBudgets)
    .values({ sourceId, restUntil })
    .onConflictDoUpdate({ target: callBudgets.sourceId, set: { restUntil } });
}

/** The sources whose strangers wait for the budget, and whose provider may now be asked which subjects are real. */
export function claimListings(ctx: Context): Promise<{ sourceId: number }[]> {
  const now = ctx.now();
  return ctx.db
    .update(callBudgets)
    .set({ listedAt: now })
    .where(
      sql`${isSpent(now)} and not ${isResting(now)} and coalesce(listed_at <= ${later(now, -LIST_EVERY_MS)}, true)
        and exists (select from calls where source_id = call_budgets.source_id and rank = ${RANKS.stranger} and due_at is not null)`,
    )
    .returning({ sourceId: callBudgets.sourceId });
}

/** Marks the provider's latest subjects as expected, also those that no request has named yet. */
export async function expectRecent(ctx: Context, verifier: Verifier, signal: AbortSignal): Promise<void> {
  const { source, provider } = verifier;
  const { proof } = provider;
  if (!proof?.listRecent) return;
  const listed = await attempt(ctx, verifier, signal, async (access) => ({
    subjects: (await proof.listRecent?.(access)) ?? [],
  }));
  if ("failure" in listed) {
    if (listed.restMs) await rest(ctx, source.id, listed.restMs);
    return;
  }
  const now = ctx.now();
  const forgetAt = later(now, provider.retryHorizonMs(source.settings));
  const rows = [...new Set(listed.subjects.slice(0, MAX_LISTED))].sort().map((subject) => {
    return { id: newId(now), sourceId: source.id, subject, rank: RANKS.expected, askedAt: now, forgetAt };
  });
  if (rows.length === 0) return;
  await transaction(ctx, (tx) =>
    tx.db
      .insert(calls)
      .values(rows)
      .onConflictDoUpdate({
        target: [calls.sourceId, calls.subject],
        set: { rank: RANKS.expected },
        setWhere: eq(calls.rank, RANKS.stranger),
      }),
  );
  wake(ctx, CALL_PROVIDERS);
}
