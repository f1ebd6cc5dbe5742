import { z } from "zod";
import { addComparison, comparisonInput, discardComparison } from "@/lib/finance/shadow/change";
import {
  comparisonView,
  gapQuery,
  listComparisons,
  listGaps,
  readComparison,
  shadowGapView,
} from "@/lib/finance/shadow/view";
import { byId, reason } from "@/lib/kernel/api/fields";
import { pageOf, paging } from "@/lib/kernel/api/paging";
import { action, operation } from "./operation";

const tags = ["Shadow comparisons"];
const path = "/shadow-comparisons";

const create = operation("app_write", {
  method: "POST",
  path,
  summary: "Compare the orders that your app fulfilled with the payments",
  description: "Each difference is a gap with an owner. A later list whose range takes in this one's replaces it.",
  tags,
})
  .input(comparisonInput)
  .output(comparisonView)
  .handler(async ({ context: { ctx, actor }, input }) => readComparison(ctx, await addComparison(ctx, actor, input)));

const list = operation("app_read", { method: "GET", path, summary: "List shadow comparisons, newest first", tags })
  .input(z.object(paging))
  .output(pageOf(comparisonView))
  .handler(({ context, input }) => listComparisons(context.ctx, input));

const get = operation("app_read", { method: "GET", path: `${path}/{id}`, summary: "Read a shadow comparison", tags })
  .input(byId)
  .output(comparisonView)
  .handler(({ context, input }) => readComparison(context.ctx, input.id));

const gaps = operation("app_read", {
  method: "GET",
  path: `${path}/{id}/gaps`,
  summary: "List a shadow comparison's gaps",
  tags,
})
  .input(gapQuery)
  .output(pageOf(shadowGapView))
  .handler(({ context, input }) => listGaps(context.ctx, input));

const discard = action("app_write", {
  method: "POST",
  path: `${path}/{id}/discard`,
  summary: "Discard a list, and end the gaps that only it showed",
  tags,
})
  .input(byId.extend({ reason }))
  .output(comparisonView)
  .handler(async ({ context: { ctx }, input }) => {
    await discardComparison(ctx, input.id);
    return readComparison(ctx, input.id);
  });

export const shadowOperations = { shadowComparisons: { create, list, get, gaps, discard } };
