import { acceptGaps, acceptOutcome } from "@/lib/finance/reconciliation/gaps/accept";
import { applyGaps, applyOutcome } from "@/lib/finance/reconciliation/gaps/apply";
import { LIST_COLUMNS } from "@/lib/finance/reconciliation/gaps/export";
import { gapFilter, gapSelection, matchingGaps, type GapSelection } from "@/lib/finance/reconciliation/gaps/filter";
import { listMatchingGaps } from "@/lib/finance/reconciliation/gaps/list";
import { gapOrderView, readGapOrder } from "@/lib/finance/reconciliation/gap-order";
import { gapView, readGap } from "@/lib/finance/reconciliation/gaps/view";
import { byId } from "@/lib/kernel/api/fields";
import { pageOf, paging } from "@/lib/kernel/api/paging";
import { CSV_PAGE_ROWS, csvOutput, csvReply, csvRoute } from "@/lib/kernel/exports/csv";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { proposalFields } from "@/lib/registers/proposals/propose";
import { action, operation } from "./operation";

const SELECTORS = ["ids", "except", "reconciliationId", "source", "kind", "day", "q"];

/** An empty request must not mean everything by accident. */
function deliberate(selection: GapSelection): GapSelection {
  if (selection.ids ?? selection.reconciliationId ?? selection.source ?? selection.status) return selection;
  throw new Refusal(400, "Name the gaps by ids, reconciliationId or source, or give status=open for all of them.");
}

const list = operation("read", { method: "GET", path: "/gaps", summary: "List gaps, newest first" })
  .input(gapFilter.extend(paging))
  .output(pageOf(gapView))
  .handler(({ context: { ctx }, input }) => listMatchingGaps(ctx, input));

const exportList = operation("read", { ...csvRoute, path: "/gaps/export", summary: "Export gaps as CSV" })
  .input(gapFilter)
  .output(csvOutput)
  .handler(async ({ context: { ctx, actor }, input }) => {
    // An unknown source is refused before the download begins.
    await matchingGaps(ctx, input);
    await recordAudit(ctx, actor, { action: "exports.download", subject: "gaps", details: input });
    return csvReply("gaps", {
      columns: LIST_COLUMNS,
      readPage: (cursor) => listMatchingGaps(ctx, { ...input, cursor, limit: CSV_PAGE_ROWS }),
    });
  });

const get = operation("read", { method: "GET", path: "/gaps/{id}", summary: "Show a gap with both its sides" })
  .input(byId)
  .output(gapView.extend(gapOrderView.shape))
  .handler(async ({ context: { ctx, actor }, input: { id } }) => ({
    ...(await readGap(ctx, id)),
    ...(await readGapOrder(ctx, id, actor.role)),
  }));

const apply = action("triage", {
  method: "POST",
  path: "/gaps/{id}/apply",
  summary: "Put a gap's official record through the inbox",
  description: "A row of a file needs the finance role, and a second person's approval where there is one.",
})
  .input(byId.extend(proposalFields))
  .output(applyOutcome)
  .handler(async ({ context: { ctx, actor }, input: { id, ...grounds } }) => {
    const { exception } = await readGap(ctx, id);
    return applyGaps(ctx, actor, { ids: [id] }, { ...grounds, exceptionId: exception.id });
  });

const applyMany = action("triage", {
  method: "POST",
  path: "/gaps/apply",
  summary: "Apply the official records of the selected gaps",
  description: "Gaps that their record cannot fix are left open. A large selection is worked off in the background.",
  audited: SELECTORS,
})
  .input(gapSelection.extend(proposalFields))
  .output(applyOutcome)
  .handler(({ context: { ctx, actor }, input }) => applyGaps(ctx, actor, deliberate(gapSelection.parse(input)), input));

const accept = action("finance", {
  method: "POST",
  path: "/gaps/accept",
  summary: "Accept the selected gaps, with evidence",
  description: "Closes their exceptions and books nothing. A gap opens again only if the difference changes.",
  audited: SELECTORS,
})
  .input(gapSelection.extend(proposalFields))
  .output(acceptOutcome)
  .handler(({ context: { ctx, actor }, input }) => acceptGaps(ctx, actor, deliberate(input), input));

export const gapOperations = { list, export: exportList, get, apply, applyMany, accept };
