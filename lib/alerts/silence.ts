import { watch } from "@/db/schema/alerts";
import { perProcess, type Context } from "@/lib/context";
import { SECOND_MS } from "@/lib/durations";
import { found } from "@/lib/refusal";

export const CONFIRMATION_MS = 15 * SECOND_MS;

export async function readWatch(ctx: Context): Promise<typeof watch.$inferSelect> {
  const [row] = await ctx.db.select().from(watch);
  return found(row, "watch");
}

const suspicions = perProcess(() => new Map<string, Date>());

/**
 * Just after a restart or a database outage everything looks silent. So a silence counts only once this process has
 * seen it go on for a little longer.
 */
export function isConfirmed(ctx: Context, key: string, silentSince: Date): boolean {
  const now = ctx.now();
  const suspectedAt = suspicions(ctx).get(key);
  if (suspectedAt && suspectedAt > silentSince) return now.getTime() - suspectedAt.getTime() >= CONFIRMATION_MS;
  suspicions(ctx).set(key, now);
  return false;
}

/** For sentences: "2027-01-03 15:04 UTC". */
export const spellTime = (time: Date): string => `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;
