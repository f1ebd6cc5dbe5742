import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { RECONCILIATION_STATUSES, reconciliations } from "@/db/schema/reconciliation";
import { gapFilter } from "@/lib/finance/reconciliation/gaps/filter";
import { listMatchingGaps } from "@/lib/finance/reconciliation/gaps/list";
import { gapView } from "@/lib/finance/reconciliation/gaps/view";
import { reportArchive } from "@/lib/finance/reconciliation/reports/archive";
import { signOff } from "@/lib/finance/reconciliation/reports/sign";
import { readStanding, standingView } from "@/lib/finance/reconciliation/reports/standing";
import { confirmRun } from "@/lib/finance/reconciliation/runs/asking";
import { bookingProposal } from "@/lib/finance/reconciliation/runs/bookings";
import { listPlacedRows, placedRowsView } from "@/lib/finance/reconciliation/runs/placed-rows";
import { reconciliationRequest, requestRun } from "@/lib/finance/reconciliation/runs/start";
import { discardRun, runAgain } from "@/lib/finance/reconciliation/runs/undo";
import { listRuns, reconciliationView, requireRun, showRun } from "@/lib/finance/reconciliation/runs/view";
import { readOptionsFor } from "@/lib/finance/reconciliation/settings";
import { statementMapping } from "@/lib/finance/statements/mapping";
import { previewStatement, statementPreview } from "@/lib/finance/statements/preview";
import { byId, reason, sourceSlug } from "@/lib/kernel/api/fields";
import { pageOf, paging } from "@/lib/kernel/api/paging";
import { csvOutput } from "@/lib/kernel/exports/csv";
import { Refusal } from "@/lib/kernel/refusal";
import { MAX_STATEMENT_MIB } from "@/lib/kernel/tables/limits";
import { recordAudit } from "@/lib/registers/audit/record";
import { readFile } from "@/lib/registers/files/read";
import { digestField } from "@/lib/registers/proposals/digest";
import { proposalFields, proposalOutcome, propose } from "@/lib/registers/proposals/propose";
import { findSource, loadSources } from "@/lib/registers/sources/find";
import { action, operation } from "./operation";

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
  summary: "List the gaps that a reconciliation saw; once it is signed, as they stood then",
})
  .input(gapFilter.pick({ kind: true, status: true, q: true }).extend({ ...byId.shape, ...paging }))
  .output(pageOf(gapView))
  .handler(async ({ context: { ctx }, input }) => {
    const { id } = await requireRun(ctx, input.id);
    return listMatchingGaps(ctx, { ...input, reconciliationId: id });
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
  summary:
    "Run a failed or waiting pull again, or read an unsigned reconciliation's file again, perhaps with another mapping",
  description:
    "Its waiting proposals are withdrawn, and the gaps that it no longer finds are closed. A mapping that reads the file is remembered for the source's next file with the same headers.",
  audited: ["mapping"],
})
  .input(byId.extend({ mapping: statementMapping.optional() }))
  .output(reconciliationView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    await runAgain(ctx, actor, input.id, input.mapping);
    return showRun(ctx, input.id);
  });

const confirm = action("finance", {
  method: "POST",
  path: "/reconciliations/{id}/confirm",
  summary: "Let a reconciliation that disagrees almost everywhere raise its gaps",
  description: "It compares again with the books as they are now, and asks again if it finds many more gaps.",
})
  .input(
    byId.extend({
      reason,
      digest: digestField.describe("From `disagreement`. With it, this is refused if the findings have changed since."),
    }),
  )
  .output(reconciliationView)
  .handler(async ({ context: { ctx }, input }) => {
    await confirmRun(ctx, input.id, input.digest);
    return showRun(ctx, input.id);
  });

const discard = action("finance", {
  method: "POST",
  path: "/reconciliations/{id}/discard",
  summary:
    "Discard an unsigned reconciliation against a file, with its gaps and waiting proposals, or a pull that waits",
  description: "It is `running` until its gaps are taken back, and then `discarded`. What it has booked stays booked.",
})
  .input(byId.extend({ reason }))
  .output(reconciliationView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    await discardRun(ctx, actor, input.id);
    return showRun(ctx, input.id);
  });

const rows = operation("read_bodies", {
  method: "GET",
  path: "/reconciliations/{id}/rows",
  summary: "List the rows of a file that ended in one bucket",
})
  .input(
    byId.extend({
      bucket: z.coerce.number().int().min(1).max(255).describe("An `id` from `summary.rows.buckets`."),
      ...paging,
    }),
  )
  .output(placedRowsView)
  .handler(async ({ context: { ctx }, input }) => listPlacedRows(ctx, await requireRun(ctx, input.id), input));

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

const standing = operation("read_finance", {
  method: "GET",
  path: "/reconciliations/{id}/standing",
  summary: "Say what signing off a reconciliation would vouch for",
})
  .input(byId)
  .output(standingView)
  .handler(async ({ context: { ctx }, input }) => readStanding(ctx, await showRun(ctx, input.id)));

const sign = action("finance", {
  method: "POST",
  path: "/reconciliations/{id}/sign",
  summary: "Sign off a reconciliation whose gaps are all closed",
})
  .input(
    byId.extend({
      reason: reason.optional().describe("A note for the report."),
      digest: digestField.describe("From `/standing`. With it, the sign-off is refused if anything has changed since."),
    }),
  )
  .output(reconciliationView)
  .handler(({ context: { ctx, actor }, input }) => signOff(ctx, actor, input.id, input));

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

export const runOperations = {
  create,
  list,
  get,
  gaps,
  rows,
  previewFile,
  retry,
  confirm,
  discard,
  book,
  standing,
  sign,
  download,
};
