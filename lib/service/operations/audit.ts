import { z } from "zod";
import { onePage, pageOf, paging } from "@/lib/kernel/api/paging";
import { csvOutput, csvReply, csvRoute } from "@/lib/kernel/exports/csv";
import { auditCsv, auditEntryView, auditFilter, listAudit, listAuditActions } from "@/lib/registers/audit/list";
import { recordAudit } from "@/lib/registers/audit/record";
import { operation } from "./operation";

const tags = ["Audit log"];

const list = operation("read_finance", {
  method: "GET",
  path: "/audit",
  summary: "List the audit log, newest first",
  tags,
})
  .input(auditFilter.extend(paging))
  .output(pageOf(auditEntryView))
  .handler(({ context, input }) => listAudit(context.ctx, input));

const actions = operation("read_finance", {
  method: "GET",
  path: "/audit/actions",
  summary: "List the actions that occur in the audit log",
  tags,
})
  .input(z.object({}))
  .output(pageOf(z.string()))
  .handler(async ({ context }) => onePage(await listAuditActions(context.ctx)));

const exportCsv = operation("read_finance", {
  ...csvRoute,
  path: "/audit/export",
  summary: "Export the audit log as CSV",
  tags,
})
  .input(auditFilter)
  .output(csvOutput)
  .handler(async ({ context: { ctx, actor }, input }) => {
    await recordAudit(ctx, actor, { action: "audit.export", details: input });
    return csvReply("audit-log", auditCsv(ctx, input));
  });

export const auditOperations = { audit: { list, actions, export: exportCsv } };
