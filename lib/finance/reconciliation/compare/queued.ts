import { and, eq, inArray } from "drizzle-orm";
import { notifications } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { ownIds } from "@/lib/books/payments/dossiers";
import { readUnclaimed } from "@/lib/intake/inbox/claim";
import { translate } from "@/lib/intake/inbox/translate";
import type { Context } from "@/lib/kernel/context";

const BATCH_ROWS = 200;
/** With more than this in the inbox, a reconciliation waits for it to drain. */
const MAX_QUEUED = 50_000;

/** The ids of the payments whose notifications have arrived and not been processed, or undefined if there are too many. */
export async function queuedPaymentIds(ctx: Context, source: Source): Promise<Set<string> | undefined> {
  const { id, sourceId, state } = notifications;
  const queued = await ctx.db
    .select({ id })
    .from(notifications)
    .where(and(eq(sourceId, source.id), inArray(state, ["queued", "retrying"])))
    .limit(MAX_QUEUED + 1);
  if (queued.length > MAX_QUEUED) return undefined;

  const paymentIds = new Set<string>();
  for (let start = 0; start < queued.length; start += BATCH_ROWS) {
    const ids = queued.slice(start, start + BATCH_ROWS).map((row) => row.id);
    for (const notification of await readUnclaimed(ctx, ids)) {
      try {
        const said = translate(notification, source);
        if ("reading" in said && said.reading.payment)
          for (const own of ownIds(said.reading.payment)) paymentIds.add(own);
      } catch (err) {
        ctx.log.warn({ err, notification: notification.id }, "a queued notification could not be read");
      }
    }
  }
  return paymentIds;
}
