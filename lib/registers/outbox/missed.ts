// Notes the payments of which a handler may not have been told. lib/intake/catch-up works them off.
import { and, isNull, sql } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/bulk";
import { missedNotifications } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { wake } from "@/lib/kernel/duty";
import type { Reading } from "@/lib/providers/contract/facts";

export const MISSED_DUTY = "tell what was missed";

/** A look-up usually outruns the provider's own notification, which is given this long to come. */
const LOOKUP_GRACE_MS = 2 * MINUTE_MS;

/** An official record has changed a payment. */
export interface Finding {
  sourceId: number;
  paymentId: string;
  byLookup: boolean;
}

/** No provider announces a fee or a detail by itself. */
export const mayBeAnnounced = (reading: Reading | null): boolean =>
  reading?.payment?.facts.some(({ kind }) => kind !== "fee" && kind !== "detail") ?? false;

export async function noteFindings(
  tx: Transaction,
  findings: (Omit<Finding, "sourceId"> & { endpointId: string; since: Date })[],
  background = false,
): Promise<void> {
  if (findings.length === 0) return;
  const distinct = new Map(findings.map((finding) => [`${finding.paymentId} ${finding.endpointId}`, finding]));
  const rows = [...distinct.values()].map(({ paymentId, endpointId, since, byLookup }) => {
    return { paymentId, endpointId, since, background, dueAt: later(tx.now(), byLookup ? LOOKUP_GRACE_MS : 0) };
  });
  await insertMany(
    tx.db,
    missedNotifications,
    rows,
    sql`on conflict (payment_id, endpoint_id) do update set due_at = excluded.due_at, tries = 0,
      since = least(missed_notifications.since, excluded.since), background = excluded.background`,
  );
  wake(tx, MISSED_DUTY);
}

/** A notification that comes late may say what a handler could not be told. */
export async function lookAgainAt(tx: Transaction, paymentIds: string[]): Promise<void> {
  if (paymentIds.length === 0) return;
  await tx.db
    .update(missedNotifications)
    .set({ dueAt: tx.now(), tries: 0 })
    .where(and(isAnyOf(missedNotifications.paymentId, paymentIds), isNull(missedNotifications.dueAt)));
}
