import { sql } from "drizzle-orm";
import { z } from "zod";
import { users } from "@/db/schema/people";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { readCountedTwice } from "@/lib/oversight/home/counted-twice";
import {
  countPendingApprovals,
  countTroubledWallets,
  inboxView,
  readInbox,
  readRecentVolume,
  recentVolumeView,
} from "@/lib/oversight/home/flow";
import { describeStuck, stuckView } from "@/lib/oversight/home/stuck";
import { readTrends, trendsQuery, trendsView } from "@/lib/oversight/trends/read";
import { openWork } from "@/lib/registers/exceptions/open-work";
import { outboxHealth, outboxHealthView } from "@/lib/registers/outbox/endpoints/health";
import { operation } from "./operation";

const startedView = z.object({ source: z.boolean(), notification: z.boolean() });

async function readStarted(ctx: Context): Promise<z.infer<typeof startedView>> {
  const [row] = await ctx.db.execute<z.infer<typeof startedView>>(
    sql`select exists (select from sources) as source, exists (select from notifications) as notification`,
  );
  return found(row, "row");
}

const get = operation("read", {
  method: "GET",
  path: "/overview",
  summary: "Read whether any money is stuck, and whose job it is",
  tags: ["Overview"],
})
  .output(
    z.object({
      exceptions: stuckView,
      inbox: inboxView,
      outbox: outboxHealthView,
      pendingApprovals: z.int(),
      troubledWallets: z
        .int()
        .describe("Suspended, in grace, overdrawn or with paused top-ups. Counted as the inbox is."),
      volume: recentVolumeView,
      started: startedView.describe("Whether there has ever been one."),
    }),
  )
  .handler(async ({ context: { ctx, actor } }) => {
    const [work, twice, people, inbox, outbox, pendingApprovals, troubledWallets, volume, started] = await Promise.all([
      openWork(ctx),
      readCountedTwice(ctx),
      ctx.db.select().from(users),
      readInbox(ctx),
      outboxHealth(ctx),
      countPendingApprovals(ctx),
      countTroubledWallets(ctx),
      readRecentVolume(ctx),
      readStarted(ctx),
    ]);
    return {
      exceptions: describeStuck(work, twice, people, actor.userId),
      inbox,
      outbox,
      pendingApprovals,
      troubledWallets,
      volume,
      started,
    };
  });

const trends = operation("read", {
  method: "GET",
  path: "/trends",
  summary: "Read payments, refunds, disputes and delays by day",
  tags: ["Overview"],
})
  .input(trendsQuery)
  .output(trendsView)
  .handler(({ context, input }) => readTrends(context.ctx, input));

export const homeOperations = { home: { get, trends } };
