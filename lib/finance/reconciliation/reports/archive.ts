import { and, eq, gt, sql } from "drizzle-orm";
import type { ReportedGap } from "@/db/formats/gaps";
import { toMicros } from "@/db/micros";
import { keptGaps } from "@/db/schema/months";
import { reconciliationGaps, type Reconciliation } from "@/db/schema/reconciliation";
import { toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { CSV_PAGE_ROWS, csvChunks, type CsvColumn } from "@/lib/kernel/exports/csv";
import { safeName, zipReply, type ZipFile } from "@/lib/kernel/exports/zip";
import { formatAmount } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import { readFile, requireFile } from "@/lib/registers/files/read";
import { GAP_COLUMNS } from "../gaps/export";
import { placedLinesCsv } from "../runs/placed-rows";
import { requireRun, showRun } from "../runs/view";
import { reportedGap } from "./reported-gap";
import { reportOf } from "./sign";

const evidenceOf = ({ evidence }: ReportedGap, field: "text" | "fileId") =>
  (evidence ?? []).flatMap((item) => item[field] ?? []);

const COLUMNS: CsvColumn<ReportedGap>[] = [
  ...GAP_COLUMNS,
  { header: "Resolution", text: (gap) => gap.resolution ?? "open" },
  { header: "Reason", text: (gap) => gap.closedBecause },
  { header: "Closed at", instant: (gap) => (gap.closedAt ? new Date(gap.closedAt) : null) },
  { header: "Closed by", text: (gap) => gap.closedBy },
  { header: "Evidence", text: (gap) => evidenceOf(gap, "text").join("; ") },
  { header: "Evidence files", text: (gap) => evidenceOf(gap, "fileId").join("; ") },
];

type GapsAfter = (after: string | undefined) => Promise<{ gapId: string; gap: ReportedGap }[]>;

function gapsOf(ctx: Context, id: string): GapsAfter {
  const { reconciliationId, gapId, signed } = reconciliationGaps;
  return (after) =>
    ctx.db
      .select({ gapId, gap: sql<ReportedGap>`coalesce(${signed}, ${reportedGap})` })
      .from(reconciliationGaps)
      .where(and(eq(reconciliationId, id), after ? gt(gapId, after) : undefined))
      .orderBy(gapId)
      .limit(CSV_PAGE_ROWS + 1);
}

function gapsKept(ctx: Context, id: string, keptAt: string): GapsAfter {
  const { month, reconciliationId, gapId, gap } = keptGaps;
  return (after) =>
    ctx.db
      .select({ gapId, gap })
      .from(keptGaps)
      .where(and(eq(month, keptAt), eq(reconciliationId, id), after ? gt(gapId, after) : undefined))
      .orderBy(gapId)
      .limit(CSV_PAGE_ROWS + 1);
}

function gapsCsv(gapsAfter: GapsAfter, evidenceIds: Set<string>): AsyncGenerator<string> {
  async function readPage(after: string | undefined) {
    const rows = await gapsAfter(after);
    for (const { gap } of rows) for (const fileId of evidenceOf(gap, "fileId")) evidenceIds.add(fileId);
    const gaps = rows.map(({ gapId, gap }) => ({
      ...gap,
      gapId,
      amount: formatAmount(toMicros(gap.amount), gap.currency),
    }));
    return toPage(gaps, CSV_PAGE_ROWS, (gap) => gap.gapId);
  }
  return csvChunks<ReportedGap>({ columns: COLUMNS, readPage });
}

/**
 * The report, its gaps, its statement and its evidence; with `keptAt`, the gaps as that month's close kept them.
 * Each file must be read to its end before the next is asked for.
 */
export async function* reportFiles(ctx: Context, run: Reconciliation, keptAt?: string): AsyncGenerator<ZipFile> {
  const report = run.signedReport ?? reportOf(await showRun(ctx, run.id));
  const evidenceIds = new Set<string>();
  yield { name: "report.txt", content: [report.text] };
  yield { name: "report.json", content: [report.json] };
  yield {
    name: "gaps.csv",
    content: gapsCsv(keptAt ? gapsKept(ctx, run.id, keptAt) : gapsOf(ctx, run.id), evidenceIds),
  };
  const lines = await placedLinesCsv(ctx, run.id, run.summary);
  if (lines) yield { name: "rows.csv", content: lines };
  if (run.fileId)
    yield {
      name: `statement/${safeName((await requireFile(ctx, run.fileId)).name)}`,
      content: readFile(ctx, run.fileId),
    };
  for (const id of evidenceIds)
    yield { name: `evidence/${id} ${safeName((await requireFile(ctx, id)).name)}`, content: readFile(ctx, id) };
}

export async function reportArchive(ctx: Context, id: string) {
  const run = await requireRun(ctx, id);
  if (run.status !== "done") throw new Refusal(409, `This reconciliation has no report: it is ${run.status}.`);
  const name = `reconciliation-${run.id}${run.signedAt ? "" : "-unsigned"}`;
  return zipReply(name, reportFiles(ctx, run), run.signedAt ?? ctx.now());
}
