import { z } from "zod";
import { replayChoice } from "@/lib/intake/replays/choice";
import { bulkPreviewView, previewBulkReplay } from "@/lib/intake/replays/preview";
import {
  bulkReplayView,
  listBulkReplays,
  listResults,
  readBulkReplay,
  resultQuery,
  resultView,
} from "@/lib/intake/replays/read";
import { cancelBulkReplay, startBulkReplay } from "@/lib/intake/replays/run";
import { byId, id, reason } from "@/lib/kernel/api/fields";
import { pageOf, paging } from "@/lib/kernel/api/paging";
import { Refusal } from "@/lib/kernel/refusal";
import { action, operation } from "./operation";

const tags = ["Bulk replays"];

export const replayOperations = {
  replays: {
    list: operation("read", { method: "GET", path: "/replays", summary: "List bulk replays, newest first", tags })
      .input(z.object(paging))
      .output(pageOf(bulkReplayView))
      .handler(({ context, input }) => listBulkReplays(context.ctx, input)),

    get: operation("read", { method: "GET", path: "/replays/{id}", summary: "Read a bulk replay's progress", tags })
      .input(byId)
      .output(bulkReplayView)
      .handler(({ context, input }) => readBulkReplay(context.ctx, input.id)),

    results: operation("read", {
      method: "GET",
      path: "/replays/{id}/results",
      summary: "List what became of each notification",
      tags,
    })
      .input(resultQuery)
      .output(pageOf(resultView))
      .handler(({ context, input }) => listResults(context.ctx, input)),

    preview: operation("triage", {
      method: "POST",
      path: "/replays/preview",
      summary: "Say how many a bulk replay would take, and what money would move",
      tags,
    })
      .input(replayChoice)
      .output(bulkPreviewView)
      .handler(({ context: { ctx, actor }, input }) => previewBulkReplay(ctx, actor, input)),

    // Strict, so that a caller who sends `preview` here is refused, and not taken at their word.
    start: action("triage", {
      method: "POST",
      path: "/replays",
      summary: "Replay many notifications in the background",
      tags,
      audited: ["filter", "ownerId"],
    })
      .input(
        replayChoice
          .extend({
            reason,
            ownerId: id.optional().describe("Gets the exceptions of those that fail. The caller, if absent."),
          })
          .strict(),
      )
      .output(bulkReplayView)
      .handler(async ({ context: { ctx, actor }, input }) =>
        readBulkReplay(ctx, await startBulkReplay(ctx, actor, input)),
      ),

    cancel: action("triage", {
      method: "POST",
      path: "/replays/{id}/cancel",
      summary: "Stop a bulk replay; what is in the inbox's queue still finishes",
      tags,
    })
      .input(byId.extend({ reason: reason.optional() }))
      .output(bulkReplayView)
      .handler(async ({ context: { ctx }, input }) => {
        const canceled = await cancelBulkReplay(ctx, input.id);
        const replay = await readBulkReplay(ctx, input.id);
        if (!canceled) throw new Refusal(409, `This bulk replay is ${replay.status} already.`);
        return replay;
      }),
  },
};
