import { z } from "zod";
import { dismissRejections } from "@/lib/intake/rejections/dismiss";
import { intakeHealthView, readIntakeHealth } from "@/lib/intake/rejections/health";
import {
  listRejections,
  readRejectionContent,
  rejectionContent,
  rejectionQuery,
  rejectionView,
} from "@/lib/intake/rejections/read";
import { readmit } from "@/lib/intake/rejections/readmit";
import { byId, reason, sourceSlug } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { Refusal } from "@/lib/kernel/refusal";
import { findSource } from "@/lib/registers/sources/find";
import { action, operation } from "./operation";

const tags = ["Rejections"];

export const rejectionOperations = {
  rejections: {
    list: operation("read", {
      method: "GET",
      path: "/rejections",
      summary: "List requests that failed verification, newest first",
      tags,
    })
      .input(rejectionQuery)
      .output(pageOf(rejectionView))
      .handler(({ context, input }) => listRejections(context.ctx, input)),

    content: operation("read_bodies", {
      method: "GET",
      path: "/rejections/{id}/content",
      summary: "Read a rejected request, secrets masked",
      tags,
    })
      .input(byId)
      .output(rejectionContent)
      .handler(({ context, input }) => readRejectionContent(context.ctx, input.id)),

    health: operation("read", {
      method: "GET",
      path: "/sources/{slug}/intake",
      summary: "Read a source's rejections, repeats and delay",
      tags,
    })
      .input(z.object({ slug: sourceSlug }))
      .output(intakeHealthView)
      .handler(async ({ context: { ctx }, input }) => readIntakeHealth(ctx, await findSource(ctx, input.slug))),

    dismiss: action("triage", {
      method: "POST",
      path: "/sources/{slug}/dismiss-rejections",
      summary: "Stop warning about a source's rejections so far",
      description: "They stay stored. A new or repeated one counts again.",
      tags,
    })
      .input(z.object({ slug: sourceSlug, reason }))
      .output(z.object({ changed: z.int() }))
      .handler(async ({ context: { ctx }, input }) => ({
        changed: await dismissRejections(ctx, await findSource(ctx, input.slug)),
      })),

    readmit: action("triage", {
      method: "POST",
      path: "/sources/{slug}/readmit",
      summary: "Verify a source's rejections again, and admit those that pass",
      tags,
    })
      .input(
        z.object({
          slug: sourceSlug,
          reason: reason.optional().describe("Required, except for a preview."),
          preview: z.boolean().optional(),
        }),
      )
      .output(
        z.object({
          admitted: z.int(),
          held: z.int().describe("Held again, until a call to the provider has judged them."),
          stillRejected: z.int(),
        }),
      )
      .handler(async ({ context: { ctx }, input: { slug, reason, preview } }) => {
        if (!reason && !preview) throw new Refusal(400, "reason: is required");
        return readmit(ctx, await findSource(ctx, slug), { preview });
      }),
  },
};
