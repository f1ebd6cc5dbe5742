import { sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { notifications } from "@/db/schema/inbox";
import type { Actor } from "@/lib/auth/access";
import type { Context } from "@/lib/context";
import { newId } from "@/lib/ids";
import { readUnclaimed, type Claimed } from "@/lib/inbox/claim";
import { decideBatch } from "@/lib/inbox/decide";
import { finishBatch } from "@/lib/inbox/finish";
import { queueReplays } from "@/lib/inbox/replay";
import type { Reading } from "@/lib/payments/facts";
import type { Impact } from "./impact";

/** Without a body, processing takes a notification's stored facts as its reading. */
export const withReading = (notification: Claimed, facts: Reading): Claimed => ({
  ...notification,
  body: null,
  correction: null,
  facts,
});

const sayingNothing = (notification: Claimed) =>
  withReading(notification, { payment: { id: notification.facts?.payment?.id ?? "", facts: [] } });

/** Replays them within the caller's commit, so that the books never hold the money under both its old and new ids. */
export async function rebook(
  tx: Context,
  actor: Actor,
  { differing, withdrawn }: Impact,
  reason: string,
): Promise<number> {
  const ids = [...differing, ...withdrawn];
  if (ids.length === 0) return 0;
  await queueReplays(tx, actor, ids, { reason });
  const leaseId = newId(tx.now());
  await tx.db
    .update(notifications)
    .set({ leaseId, attempts: sql`${notifications.attempts} + 1` })
    .where(isAnyOf(notifications.id, ids));
  // Money is taken back before it is booked anew, so that no invoice or wallet has it twice in between.
  const batch = [...(await readUnclaimed(tx, withdrawn)).map(sayingNothing), ...(await readUnclaimed(tx, differing))];
  await finishBatch(tx, leaseId, await decideBatch(tx, batch));
  return ids.length;
}
