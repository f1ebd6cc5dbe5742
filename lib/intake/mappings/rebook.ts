import { sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { notifications } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { bookBatch } from "@/lib/intake/inbox/book-batch";
import { readUnclaimed } from "@/lib/intake/inbox/claim";
import { finishBatch } from "@/lib/intake/inbox/finish";
import { queueReplays } from "@/lib/intake/inbox/replay";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import type { TransferDraft } from "@/lib/registers/ledger/post";
import { storeIdentities } from "./identities";
import { newsOf, type Impact, type Rereading } from "./impact";

/**
 * Money is taken back before it is booked anew, so that no invoice or wallet has it twice in between. But where another
 * notification takes over the same payment, that one goes first, so that the payment is not canceled for a moment.
 */
function inOrder(rereadings: Rereading[], separated: string[]): string[] {
  const idsOf = (some: Rereading[]) => some.map(({ notification }) => notification.id);
  const takenBack = rereadings.filter(({ change }) => change === "takenBack");
  const others = rereadings.filter(({ change }) => !["takenBack", "same", "expired"].includes(change));
  const named = new Set(rereadings.map((one) => newsOf(one)?.id));
  const ending = takenBack.filter(({ notification }) => !named.has(notification.facts?.payment?.id));
  // A refund whose payment is taken back must wait for it again, as if it had come first.
  const weakened = new Set([...takenBack, ...others].map(({ notification }) => notification.paymentId));
  const dependents = rereadings.filter(
    (one) =>
      one.change === "same" &&
      one.notification.paymentId !== null &&
      weakened.has(one.notification.paymentId) &&
      newsOf(one)?.facts.every(({ kind }) => kind !== "status"),
  );
  return [...new Set([...idsOf(ending), ...idsOf(others), ...separated, ...idsOf(takenBack), ...idsOf(dependents)])];
}

/** Processes what the mapping, now saved, reads differently, within the caller's commit. Gives what it posted. */
export async function rebook(
  tx: Transaction,
  source: Source,
  { rereadings, identities }: Impact,
  { userId, reason }: { userId: string; reason: string },
): Promise<TransferDraft[]> {
  const ids = inOrder(rereadings, await storeIdentities(tx, source, identities));
  if (ids.length === 0) return [];
  await queueReplays(tx, { userId }, ids, { reason, ownerId: source.supportOwnerId });
  const leaseId = newId(tx.now());
  await tx.db
    .update(notifications)
    .set({ leaseId, attempts: sql`${notifications.attempts} + 1` })
    .where(isAnyOf(notifications.id, ids));
  const byId = new Map((await readUnclaimed(tx, ids)).map((notification) => [notification.id, notification]));
  const booked = await bookBatch(
    tx,
    ids.flatMap((id) => byId.get(id) ?? []),
  );
  await finishBatch(tx, leaseId, booked);
  return booked.effects.transfers;
}
