import { and, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { exceptions, PLAIN_RESOLUTIONS } from "@/db/schema/exceptions";
import { adjustmentTerms } from "@/lib/finance/mending/adjust";
import { groupAdjustmentProposal } from "@/lib/finance/mending/adjust-many";
import { editFields, groupCorrectionProposal } from "@/lib/finance/mending/correct-many";
import { chooseMended, MAX_MENDED } from "@/lib/finance/mending/mend-many";
import { amount, byId, id, instant, reason } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { exceptionSelection, groupFilter, selected } from "@/lib/registers/exceptions/filter";
import {
  countViews,
  groupDetail,
  groupQuery,
  groupView,
  listGroups,
  readGroup,
  viewCounts,
} from "@/lib/registers/exceptions/groups";
import { assignExceptions, snoozeExceptions } from "@/lib/registers/exceptions/triage";
import { closeInstead } from "@/lib/registers/proposals/close-instead";
import { evidenceFields, proposalFields, proposalOutcome, propose } from "@/lib/registers/proposals/propose";
import { action, operation } from "./operation";

export const tags = ["Exceptions"];

export const assignment = { ownerId: id, reason: reason.optional() };
export const snoozing = { until: instant.nullable().describe("Null ends the snooze."), reason: reason.optional() };
export const closure = {
  resolution: z.enum(PLAIN_RESOLUTIONS),
  reason,
  ...evidenceFields,
  amount: amount.optional().describe("The amount at risk that you saw. The call is refused if it is another now."),
};

/** Bounds one transaction. */
const MAX_CHANGED = 50_000;
const changedView = z.object({
  changed: z.int(),
  more: z.boolean().describe(`One call changes at most ${MAX_CHANGED}. If this is true, make the same call again.`),
});
const tell = (changed: number) => ({ changed, more: changed === MAX_CHANGED });

const onMany = (path: `/${string}`, summary: string, ...audited: string[]) =>
  action("triage", { method: "POST", path, summary, tags, audited: ["groups", "view", "asOf", ...audited] });

const list = operation("read", {
  method: "GET",
  path: "/exception-groups",
  summary: "List open exceptions by cause, most pressing first",
  tags,
})
  .input(groupQuery)
  .output(pageOf(groupView))
  .handler(({ context: { ctx, actor }, input }) => listGroups(ctx, actor, input));

const get = operation("read", { method: "GET", path: "/exception-groups/{id}", summary: "Read a group's totals", tags })
  .input(groupFilter.pick({ view: true, owner: true }).extend(byId.shape))
  .output(groupDetail)
  .handler(({ context: { ctx, actor }, input: { id, ...filter } }) => readGroup(ctx, actor, id, filter));

const counts = operation("read", {
  method: "GET",
  path: "/exception-counts",
  summary: "Count the open exceptions in each view",
  tags,
})
  .input(groupFilter.omit({ view: true }))
  .output(viewCounts)
  .handler(({ context: { ctx, actor }, input }) => countViews(ctx, actor, input));

const assign = onMany("/exceptions/assign", "Give groups or a selection of exceptions to someone", "ownerId")
  .input(exceptionSelection.extend(assignment))
  .output(changedView)
  .handler(async ({ context: { ctx, actor }, input }) =>
    tell(await assignExceptions(ctx, actor, selected(ctx, actor, input), input, MAX_CHANGED)),
  );

const snooze = onMany("/exceptions/snooze", "Snooze groups or a selection of exceptions", "until")
  .input(exceptionSelection.extend(snoozing))
  .output(changedView)
  .handler(async ({ context: { ctx, actor }, input }) =>
    tell(await snoozeExceptions(ctx, actor, selected(ctx, actor, input), input, MAX_CHANGED)),
  );

const close = onMany(
  "/exceptions/close",
  "Close groups or a selection of exceptions",
  "resolution",
  "evidence",
  "fileId",
)
  .input(exceptionSelection.extend(closure))
  .output(changedView)
  .handler(async ({ context: { ctx, actor }, input }) =>
    tell(await closeInstead(ctx, actor, selected(ctx, actor, input), input, MAX_CHANGED)),
  );

const mendMany = (path: `/${string}`, summary: string, ...audited: string[]) =>
  action("finance", {
    method: "POST",
    path,
    summary,
    description: `One proposal takes the first ${MAX_MENDED} to fall due.`,
    tags,
    audited: ["groups", "view", "asOf", "fileId", ...audited],
  });

const correct = mendMany(
  "/exceptions/correct",
  "Propose the same edits to the bodies of many invalid notifications",
  "edits",
)
  .input(exceptionSelection.extend({ ...editFields, ...proposalFields }))
  .output(proposalOutcome)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const invalid = and(selected(ctx, actor, input), eq(exceptions.kind, "invalid_data"));
    const ids = await chooseMended(ctx, invalid, "None of these is an open exception about invalid data.");
    return propose(ctx, actor, groupCorrectionProposal, { ids, edits: input.edits }, input);
  });

const adjust = mendMany(
  "/exceptions/adjust",
  "Propose to adjust or write off the differences of many exceptions",
  "kind",
  "account",
  "side",
)
  .input(exceptionSelection.extend({ ...adjustmentTerms.shape, ...proposalFields }))
  .output(proposalOutcome)
  .handler(async ({ context: { ctx, actor }, input: { kind, ...input } }) => {
    const priced = and(selected(ctx, actor, input), gt(exceptions.amount, 0n));
    const ids = await chooseMended(ctx, priced, "None of these is an open exception with an amount at risk.");
    return propose(ctx, actor, groupAdjustmentProposal, { ...adjustmentTerms.parse({ ...input, kind }), ids }, input);
  });

export const groupOperations = { list, get, counts, assign, snooze, close, correct, adjust };
