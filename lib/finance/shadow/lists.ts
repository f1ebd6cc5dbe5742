// Which of the app's lists count. Each is all that the app fulfilled in its range, so a later one can take its place.
import { and, eq, isNull, sql, type SQL } from "drizzle-orm";
import { lockNames } from "@/db/locks";
import { shadowComparisons, type ShadowComparison } from "@/db/schema/shadow";
import type { Context, Transaction } from "@/lib/kernel/context";

/** The payments that lists are held against. Lists of different scopes know nothing of each other. */
export type Scope = Pick<ShadowComparison, "mode" | "sourceId">;

export const scopeName = ({ mode, sourceId }: Scope): string => `${mode}:${sourceId ?? "all"}`;

export const lockScope = (tx: Transaction, scope: Scope): Promise<void> =>
  lockNames(tx.db, [`shadow:${scopeName(scope)}`]);

/** A condition on `payments`. */
export const inScope = ({ mode, sourceId }: Scope): SQL =>
  sourceId === null
    ? sql`payments.source_id + 0 in (select id from sources where mode = ${mode})`
    : sql`payments.source_id + 0 = ${sourceId}`;

/** The latest list whose range takes in the whole of this one's. */
export const replacedBy = sql<string | null>`(
  select later.id from shadow_comparisons later
  where later.id > shadow_comparisons.id and later.discarded_at is null
    and later.mode = shadow_comparisons.mode and later.source_id is not distinct from shadow_comparisons.source_id
    and later."from" <= shadow_comparisons."from" and later."to" >= shadow_comparisons."to"
  order by later.id desc limit 1)`;

/** Oldest first. */
export const standingLists = (ctx: Context, { mode, sourceId }: Scope): Promise<ShadowComparison[]> =>
  ctx.db
    .select()
    .from(shadowComparisons)
    .where(
      and(
        eq(shadowComparisons.mode, mode),
        sql`source_id is not distinct from ${sourceId}::integer`,
        isNull(shadowComparisons.discardedAt),
        isNull(replacedBy),
      ),
    )
    .orderBy(shadowComparisons.id);

/** A list says nothing of what was paid after it was sent. */
export const endOf = ({ to, createdAt }: ShadowComparison): Date => (to < createdAt ? to : createdAt);

/** Time-ordered ids decide which list is the later, so a list's time is after that of every other. */
export async function nextListTime(tx: Transaction): Promise<Date> {
  const [last] = await tx.db.execute<{ at: string | null }>(
    sql`select max(created_at)::text as at from shadow_comparisons`,
  );
  return new Date(Math.max(tx.now().getTime(), last?.at ? new Date(last.at).getTime() + 1 : 0));
}
