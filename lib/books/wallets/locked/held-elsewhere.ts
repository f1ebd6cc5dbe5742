import { sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { wallets } from "@/db/schema/wallets";
import { withReservedPool, type Context } from "@/lib/kernel/context";

/** Finds out, without waiting, which of the wallets another transaction has locked. */
export async function heldElsewhere(ctx: Context, ids: string[]): Promise<Set<string>> {
  const asked = sql`select id from ${wallets} where ${isAnyOf(wallets.id, ids)}`;
  const rows = await withReservedPool(ctx).db.execute<{ id: string }>(
    sql`${asked} except select id from (${asked} for no key update skip locked) free`,
  );
  return new Set(rows.map(({ id }) => id));
}
