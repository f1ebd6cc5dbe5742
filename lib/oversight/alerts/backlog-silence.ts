import { and, eq, lte, not } from "drizzle-orm";
import { notifications } from "@/db/schema/inbox";
import { sources } from "@/db/schema/sources";
import { transaction, type Context } from "@/lib/kernel/context";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { confirmSilence, readWatch } from "./silence";

const KEY = "silence/backlog";

export interface Backlog {
  /** Since when the notification at the head of the queue has been due. Bulk work, which may wait, is left out. */
  dueSince: Date | null;
  ownerId?: string;
  /** Its wait, as a share of the limit. */
  ofLimit: number;
  limitMinutes: number;
}

export async function readBacklog(ctx: Context): Promise<Backlog> {
  const now = ctx.now();
  const { backlogMinutes } = await readWatch(ctx);
  const [head] = await ctx.db
    .select({ dueAt: notifications.dueAt, ownerId: sources.supportOwnerId })
    .from(notifications)
    .innerJoin(sources, eq(sources.id, notifications.sourceId))
    .where(and(not(notifications.background), lte(notifications.dueAt, now)))
    .orderBy(notifications.background, notifications.dueAt)
    .limit(1);
  const waitMs = now.getTime() - (head?.dueAt ?? now).getTime();
  return {
    dueSince: head?.dueAt ?? null,
    ownerId: head?.ownerId,
    ofLimit: waitMs / (backlogMinutes * MINUTE_MS),
    limitMinutes: backlogMinutes,
  };
}

export async function watchBacklog(ctx: Context): Promise<void> {
  const { dueSince, ownerId, ofLimit, limitMinutes } = await readBacklog(ctx);
  // Between half the limit and the limit nothing changes, so a backlog that hovers does not flap.
  if (!dueSince || ofLimit < 0.5) {
    await transaction(ctx, (tx) => healExceptions(tx, [{ key: KEY, because: "The inbox has caught up." }]));
  } else if (ofLimit >= 1 && confirmSilence(ctx, KEY, dueSince)) {
    const cause = `Notifications are waiting more than ${limitMinutes} min to be processed. Check the workers, or add one.`;
    const fault = "Notifications are waiting too long.";
    await transaction(ctx, (tx) =>
      raiseExceptions(tx, [{ key: KEY, kind: "backlog_growing", fault, cause, ownerId, link: "/inbox?state=queued" }]),
    );
  }
}
