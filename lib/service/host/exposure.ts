import { sql } from "drizzle-orm";
import { grantsToVisitors, withholdFromVisitors } from "@/db/anonymous-grants";
import { transaction, type Context } from "@/lib/kernel/context";
import { MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { raiseExceptions } from "@/lib/registers/exceptions/raise";
import { readAdmins } from "@/lib/registers/users/read";

/** Takes back what the host has granted to its visitors, and tells an admin that they may have been in. */
export async function closeToVisitors(ctx: Context): Promise<void> {
  const grants = await grantsToVisitors(ctx.db);
  if (grants.length === 0) return;
  const relations = [...new Set(grants.map(({ relation }) => relation))];
  const visitors = [...new Set(grants.map(({ visitor }) => visitor))].join(", ");
  await transaction(ctx, async (tx) => {
    await tx.db.execute(sql.raw(withholdFromVisitors(relations)));
    const isClosed = (await grantsToVisitors(tx.db)).length === 0;
    const outcome = isClosed
      ? "That was revoked."
      : "Quittance could not revoke that: have the role that granted it do so.";
    const cause = `The database let ${visitors} use Quittance's tables (${relations.length}, such as ${relations[0]}). ${outcome}`;
    tx.log.warn(cause);
    if ((await readAdmins(tx)).length === 0) return;
    const fault = "Anonymous roles could use the tables.";
    await raiseExceptions(tx, [{ key: "tables_exposed", kind: "tables_exposed", fault, cause }]);
  });
}

export const exposureDuty: Duty = {
  name: "watch the tables' grants",
  everyMs: 10 * MINUTE_MS,
  run: (ctx) => closeToVisitors(ctx).then(() => false),
};
