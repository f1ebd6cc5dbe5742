import { reversalProposal } from "@/lib/finance/mending/reverse";
import { byId } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { decisionQuery, decisionView, listDecisions, readDecision } from "@/lib/registers/decisions/read";
import { proposalFields, proposalOutcome, propose } from "@/lib/registers/proposals/propose";
import { action, operation } from "./operation";

const tags = ["Decisions"];

const list = operation("read", {
  method: "GET",
  path: "/decisions",
  summary: "List what people decided about money, newest first",
  tags,
})
  .input(decisionQuery)
  .output(pageOf(decisionView))
  .handler(({ context, input }) => listDecisions(context.ctx, input));

const get = operation("read", { method: "GET", path: "/decisions/{id}", summary: "Read a decision", tags })
  .input(byId)
  .output(decisionView)
  .handler(({ context, input }) => readDecision(context.ctx, input.id));

const reverse = action("finance", {
  method: "POST",
  path: "/decisions/{id}/reverse",
  summary: "Propose to undo a decision",
  description: "The money goes where the evidence and the other decisions put it, and what is unexplained reopens.",
  tags,
  audited: ["fileId"],
})
  .input(byId.extend(proposalFields))
  .output(proposalOutcome)
  .handler(({ context: { ctx, actor }, input: { id, ...grounds } }) =>
    propose(ctx, actor, reversalProposal, { id }, grounds),
  );

export const decisionOperations = { decisions: { list, get, reverse } };
