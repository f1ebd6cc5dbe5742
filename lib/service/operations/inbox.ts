import { z } from "zod";
import { ATTEMPT_OUTCOMES } from "@/db/schema/inbox";
import { notificationDetail, readNotification } from "@/lib/intake/inbox/detail";
import { byReceipt, contentView, readBody, readContent } from "@/lib/intake/inbox/detail-content";
import { histogramQuery, histogramView, readHistogram } from "@/lib/intake/inbox/histogram";
import { listNotifications, listNotificationTypes, notificationQuery, notificationView } from "@/lib/intake/inbox/list";
import { notificationFilter } from "@/lib/intake/inbox/list-filter";
import { previewReplay, queueReplays } from "@/lib/intake/inbox/replay";
import { byId, id, reason } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { found, Refusal } from "@/lib/kernel/refusal";
import { postingView, showPosting } from "@/lib/registers/ledger/view";
import { action, operation } from "./operation";

const tags = ["Inbox"];
const reading = (path: `/${string}`, summary: string) => ({ method: "GET", path, summary, tags }) as const;

const list = operation("read", reading("/notifications", "List notifications, newest first"))
  .input(notificationQuery)
  .output(pageOf(notificationView))
  .handler(({ context, input }) => listNotifications(context.ctx, context.actor, input));

const get = operation("read", reading("/notifications/{id}", "Read a notification with its timeline and transfers"))
  .input(byId)
  .output(notificationDetail)
  .handler(({ context, input }) => readNotification(context.ctx, input.id));

const body = operation("read_bodies", reading("/notifications/{id}/body", "Download the bytes as they were received"))
  .input(byReceipt)
  .output(z.file())
  .handler(({ context, input }) => readBody(context.ctx, input));

const content = operation(
  "read_bodies",
  reading("/notifications/{id}/content", "Read the headers and body, secrets masked"),
)
  .input(byReceipt)
  .output(contentView)
  .handler(({ context, input }) => readContent(context.ctx, input));

const histogram = operation("read", reading("/notification-counts", "Count notifications by arrival time and state"))
  .input(histogramQuery)
  .output(histogramView)
  .handler(({ context, input }) => readHistogram(context.ctx, input));

const types = operation("read", reading("/notification-types", "List the types of notification that have arrived"))
  .input(notificationFilter.pick({ source: true }))
  .output(pageOf(z.object({ type: z.string() })))
  .handler(async ({ context, input }) => onePage(await listNotificationTypes(context.ctx, input.source)));

const replayInput = byId.extend({
  reason: reason.optional().describe("Required, except for a preview."),
  ownerId: id.optional().describe("Whose the exception is if it fails. The caller's, if absent."),
  preview: z.boolean().optional().describe("Says what a replay would do now, and changes nothing."),
});

const replayView = z.object({
  id: z.string(),
  preview: z
    .object({ outcome: z.enum(ATTEMPT_OUTCOMES), note: z.string().nullable(), transfers: z.array(postingView) })
    .nullable()
    .describe("Null for a real replay, whose result is the next attempt in the timeline."),
});

const replay = action("triage", {
  method: "POST",
  path: "/notifications/{id}/replay",
  summary: "Process a notification again under its own identity, or preview that",
  tags,
  audited: ["ownerId"],
})
  .input(replayInput)
  .output(replayView)
  .handler(async ({ context: { ctx, actor }, input: { id, reason, ownerId, preview } }) => {
    if (preview) {
      const { outcomes, effects } = await previewReplay(ctx, [id]);
      const { outcome, note } = found(outcomes[0], "notification");
      return { id, preview: { outcome, note, transfers: effects.transfers.map(showPosting) } };
    }
    if (!reason) throw new Refusal(400, "reason: is required");
    const queued = await queueReplays(ctx, actor, [id], { reason, ownerId });
    if (queued === 0) throw new Refusal(404, "There is no such notification.");
    return { id, preview: null };
  });

export const inboxOperations = { notifications: { list, get, body, content, histogram, types, replay } };
