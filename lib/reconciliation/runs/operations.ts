import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { RECONCILIATION_STATUSES, reconciliations } from "@/db/schema/reconciliation";
import { byId, reason, sourceSlug } from "@/lib/api/fields";
import { action, operation } from "@/lib/api/operation";
import { pageOf, paging } from "@/lib/api/paging";
import { proposalFields, proposalOutcome, propose } from "@/lib/approvals/propose";
import { recordAudit } from "@/lib/audit/record";
import { csvOutput } from "@/lib/exports/csv";
import { readFile } from "@/lib/files/read";
import { Refusal } from "@/lib/refusal";
import { findSource, loadSources } from "@/lib/sources/find";
import { MAX_STATEMENT_MIB } from "@/lib/statements/limits";
import { statementMapping } from "@/lib/statements/mapping";
import { previewStatement, statementPreview } from "@/lib/statements/preview";
import { bookingProposal } from "../bookings";
import { gapFilter, matchingGaps } from "../gaps/filter";
import { gapView, listGaps } from "../gaps/view";
import { reportArchive } from "../reports/archive";
import { signOff } from "../reports/sign";
import { readOptionsFor } from "../settings";
import { reconciliationRequest, requestRun, requeueRun, requireUploader } from "./start";
import { listRuns, reconciliationView, requireRun, showRun } from "./view";

const create = operation("triage", {
  method: "POST",
  path: "/reconciliations",
  summary: "Reconcile a source over a range",
  description: `As JSON it pulls from the provider's API. As multipart with \`file\` (CSV or xlsx, up to ${MAX_STATEMENT_MIB} MiB) it reads that, which needs the finance role.`,
})
  .input(reconciliationRequest.extend({ file: z.file().optional() }))
  .output(reconciliationView)
  .handler(async ({ context: { ctx, actor }, input }) => showRun(ctx, await requestRun(ctx, actor, input, input.file)));

const list = operation("read", {
  method: "GET",
  path: "/reconciliations",
  summary: "List reconciliations, newest first",
})
  .input(z.object({ source: sourceSlug.optional(), status: z.enum(RECONCILIATION_STATUSES).optional(), ...paging }))
  .output(pageOf(reconciliationView))
  .handler(async ({ context: { ctx }, input }) => {
    const ofSource = input.source ? eq(reconciliations.sourceId, (await findSource(ctx, input.source)).id) : undefined;
    return listRuns(ctx, and(ofSource, input.status && eq(reconciliations.status, input.status)), input);
  });

const get = operation("read", {
  method: "GET",
  path: "/reconciliations/{id}",
  summary: "Show a reconciliation's progress or report",
})
  .input(byId)
  .output(reconciliationView)
  .handler(({ context: { ctx }, input }) => showRun(ctx, input.id));

const gaps = operation("read", {
  method: "GET",
  path: "/reconciliations/{id}/gaps",
  summary: "List the gaps that a reconciliation saw",
})
  .input(gapFilter.pick({ kind: true, status: true, q: true }).extend({ ...byId.shape, ...paging }))
  .output(pageOf(gapView))
  .handler(async ({ context: { ctx }, input }) => {
    const { id } = await requireRun(ctx, input.id);
    return listGaps(ctx, await matchingGaps(ctx, { ...input, reconciliationId: id }), input);
  });

const previewFile = operation("finance", {
  method: "POST",
  path: "/reconciliations/{id}/preview",
  summary: "Show how a mapping reads the top of a reconciliation's file",
})
  .input(byId.extend({ mapping: statementMapping.default({}) }))
  .output(statementPreview)
  .handler(async ({ context: { ctx }, input }) => {
    const run = await requireRun(ctx, input.id);
    const { fileId } = run;
    if (!fileId) throw new Refusal(409, "This reconciliation is a pull, and has no file.");
    const source = (await loadSources(ctx, [run]))(run.sourceId);
    return previewStatement(() => readFile(ctx, fileId), await readOptionsFor(ctx, source, input.mapping));
  });

const retry = action("triage", {
  method: "POST",
  path: "/reconciliations/{id}/retry",
  summary: "Run a failed reconciliation again, for a file perhaps with a mapping",
  description: "A mapping that reads the file is remembered for the source's next file with the same headers.",
  audited: ["mapping"],
})
  .input(byId.extend({ mapping: statementMapping.optional() }))
  .output(reconciliationView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const run = await requireRun(ctx, input.id);
    if (run.fileId) requireUploader(actor);
    if (!(await requeueRun(ctx, run, input.mapping, actor.userId)))
      throw new Refusal(409, `Only a failed reconciliation can be run again; this one is ${run.status}.`);
    return showRun(ctx, run.id);
  });

const book = action("finance", {
  method: "POST",
  path: "/reconciliations/{id}/book",
  summary: "Propose again to book the fees and payouts that only a file states",
})
  .input(byId.extend(proposalFields))
  .output(proposalOutcome)
  .handler(({ context: { ctx, actor }, input }) =>
    propose(ctx, actor, bookingProposal, { reconciliationId: input.id }, input),
  );

const sign = action("finance", {
  method: "POST",
  path: "/reconciliations/{id}/sign",
  summary: "Sign off a reconciliation whose gaps are all closed",
})
  .input(byId.extend({ reason: reason.optional().describe("A note for the report.") }))
  .output(reconciliationView)
  .handler(({ context: { ctx, actor }, input }) => signOff(ctx, actor, input.id, input.reason));

const download = operation("read_bodies", {
  method: "GET",
  path: "/reconciliations/{id}/report",
  summary: "Download the report with its gaps, statement and evidence, as a zip archive",
  outputStructure: "detailed",
})
  .input(byId)
  .output(csvOutput)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const reply = await reportArchive(ctx, input.id);
    await recordAudit(ctx, actor, { action: "reconciliations.download", subject: input.id });
    return reply;
  });

export const runOperations = { create, list, get, gaps, previewFile, retry, book, sign, download };
