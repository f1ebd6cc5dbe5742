import { and, eq, isNull, notExists } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { corrections, notifications, receipts } from "@/db/schema/inbox";
import type { Context } from "@/lib/context";

export const BATCH_SIZE = 500;

/** A condition on `notifications`: it is finished, and nobody is working on it. */
export const needsNoBody = (ctx: Context) =>
  and(
    isNull(notifications.dueAt),
    notExists(
      ctx.db
        .select()
        .from(exceptions)
        .where(and(eq(exceptions.notificationId, notifications.id), eq(exceptions.status, "open"))),
    ),
  );

/** Identities, facts and the timeline stay. The caller has locked the notifications, so no replay starts meanwhile. */
export async function dropBodies(tx: Context, ids: string[]): Promise<void> {
  await tx.db.update(receipts).set({ body: null, headers: null }).where(isAnyOf(receipts.notificationId, ids));
  await tx.db.update(corrections).set({ body: null }).where(isAnyOf(corrections.notificationId, ids));
}
