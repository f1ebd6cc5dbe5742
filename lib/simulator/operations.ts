import { z } from "zod";
import { sourceSlug } from "@/lib/api/fields";
import { operation } from "@/lib/api/operation";
import { recordAudit } from "@/lib/audit/record";
import { findSource } from "@/lib/sources/find";
import { sendSamples } from "./samples";

export const simulatorOperations = {
  simulator: {
    sendSamples: operation("triage", {
      method: "POST",
      path: "/sources/{slug}/samples",
      summary: "Send signed sample traffic to a test source",
      tags: ["Sources"],
    })
      .input(z.object({ slug: sourceSlug }))
      .output(z.object({ sent: z.int().describe("Requests, with one repeat among them."), payments: z.int() }))
      .handler(async ({ context: { ctx, actor }, input: { slug } }) => {
        const result = await sendSamples(ctx, await findSource(ctx, slug));
        await recordAudit(ctx, actor, { action: "simulator.sendSamples", subject: slug, details: result });
        return result;
      }),
  },
};
