import { z } from "zod";
import {
  backfillPreview,
  backfillView,
  listBackfills,
  previewBackfill,
  startBackfill,
} from "@/lib/intake/catch-up/backfill";
import { listMissed, missedFilter, missedView } from "@/lib/intake/catch-up/list-missed";
import { byId, instant, reason } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { lockEndpoint, stopBackfills } from "@/lib/registers/outbox/endpoints/change";
import { readEndpoint } from "@/lib/registers/outbox/endpoints/list";
import { action, operation } from "./operation";

const tags = ["Endpoints"];

export const catchUpOperations = {
  // It can make an app ship a year's orders again, so it is an admin's.
  backfill: action("admin", {
    method: "POST",
    path: "/endpoints/{id}/backfill",
    summary: "Send an endpoint what happened since a time, behind live traffic",
    tags,
    audited: ["from"],
  })
    .input(byId.extend({ from: instant, reason, preview: z.boolean().optional().describe("Only count it.") }))
    .output(z.object({ backfill: backfillView.nullable(), preview: backfillPreview.nullable() }))
    .handler(async ({ context: { ctx, actor }, input: { id, from, reason: why, preview } }) => ({
      backfill: preview ? null : await startBackfill(ctx, actor, id, from, why),
      preview: preview ? await previewBackfill(ctx, id, from) : null,
    })),

  backfills: operation("read", {
    method: "GET",
    path: "/endpoints/{id}/backfills",
    summary: "List an endpoint's last twenty backfills",
    tags,
  })
    .input(byId)
    .output(pageOf(backfillView))
    .handler(async ({ context: { ctx }, input }) =>
      onePage(await listBackfills(ctx, (await readEndpoint(ctx, input.id)).id)),
    ),

  stopBackfills: action("triage", {
    method: "POST",
    path: "/endpoints/{id}/stop-backfills",
    summary: "Stop an endpoint's backfills. Messages that are already written still leave",
    tags,
  })
    .input(byId)
    .output(byId)
    .handler(async ({ context: { ctx }, input }) => {
      await stopBackfills(ctx, (await lockEndpoint(ctx, input.id)).id);
      return input;
    }),

  missed: operation("read", {
    method: "GET",
    path: "/missed-notifications",
    summary: "List payments whose notification was lost, and of which a handler has not been told",
    tags,
  })
    .input(missedFilter)
    .output(pageOf(missedView))
    .handler(({ context, input }) => listMissed(context.ctx, input)),
};
