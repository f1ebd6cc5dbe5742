import { and, eq, isNull, or } from "drizzle-orm";
import { z } from "zod";
import { exceptions } from "@/db/schema/exceptions";
import { notifications } from "@/db/schema/inbox";
import { transfers } from "@/db/schema/ledger";
import { users } from "@/db/schema/people";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { openExceptionsAbout, openExceptionView, personColumns } from "@/lib/registers/exceptions/open-about";
import { showTransfer, transferView } from "@/lib/registers/ledger/view";
import { readTimeline, timelineView } from "./detail-timeline";
import { notificationView, selectNotifications } from "./list";
import { currenciesOf, statedBy, statedView } from "./stated";

export const notificationDetail = notificationView.extend({
  owner: person.describe("Its open exception's owner, else the one named in its last replay, else the source's."),
  timeline: timelineView,
  says: z.array(statedView).describe("The sums that it names, as it was last read."),
  transfers: z.array(transferView).describe("What it booked."),
  openExceptions: z.array(openExceptionView),
});

export async function readNotification(ctx: Context, id: string): Promise<z.infer<typeof notificationDetail>> {
  const [row] = await selectNotifications(ctx, eq(notifications.id, id), 1);
  const notification = found(row, "notification");
  const { paymentId, ownerId } = notification;
  const [timeline, booked, openExceptions, [owner], [stored], currencies] = await Promise.all([
    readTimeline(ctx, id),
    ctx.db
      .select()
      .from(transfers)
      .where(
        and(
          eq(transfers.notificationId, id),
          or(isNull(transfers.paymentId), paymentId === null ? undefined : eq(transfers.paymentId, paymentId)),
        ),
      )
      .orderBy(transfers.id),
    openExceptionsAbout(ctx, eq(exceptions.notificationId, id)),
    ctx.db.select(personColumns).from(users).where(eq(users.id, ownerId)),
    ctx.db.select({ facts: notifications.facts }).from(notifications).where(eq(notifications.id, id)),
    currenciesOf(ctx, paymentId ? [paymentId] : []),
  ]);
  return {
    ...notification,
    owner: openExceptions[0]?.owner ?? found(owner, "owner"),
    timeline,
    says: statedBy(stored?.facts, currencies.get(paymentId)),
    transfers: booked.map(showTransfer),
    openExceptions,
  };
}
