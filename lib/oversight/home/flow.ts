import { eq, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { proposals } from "@/db/schema/approvals";
import type { NotificationState } from "@/db/schema/inbox";
import { WALLET_STATES, wallets } from "@/db/schema/wallets";
import { addDays, dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { readBacklog } from "@/lib/oversight/alerts/backlog-silence";
import { readVolume, volumeView } from "@/lib/oversight/trends/volume";

/** Counts stop here, so that the page costs the same beside any backlog. */
const COUNT_LIMIT = 1000;
const VOLUME_DAYS = 7;

const count = z.int().describe("Counted up to `countLimit`.");

export const inboxView = z.object({
  queued: count,
  retrying: count,
  waiting: count,
  countLimit: z.int(),
  dueSince: z.date().nullable().describe("Since when the head of the queue has waited."),
  behind: z.boolean(),
});

// The state is a range and is sorted by, which leaves the planner only the index on it.
const countInState = (state: NotificationState) => sql`(
  select count(*)::int from (
    select from sources, lateral (
      select from notifications where source_id = sources.id and state between ${state} and ${state}
      order by state, id limit ${COUNT_LIMIT}
    ) few limit ${COUNT_LIMIT}
  ) counted)`;

export async function readInbox(ctx: Context): Promise<z.infer<typeof inboxView>> {
  const [counts] = await ctx.db.execute<Record<"queued" | "retrying" | "waiting", number>>(
    sql`select ${countInState("queued")} as queued, ${countInState("retrying")} as retrying, ${countInState("waiting")} as waiting`,
  );
  const { dueSince, ofLimit } = await readBacklog(ctx);
  return { ...found(counts, "count"), countLimit: COUNT_LIMIT, dueSince, behind: ofLimit >= 1 };
}

export const countPendingApprovals = (ctx: Context): Promise<number> =>
  ctx.db.$count(proposals, eq(proposals.status, "pending"));

/** Suspended, in grace, overdrawn or with paused top-ups: the states before `topping_up`. */
export async function countTroubledWallets(ctx: Context): Promise<number> {
  const troubled = ctx.db
    .select({ id: wallets.id })
    .from(wallets)
    .where(lt(wallets.attention, WALLET_STATES.indexOf("topping_up")))
    .orderBy(wallets.attention)
    .limit(COUNT_LIMIT);
  return ctx.db.$count(troubled.as("troubled"));
}

export const recentVolumeView = volumeView.describe(
  `Live money of the last ${VOLUME_DAYS} days, today included, in the company's time zone.`,
);

export async function readRecentVolume(ctx: Context): Promise<z.infer<typeof volumeView>> {
  const lastDay = dayOf(ctx.now(), (await readCompany(ctx)).timeZone);
  return readVolume(ctx, { firstDay: addDays(lastDay, 1 - VOLUME_DAYS), lastDay });
}
