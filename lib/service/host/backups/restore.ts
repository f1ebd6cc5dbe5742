import { and, eq, sql } from "drizzle-orm";
import { backups } from "@/db/schema/backups";
import { company } from "@/db/schema/company";
import { invoices } from "@/db/schema/invoices";
import { payments } from "@/db/schema/payments";
import { wallets } from "@/db/schema/wallets";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { raiseExceptions } from "@/lib/registers/exceptions/raise";
import { readAdmins } from "@/lib/registers/users/read";
import { isKeptHere } from "./schedule";

const LEAST_REVISIONS_SKIPPED = 100_000;
const BEFORE_FIRST_ADMIN =
  "It is from before the first admin, so it holds no books. The next start prints a set-up link.";

/**
 * A message's id and its place in line come from its record's revision. A receiver would drop a new message that
 * reused a lost one's, so each record skips well past what it may have sent. A later restore skips further.
 */
async function skipLostRevisions(tx: Transaction, lostFrom: Date): Promise<void> {
  const lost = sql`${tx.now()}::timestamptz - greatest(${lostFrom}::timestamptz, created_at)`;
  const skipped = sql`${LEAST_REVISIONS_SKIPPED} + greatest(extract(epoch from ${lost}), 0)::integer`;
  for (const table of [wallets, invoices, payments])
    await tx.db.execute(sql`update ${table} set revision = revision + ${skipped}`);
}

/** The folder may be another now, and its files are the way back from this restore. So they are left to the user. */
async function forgetBackupFiles(tx: Transaction): Promise<void> {
  await tx.db.update(backups).set({ status: "done" }).where(eq(backups.status, "running"));
  await tx.db
    .update(backups)
    .set({ occasion: "before_restore" })
    .where(and(isKeptHere, eq(backups.status, "done")));
}

/** Pauses what would charge or send again, and gives a person the window in which work was lost. */
export function markRestored(ctx: Context, lostFrom: Date): Promise<{ lostFrom: Date; lostTo: Date; advice: string }> {
  const lostTo = ctx.now();
  const advice =
    `Whatever happened from ${lostFrom.toISOString()} to ${lostTo.toISOString()} is missing here. ` +
    "Top-ups and the outbox are paused. Reconcile each source over that window, " +
    "have your app send that window's wallet calls again with their idempotency keys, and then resume both.";
  return transaction(ctx, async (tx) => {
    await forgetBackupFiles(tx);
    if ((await readAdmins(tx)).length === 0) return { lostFrom, lostTo, advice: BEFORE_FIRST_ADMIN };
    await tx.db.update(company).set({ topUpsStopped: true, outboxPaused: true });
    await skipLostRevisions(tx, lostFrom);
    await raiseExceptions(tx, [{ key: `restored:${lostTo.toISOString()}`, kind: "restored", cause: advice }]);
    return { lostFrom, lostTo, advice };
  });
}
