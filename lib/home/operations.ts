import { sql } from "drizzle-orm";
import { z } from "zod";
import { users } from "@/db/schema/people";
import { operation } from "@/lib/api/operation";
import type { Context } from "@/lib/context";
import { openWork } from "@/lib/exceptions/open-work";
import { outboxHealth, outboxHealthView } from "@/lib/outbox/health";
import { found } from "@/lib/refusal";
import { readCountedTwice } from "./counted-twice";
import { countPendingApprovals, countTroubledWallets, inboxView, readInbox, readVolume, volumeView } from "./flow";
import { describeStuck, stuckView } from "./stuck";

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
      volume: volumeView,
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
      readVolume(ctx),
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

export const homeOperations = { home: { get } };
