import { z } from "zod";
import { byId, reason } from "@/lib/api/fields";
import { action, operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/api/paging";
import { ledgerEffectView } from "@/lib/ledger/view";
import { approve, decline, previewApproval } from "./decide";
import { listProposals, proposalQuery, proposalView, readProposal } from "./read";

const tags = ["Approvals"];

export const approvalOperations = {
  approvals: {
    list: operation("read", { method: "GET", path: "/approvals", summary: "List proposals, newest first", tags })
      .input(proposalQuery)
      .output(pageOf(proposalView))
      .handler(({ context: { ctx, actor }, input }) => listProposals(ctx, actor, input)),

    get: operation("read", { method: "GET", path: "/approvals/{id}", summary: "Read a proposal", tags })
      .input(byId)
      .output(proposalView)
      .handler(({ context: { ctx, actor }, input }) => readProposal(ctx, actor, input.id)),

    preview: operation("finance", {
      method: "GET",
      path: "/approvals/{id}/preview",
      summary: "Say what approving a proposal would do now",
      tags,
    })
      .input(byId)
      .output(
        z.object({
          effect: z.array(ledgerEffectView),
          digest: z.string(),
          changed: z.boolean().describe("Since it was proposed."),
        }),
      )
      .handler(({ context, input }) => previewApproval(context.ctx, input.id)),

    approve: action("finance", {
      method: "POST",
      path: "/approvals/{id}/approve",
      summary: "Approve another person's proposal, which carries it out",
      tags,
    })
      .input(
        byId.extend({
          reason: reason.optional(),
          digest: z.string().max(100).optional().describe("From the preview. Needed if the effect has changed."),
        }),
      )
      .output(proposalView)
      .handler(async ({ context: { ctx, actor }, input }) => {
        await approve(ctx, actor, input.id, input);
        return readProposal(ctx, actor, input.id);
      }),

    decline: action("finance", {
      method: "POST",
      path: "/approvals/{id}/decline",
      summary: "Decline a proposal, or withdraw your own",
      tags,
    })
      .input(byId.extend({ reason }))
      .output(proposalView)
      .handler(async ({ context: { ctx, actor }, input }) => {
        await decline(ctx, actor, input.id, input.reason);
        return readProposal(ctx, actor, input.id);
      }),
  },
};
