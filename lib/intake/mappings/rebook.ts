import { sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { notifications } from "@/db/schema/inbox";
import { bookBatch } from "@/lib/intake/inbox/book-batch";
import { readUnclaimed, type Claimed } from "@/lib/intake/inbox/claim";
import { finishBatch } from "@/lib/intake/inbox/finish";
import { queueReplays } from "@/lib/intake/inbox/replay";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import type { Reading } from "@/lib/providers/contract/facts";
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

/**
 * Books notifications again under a new mapping, within the caller's commit, so that the books never hold the money
 * under both its old and new ids.
 */
export async function rebook(
  tx: Transaction,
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
  await finishBatch(tx, leaseId, await bookBatch(tx, batch));
  return ids.length;
}
