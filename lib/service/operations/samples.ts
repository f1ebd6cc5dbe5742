import { z } from "zod";
import { oneLine, sourceSlug } from "@/lib/kernel/api/fields";
import { sendSamples } from "@/lib/oversight/samples/samples";
import { SCENARIOS } from "@/lib/oversight/samples/scenario-names";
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
      .input(
        z.object({
          slug: sourceSlug,
          scenario: z
            .enum(SCENARIOS)
            .optional()
            .describe("What happens to one payment. Without it, a mixture is sent."),
          reference: oneLine.optional().describe("That payment's reference."),
        }),
      )
      .output(z.object({ sent: z.int().describe("Requests, repeats included."), payments: z.int() }))
      .handler(async ({ context: { ctx, actor }, input: { slug, ...story } }) => {
        const result = await sendSamples(ctx, await findSource(ctx, slug), story);
        await recordAudit(ctx, actor, { action: "simulator.sendSamples", subject: slug, details: result });
        return result;
      }),
  },
};
