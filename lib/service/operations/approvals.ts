import { z } from "zod";
import { withChanges } from "@/lib/finance/mending/corrected";
import { byId, reason } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { postingView } from "@/lib/registers/ledger/view";
import { listProposals, proposalQuery, proposalView, readProposal } from "@/lib/registers/proposals/read";
import { approve, decline, previewApproval } from "@/lib/registers/proposals/review";
import { action, operation } from "./operation";
import { PROPOSAL_KINDS } from "./proposal-kinds";

const tags = ["Approvals"];

export const approvalOperations = {
  approvals: {
    list: operation("read", { method: "GET", path: "/approvals", summary: "List proposals, newest first", tags })
      .input(proposalQuery)
      .output(pageOf(proposalView))
      .handler(async ({ context: { ctx, actor }, input }) => {
        const { data, nextCursor } = await listProposals(ctx, actor, input);
        return { data: await Promise.all(data.map((proposal) => withChanges(ctx, actor, proposal))), nextCursor };
      }),

    get: operation("read", { method: "GET", path: "/approvals/{id}", summary: "Read a proposal", tags })
      .input(byId)
      .output(proposalView)
      .handler(async ({ context: { ctx, actor }, input }) =>
        withChanges(ctx, actor, await readProposal(ctx, actor, input.id)),
      ),

    preview: operation("finance", {
      method: "GET",
      path: "/approvals/{id}/preview",
      summary: "Say what approving a proposal would do now",
      tags,
    })
      .input(byId)
      .output(
        z.object({
          effect: z.array(postingView),
          digest: z.string(),
          changed: z.boolean().describe("Since it was proposed."),
        }),
      )
      .handler(({ context, input }) => previewApproval(context.ctx, PROPOSAL_KINDS, input.id)),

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
        await approve(ctx, PROPOSAL_KINDS, actor, input.id, input);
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
        await decline(ctx, PROPOSAL_KINDS, actor, input.id, input.reason);
        return readProposal(ctx, actor, input.id);
      }),
  },
};
