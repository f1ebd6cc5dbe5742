import { sql } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { isProvidersOwn, notifications } from "@/db/schema/inbox";
import { readUnclaimed } from "@/lib/intake/inbox/claim";
import { queueReplays } from "@/lib/intake/inbox/replay";
import { translate } from "@/lib/intake/inbox/translate";
import { TryAgain, type Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { closeExceptions } from "@/lib/registers/exceptions/change";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind } from "@/lib/registers/proposals/kind";
import { sumTransfers } from "@/lib/registers/proposals/sum-transfers";
import { loadSources } from "@/lib/registers/sources/find";
import { bodyChanges } from "./body-changes";
import { bodyEdit, describeEdit, editBody } from "./body-edit";
import { previewCorrections, storeCorrections } from "./correct";
import { describeMended, mendedIds, stillOpen } from "./mend-many";

const MAX_BODY_BYTES = 64 * 1024 * 1024;

export const editFields = {
  edits: z.array(bodyEdit).min(1).max(20).describe("Made in this order, to each JSON body."),
};
const schema = z.object({ ...mendedIds, ...editFields });

async function readBodies(tx: Transaction, ids: string[]) {
  const [size] = await tx.db
    .select({ bytes: sql`sum(${notifications.bodyBytes})`.mapWith(Number) })
    .from(notifications)
    .where(isAnyOf(notifications.id, ids));
  if (size && size.bytes > MAX_BODY_BYTES)
    throw new Refusal(413, "One correction takes at most 64 MiB of bodies. Select fewer.");
  return readUnclaimed(tx, ids);
}

/** Those that the edits make valid. The others are left as they are, and their exceptions stay open. */
async function mendable(tx: Transaction, { ids, edits }: z.infer<typeof schema>) {
  const open = new Map((await stillOpen(tx, ids, { lock: false })).map(({ row }) => [row.notificationId, row]));
  const stored = await readBodies(
    tx,
    [...open.keys()].filter((id) => id !== null),
  );
  const sources = await loadSources(tx, stored);
  let why = "They are not JSON, or lack the field.";
  const mended = stored.flatMap((notification) => {
    const exception = open.get(notification.id);
    const before = (notification.correction ?? notification.body)?.toString() ?? "";
    const body = isProvidersOwn(notification.origin) ? editBody(before, edits) : undefined;
    if (!exception || body === undefined) return [];
    const translated = translate({ ...notification, correction: Buffer.from(body) }, sources(notification.sourceId));
    if ("invalid" in translated) why = translated.invalid.message;
    return "invalid" in translated ? [] : { exception, notification, notificationId: notification.id, before, body };
  });
  if (mended.length === 0) throw new Refusal(422, `That makes none of them valid. ${why}`);
  return { mended, left: open.size - mended.length };
}

export const groupCorrectionProposal = proposalKind({
  name: "group_correction",
  schema,
  quotesBody: true,
  async describe(tx, input) {
    const { mended, left } = await mendable(tx, input);
    const fields = [...new Set(input.edits.map(({ field }) => field))].join(", ");
    const described = describeMended(
      `Correct ${fields} and process again`,
      mended.map(({ exception }) => exception),
    );
    const example = mended.slice(0, 1).flatMap(({ before, body }) => bodyChanges(before, body));
    return {
      ...described,
      summary: described.summary + (left > 0 ? `; ${left.toLocaleString("en-US")} would still be invalid` : ""),
      details: [
        ...input.edits.map(describeEdit),
        ...example.map(({ label, value }) => ({ label: `In the first: ${label}`, value })),
      ],
    };
  },
  async carryOut(tx, input, word) {
    const { mended } = await mendable(tx, input);
    const ids = mended.map(({ notificationId }) => notificationId);
    const { effects } = await previewCorrections(tx, mended);
    await storeCorrections(tx, mended, word);
    await queueReplays(tx, word, ids, { reason: word.reason });
    const closed = mended.map(({ exception }) => exception.id);
    const count = await closeExceptions(tx, isAnyOf(exceptions.id, closed), { ...word, resolution: "corrected" });
    // Somebody closed one of them meanwhile, so its notification is to be left alone.
    if (count !== closed.length) throw new TryAgain();
    return sumTransfers(effects.transfers).map(showPosting);
  },
});
