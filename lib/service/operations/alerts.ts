import { z } from "zod";
import { MODES } from "@/db/columns";
import { sourceWatches, watch } from "@/db/schema/alerts";
import { asOpened, sourceSlug } from "@/lib/kernel/api/fields";
import { withReservedPool, type Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { readBacklog } from "@/lib/oversight/alerts/backlog-silence";
import { readWatch } from "@/lib/oversight/alerts/silence";
import { quietLimitHours, readWatchedSources } from "@/lib/oversight/alerts/source-silence";
import { workerState } from "@/lib/oversight/alerts/worker-silence";
import { readChannels } from "@/lib/registers/outbox/notices/channels";
import { findSource } from "@/lib/registers/sources/find";
import { findStalls } from "@/lib/service/monitoring/progress";
import { channelOperations } from "./alert-channels";
import { edit, operation, publicOperation } from "./operation";

const tags = ["Alerts"];
const minutes = z.int().min(1).max(1440);
const quietHours = z.int().min(0).max(2160).nullable().describe("Null goes by its own history; 0 means never.");

const monitor = publicOperation({
  method: "GET",
  path: "/monitor",
  summary: "For an outside monitor: 503 while no worker runs, the inbox is behind or due work stands still",
  tags,
})
  .output(z.object({ status: z.literal("ok") }))
  .handler(async ({ context }) => {
    const ctx = withReservedPool(context.ctx);
    const { seenAt, stoppedSince } = await workerState(ctx);
    if (!seenAt || stoppedSince) throw new Refusal(503, "No worker is running.");
    if ((await readBacklog(ctx)).ofLimit >= 1) throw new Refusal(503, "The inbox is behind.");
    const stalled = await findStalls(ctx);
    if (stalled.length > 0) throw new Refusal(503, `Due work is standing still: ${stalled.join(", ")}.`);
    return { status: "ok" as const };
  });

const status = operation("read", {
  method: "GET",
  path: "/alerts/status",
  summary: "Read whether a worker runs, and whether alerts can get out",
  tags,
})
  .output(
    z.object({
      worker: z.object({ seenAt: z.date().nullable(), stoppedSince: z.date().nullable() }),
      channels: z.array(z.object({ kind: z.string(), failingSince: z.date().nullable() })),
    }),
  )
  .handler(async ({ context: { ctx } }) => ({ worker: await workerState(ctx), channels: await readChannels(ctx) }));

const limitsView = z.object({
  workerMinutes: minutes.describe("How long no worker may run."),
  backlogMinutes: minutes.describe("How long a notification may wait to be processed."),
  sources: z.array(
    z.object({
      slug: z.string(),
      name: z.string(),
      mode: z.enum(MODES),
      heardAt: z.date().nullable(),
      quietHours,
      limitHours: z.int().nullable().describe("The limit in force. Null if there is none."),
    }),
  ),
});

async function viewLimits(ctx: Context): Promise<z.infer<typeof limitsView>> {
  const sources = [];
  for (const watched of await readWatchedSources(ctx))
    if (!watched.source.archivedAt)
      sources.push({ ...watched.source, ...watched, limitHours: await quietLimitHours(ctx, watched) });
  return { ...(await readWatch(ctx)), sources };
}

const limits = operation("read", {
  method: "GET",
  path: "/alerts/limits",
  summary: "Read how long each silence may last",
  tags,
})
  .output(limitsView)
  .handler(({ context }) => viewLimits(context.ctx));

const setLimits = edit("admin", {
  method: "PUT",
  path: "/alerts/limits",
  summary: "Set how long the worker may be silent, and the inbox behind",
  tags,
  audited: ["workerMinutes", "backlogMinutes"],
  current: readWatch,
})
  .input(limitsView.pick({ workerMinutes: true, backlogMinutes: true }).partial().extend(asOpened))
  .output(limitsView)
  .handler(async ({ context: { ctx }, input: { was, ...minutes } }) => {
    await ctx.db.update(watch).set({ id: true, ...minutes });
    return viewLimits(ctx);
  });

const setQuietLimit = edit("admin", {
  method: "PUT",
  path: "/alerts/limits/{slug}",
  summary: "Set how long a source may be quiet",
  tags,
  audited: ["quietHours"],
  current: async (tx, { slug }) => (await readWatchedSources(tx)).find(({ source }) => source.slug === slug),
})
  .input(z.object({ slug: sourceSlug, quietHours, ...asOpened }))
  .output(limitsView)
  .handler(async ({ context: { ctx }, input: { slug, quietHours } }) => {
    await ctx.db
      .insert(sourceWatches)
      .values({ sourceId: (await findSource(ctx, slug)).id, quietHours })
      .onConflictDoUpdate({ target: sourceWatches.sourceId, set: { quietHours } });
    return viewLimits(ctx);
  });

export const alertOperations = {
  alerts: { monitor, status, limits, setLimits, setQuietLimit },
  channels: channelOperations,
};
