import { and, eq } from "drizzle-orm";
import { lockNames } from "@/db/locks";
import { alerts } from "@/db/schema/alerts";
import { exceptions, SEVERITIES, type Severity } from "@/db/schema/exceptions";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { changeExceptions, lockOpenException } from "./change";
import { dueTime } from "./raise";

interface Rescheduling {
  id: string;
  severity?: Severity;
  dueAt?: Date;
  reason: string;
}

/** A higher severity brings the due time forward, unless one is given. Urgency ends a snooze, and is news to the owner. */
export async function rescheduleException(
  tx: Transaction,
  { userId }: Actor,
  { id, severity, reason, ...given }: Rescheduling,
): Promise<void> {
  if (!severity && !given.dueAt) throw new Refusal(400, "dueAt: is required, unless severity is given");
  const before = await lockOpenException(tx, id);
  const rises = severity !== undefined && SEVERITIES.indexOf(severity) > SEVERITIES.indexOf(before.severity);
  const usual = rises ? dueTime(tx.now(), severity) : before.dueAt;
  const dueAt = given.dueAt ?? (usual < before.dueAt ? usual : undefined);
  const becomesUrgent = rises && severity === "urgent";
  await changeExceptions(
    tx,
    eq(exceptions.id, id),
    { severity, dueAt, ...(becomesUrgent && { snoozedUntil: null }) },
    { type: "rescheduled", userId, severity, until: dueAt, note: reason },
  );
  if (!becomesUrgent) return;
  // Alerts go by group, and the owner may have heard already that another of this group is urgent.
  await lockNames(tx.db, ["alerts"]);
  await tx.db
    .update(alerts)
    .set({ stage: "assigned" })
    .where(and(eq(alerts.groupId, before.groupId), eq(alerts.ownerId, before.ownerId)));
}
