import { eq } from "drizzle-orm";
import { z } from "zod";
import { insertMany, updateMany } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { corrections, notifications } from "@/db/schema/inbox";
import { readUnclaimed } from "@/lib/intake/inbox/claim";
import { previewReplay, queueReplays } from "@/lib/intake/inbox/replay";
import { byId } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { closeExceptions, lockOpenException } from "@/lib/registers/exceptions/change";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Word } from "@/lib/registers/proposals/kind";
import { bodyChanges } from "./body-changes";

const MAX_BODY_CHARS = 1024 * 1024;

export const correctionInput = byId.extend({
  body: z.string().min(1, "must not be empty").max(MAX_BODY_CHARS).describe("The whole body, as it should have been."),
});

async function notificationOf(tx: Transaction, exceptionId: string) {
  const { notificationId } = await lockOpenException(tx, exceptionId);
  const [notification] = await readUnclaimed(tx, notificationId ? [notificationId] : []);
  if (!notification) throw new Refusal(422, "This exception is not about a notification.");
  if (notification.origin !== "webhook")
    throw new Refusal(422, "Only what a provider sent can be corrected. This is one of its official records.");
  return notification;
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
    const { id: notificationId } = await notificationOf(tx, id);
    await storeCorrections(tx, [{ notificationId, body }], word);
    const { outcomes, effects } = await previewReplay(tx, [notificationId]);
    const [result] = outcomes;
    if (result?.outcome === "invalid") throw new Refusal(422, `The corrected body is invalid too: ${result.note}`);
    await closeExceptions(tx, eq(exceptions.id, id), { ...word, resolution: "corrected" });
    await queueReplays(tx, word, [notificationId], { reason: word.reason });
    return effects.transfers.map(showPosting);
  },
});
