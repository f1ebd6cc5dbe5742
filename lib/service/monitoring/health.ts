import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { withReservedPool, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";

const ANSWER_LIMIT_MS = 3 * SECOND_MS;

/** A database that answers is not enough: a standby, or one set to read only, cannot store. */
export function canStore(ctx: Context): Promise<boolean> {
  const writable = withReservedPool(ctx)
    .db.execute(sql`select from company where current_setting('transaction_read_only') = 'off'`)
    .then((rows) => rows.length > 0)
    .catch(() => false);
  return Promise.race([writable, sleep(ANSWER_LIMIT_MS, false, { ref: false })]);
}

/** The server's settings that are off, and so let a crash lose what was acknowledged. */
export async function unsafeSettings(ctx: Context): Promise<string[]> {
  const rows = await ctx.db.execute<{ name: string }>(
    sql`select name from pg_settings where name in ('fsync', 'synchronous_commit') and setting = 'off' order by name`,
  );
  return rows.map(({ name }) => name);
}
