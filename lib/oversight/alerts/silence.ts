import { watch } from "@/db/schema/alerts";
import { perProcess, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { found } from "@/lib/kernel/refusal";

export const CONFIRMATION_MS = 15 * SECOND_MS;

export async function readWatch(ctx: Context): Promise<typeof watch.$inferSelect> {
  const [row] = await ctx.db.select().from(watch);
  return found(row, "watch");
}

const firstNoticed = perProcess(() => new Map<string, Date>());

/**
 * Just after a restart or a database outage everything looks silent. So a silence counts only once this process has
 * seen it go on for a little longer. This notes when it was first seen, and says whether it counts yet.
 */
export function confirmSilence(ctx: Context, key: string, silentSince: Date): boolean {
  const now = ctx.now();
  const noticedAt = firstNoticed(ctx).get(key);
  if (noticedAt && noticedAt > silentSince) return now.getTime() - noticedAt.getTime() >= CONFIRMATION_MS;
  firstNoticed(ctx).set(key, now);
  return false;
}
