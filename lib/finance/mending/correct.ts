import { eq } from "drizzle-orm";
import { z } from "zod";
import { insertMany, updateMany } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { isProvidersOwn, corrections, notifications } from "@/db/schema/inbox";
import { bookBatch } from "@/lib/intake/inbox/book-batch";
import { readUnclaimed, type Claimed } from "@/lib/intake/inbox/claim";
import { queueReplays } from "@/lib/intake/inbox/replay";
import { byId } from "@/lib/kernel/api/fields";
import { rehearse, type Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { closeExceptions, lockOpenException } from "@/lib/registers/exceptions/change";
import { readException } from "@/lib/registers/exceptions/view";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Word } from "@/lib/registers/proposals/kind";
import { bodyChanges } from "./body-changes";

const MAX_BODY_CHARS = 1024 * 1024;

export const correctionInput = byId.extend({
  body: z.string().min(1, "must not be empty").max(MAX_BODY_CHARS).describe("The whole body, as it should have been."),
});

async function notificationOf(tx: Transaction, exceptionId: string) {
  const { notificationId, status, closedBecause } = await readException(tx, exceptionId);
  if (status === "closed") throw new Refusal(409, `This exception is closed already: ${closedBecause}`);
  const [notification] = await readUnclaimed(tx, notificationId ? [notificationId] : []);
  if (!notification) throw new Refusal(422, "This exception is not about a notification.");
  if (!isProvidersOwn(notification.origin))
    throw new Refusal(422, "Only what a provider sent can be corrected. This is one of its official records.");
  return notification;
}

/** It comes before anything is written, since payments are locked before notifications and exceptions. */
export function previewCorrections(tx: Transaction, given: { notification: Claimed; body: string }[]) {
  const corrected = given.map(({ notification, body }) => ({ ...notification, correction: Buffer.from(body) }));
  return rehearse(tx, (inner) => bookBatch(inner, corrected));
}

/** Processing then reads each correction in place of the stored bytes, which stay as they came. */
export async function storeCorrections(
  tx: Transaction,
  given: { notificationId: string; body: string }[],
  { userId, reason, proposalId }: Word,
) {
  const at = tx.now();
  const rows = given.map(({ notificationId, body }) => ({
    id: newId(at),
    notificationId,
    at,
    userId,
    reason,
    proposalId,
    body: Buffer.from(body),
  }));
  await insertMany(tx.db, corrections, rows);
  await updateMany(
    tx.db,
    notifications,
    rows.map(({ id, notificationId }) => ({ id: notificationId, correctionId: id })),
  );
}

export const correctionProposal = proposalKind({
  name: "correction",
  schema: correctionInput,
  quotesBody: true,
  async describe(tx, { id, body }) {
    const notification = await notificationOf(tx, id);
    return {
      summary: `Correct notification ${notification.externalId} and process it again`,
      details: bodyChanges(notification.body?.toString() ?? "", body),
      links: [`/inbox/${notification.id}`],
      subjects: [`exception:${id}`],
    };
  },
  async carryOut(tx, { id, body }, word) {
    const notification = await notificationOf(tx, id);
    const { outcomes, effects } = await previewCorrections(tx, [{ notification, body }]);
    const [result] = outcomes;
    if (result?.outcome === "invalid") throw new Refusal(422, `The corrected body is invalid too: ${result.note}`);
    await storeCorrections(tx, [{ notificationId: notification.id, body }], word);
    await queueReplays(tx, word, [notification.id], { reason: word.reason });
    await lockOpenException(tx, id);
    await closeExceptions(tx, eq(exceptions.id, id), { ...word, resolution: "corrected" });
    return effects.transfers.map(showPosting);
  },
});
