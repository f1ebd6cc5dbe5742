import { z } from "zod";
import { sourceSlug } from "@/lib/kernel/api/fields";
import { sendSamples } from "@/lib/oversight/samples/samples";
import { recordAudit } from "@/lib/registers/audit/record";
import { findSource } from "@/lib/registers/sources/find";
import { operation } from "./operation";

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
