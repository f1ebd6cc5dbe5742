import { z } from "zod";
import { decideLine, seenState } from "@/lib/finance/bank-matching/decide";
import { lineDetail, lineQuery, lineView, listLines, readLine } from "@/lib/finance/bank-matching/lines";
import { outcomeView } from "@/lib/finance/bank-matching/outcome";
import { addRule, listRules, removeRule, ruleInput, ruleView } from "@/lib/finance/bank-matching/rules";
import { candidateView, searchTargets } from "@/lib/finance/bank-matching/search";
import { sharesInput } from "@/lib/finance/bank-matching/targets";
import { byId } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { searchText } from "@/lib/kernel/api/searching";
import { found } from "@/lib/kernel/refusal";
import { proposalFields } from "@/lib/registers/proposals/propose";
import { action, operation } from "./operation";

const tags = ["Bank"];

const list = operation("read", {
  method: "GET",
  path: "/bank-lines",
  summary: "List bank lines, latest day first",
  tags,
})
  .input(lineQuery)
  .output(pageOf(lineView))
  .handler(({ context: { ctx, actor }, input }) => listLines(ctx, actor, input));

const get = operation("read", {
  method: "GET",
  path: "/bank-lines/{id}",
  summary: "Read a bank line, with suggestions of what it may be for",
  tags,
})
  .input(byId)
  .output(lineDetail)
  .handler(({ context: { ctx, actor }, input }) => readLine(ctx, actor, input.id));

const targets = operation("read_finance", {
  method: "GET",
  path: "/bank-lines/{id}/targets",
  summary: "Find the invoices, wallets, payouts and transfers that a line could be matched to",
  tags,
})
  .input(byId.extend({ q: searchText.describe("A part of a reference or of a name.") }))
  .output(z.object({ targets: z.array(candidateView) }))
  .handler(async ({ context, input }) => ({ targets: await searchTargets(context.ctx, input.id, input.q) }));

const match = action("finance", {
  method: "POST",
  path: "/bank-lines/{id}/match",
  summary: "Say what a bank line is for",
  description:
    "Several shares split it. It replaces what the line was matched to. It is a proposal if it changes the ledger, which a match to a payout does not.",
  tags,
  audited: ["shares"],
})
  .input(byId.extend({ shares: sharesInput, seen: seenState, ...proposalFields }))
  .output(outcomeView)
  .handler(({ context: { ctx, actor }, input: { id, shares, ...grounds } }) =>
    decideLine(ctx, actor, { id, shares }, grounds),
  );

const setAside = action("finance", {
  method: "POST",
  path: "/bank-lines/{id}/set-aside",
  summary: "Set aside a bank line that is none of these books' business",
  description: "It is a proposal only if the line is booked. `POST /decisions/{id}/reverse` undoes it.",
  tags,
})
  .input(byId.extend({ seen: seenState, ...proposalFields }))
  .output(outcomeView)
  .handler(({ context: { ctx, actor }, input: { id, ...grounds } }) => decideLine(ctx, actor, { id }, grounds));

const rules = operation("read", {
  method: "GET",
  path: "/bank-rules",
  summary: "List the rules that set lines aside",
  tags,
})
  .output(pageOf(ruleView))
  .handler(async ({ context: { ctx, actor } }) => onePage(await listRules(ctx, actor)));

const create = action("finance", {
  method: "POST",
  path: "/bank-rules",
  summary: "Add a rule that sets lines aside",
  description:
    "A line must meet all its conditions. It applies to the lines that are unmatched now, and to later ones.",
  tags,
  audited: ["direction"],
})
  .input(ruleInput)
  .output(ruleView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const { id } = await addRule(ctx, actor, input);
    return found(
      (await listRules(ctx, actor)).find((rule) => rule.id === id),
      "rule",
    );
  });

const remove = action("finance", {
  method: "DELETE",
  path: "/bank-rules/{id}",
  summary: "Remove a rule, so that the lines which it set aside are matched again",
  tags,
})
  .input(byId)
  .output(z.object({ id: z.string() }))
  .handler(async ({ context: { ctx }, input: { id } }) => {
    await removeRule(ctx, id);
    return { id };
  });

export const bankLineOperations = {
  bankLines: { list, get, targets, match, setAside },
  bankRules: { list: rules, create, remove },
};
