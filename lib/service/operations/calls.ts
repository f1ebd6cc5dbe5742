import { z } from "zod";
import { hurryCalls, listWaitingCalls, waitingCallView } from "@/lib/intake/calls/waiting";
import { sourceSlug } from "@/lib/kernel/api/fields";
import { pageOf, paging } from "@/lib/kernel/api/paging";
import { recordAudit } from "@/lib/registers/audit/record";
import { findSource } from "@/lib/registers/sources/find";
import { credentialsTestView, testCredentials } from "@/lib/registers/sources/test-credentials";
import { action, operation } from "./operation";

const tags = ["Sources"];
const bySlug = z.object({ slug: sourceSlug });

export const callOperations = {
  calls: {
    list: operation("read", {
      method: "GET",
      path: "/sources/{slug}/calls",
      summary: "List the calls to the provider that requests and notifications wait for, newest first",
      tags,
    })
      .input(bySlug.extend(paging))
      .output(pageOf(waitingCallView))
      .handler(async ({ context: { ctx }, input }) => listWaitingCalls(ctx, await findSource(ctx, input.slug), input)),

    hurry: action("triage", {
      method: "POST",
      path: "/sources/{slug}/calls/retry",
      summary: "Make a source's waiting calls now",
      tags,
    })
      .input(bySlug)
      .output(z.object({ changed: z.int() }))
      .handler(async ({ context: { ctx }, input }) => ({
        changed: await hurryCalls(ctx, await findSource(ctx, input.slug)),
      })),

    testCredentials: operation("admin", {
      method: "POST",
      path: "/sources/{slug}/test-credentials",
      summary: "Try a source's API credentials at the provider",
      description: "It makes only calls that change nothing there.",
      tags,
    })
      .input(bySlug)
      .output(credentialsTestView)
      .handler(async ({ context: { ctx, actor }, input: { slug } }) => {
        const tested = await testCredentials(ctx, await findSource(ctx, slug));
        await recordAudit(ctx, actor, {
          action: "calls.testCredentials",
          subject: slug,
          details: { works: tested.works },
        });
        return tested;
      }),
  },
};
