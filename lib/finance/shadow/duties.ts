// Payments that come, or change, after a list was compared.
import { isNull, sql } from "drizzle-orm";
import { shadowComparisons, shadowWatch } from "@/db/schema/shadow";
import { transaction, type Context } from "@/lib/kernel/context";
import { later, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { idFloor } from "@/lib/kernel/ids";
import { compare } from "./compare";
import { inScope, lockScope, scopeName, type Scope } from "./lists";

/** Each look reaches back before the last one, for bookings that were slow to commit. */
const OVERLAP_MS = 2 * MINUTE_MS;

/** Open gaps, which may end without a transfer, and payments whose money moved and that a list may have a view on. */
async function referencesToCheck(ctx: Context, scope: Scope, movedSince: Date): Promise<string[]> {
  const rows = await ctx.db.execute<{ name: string }>(sql`
    select gap.reference as name from shadow_gaps gap
    where scope = ${scopeName(scope)} and (select status = 'open' from exceptions where id = gap.id)
    union select coalesce(reference, external_id) from payments
    where id in (select payment_id from transfers where id >= ${idFloor(movedSince)}) and ${inScope(scope)}
      and (paid_at < (select max(least("to", created_at)) from shadow_comparisons where discarded_at is null)
        or exists (select from shadow_orders listed where listed.reference in (payments.reference, external_id)))`);
  return rows.map(({ name }) => name);
}

async function followPayments(ctx: Context): Promise<boolean> {
  const { mode, sourceId, discardedAt } = shadowComparisons;
  const scopes = await ctx.db.selectDistinct({ mode, sourceId }).from(shadowComparisons).where(isNull(discardedAt));
  const [watch] = scopes.length > 0 ? await ctx.db.select().from(shadowWatch) : [];
  if (!watch) return false;
  const checkedAt = ctx.now();
  for (const scope of scopes)
    await transaction(ctx, async (tx) => {
      await lockScope(tx, scope);
      const references = await referencesToCheck(tx, scope, later(watch.checkedAt, -OVERLAP_MS));
      await compare(tx, scope, references, { because: "The payments now agree with the app's list." });
    });
  await ctx.db.update(shadowWatch).set({ checkedAt });
  return false;
}

export const shadowDuties: Duty[] = [
  { name: "follow shadow comparisons", everyMs: 20 * SECOND_MS, rests: {}, run: followPayments },
];
