import { Readable } from "node:stream";
import { and, eq, gt, sql } from "drizzle-orm";
import { Zip, ZipDeflate } from "fflate";
import Papa from "papaparse";
import { toMicros } from "@/db/micros";
import { reconciliationGaps, type Reconciliation } from "@/db/schema/reconciliation";
import type { Context } from "@/lib/context";
import { readFile, requireFile } from "@/lib/files/read";
import { formatAmount } from "@/lib/money/amount";
import { Refusal } from "@/lib/refusal";
import { SLICE_BYTES } from "@/lib/statements/limits";
import { requireRun, showRun } from "../runs/view";
import { reportedGap, reportOf, type Report, type ReportedGap } from "./sign";

const BATCH_ROWS = 500;
const HEADER =
  "id,kind,cause,currency,at risk,official status,official amount,our status,our amount,resolution,reason,closed at,closed by,evidence,evidence files";
/** Text that a spreadsheet would run as a formula. A plain negative number is left as it is. */
const FORMULA = /^(?!-\d+(\.\d+)?$)[=+\-@\t\r]/;

export interface ReportFile {
  name: string;
  content: Iterable<string> | AsyncIterable<string | Buffer>;
}

function toCells({ sides: { official, ours }, evidence, ...gap }: ReportedGap) {
  const listed = (field: "text" | "fileId") => (evidence ?? []).flatMap((item) => item[field] ?? []).join("; ");
  return [
    ...[gap.externalId, gap.kind, gap.cause, gap.currency, formatAmount(toMicros(gap.amount), gap.currency)],
    ...[official?.status, official?.amount, ours?.status, ours?.amount],
    ...[gap.resolution ?? "open", gap.closedBecause, gap.closedAt, gap.closedBy, listed("text"), listed("fileId")],
  ];
}

async function* gapsCsv(ctx: Context, id: string, evidenceIds: Set<string>): AsyncGenerator<string> {
  const { reconciliationId, gapId, signed } = reconciliationGaps;
  yield `\ufeff${HEADER}\r\n`;
  for (let after: string | undefined; ; ) {
    const rows = await ctx.db
      .select({ gapId, gap: sql<ReportedGap>`coalesce(${signed}, ${reportedGap})` })
      .from(reconciliationGaps)
      .where(and(eq(reconciliationId, id), after ? gt(gapId, after) : undefined))
      .orderBy(gapId)
      .limit(BATCH_ROWS);
    after = rows.at(-1)?.gapId;
    if (!after) return;
    for (const { gap } of rows) for (const { fileId } of gap.evidence ?? []) if (fileId) evidenceIds.add(fileId);
    yield `${Papa.unparse(rows.map(({ gap }) => toCells(gap)), { escapeFormulae: FORMULA })}\r\n`;
  }
}

const safeName = (name: string) => name.replace(/[^\p{L}\p{N}._ -]|^\.+/gu, "_");

/** The report, its gaps, its statement and its evidence. Each file must be read to its end before the next is asked for. */
export async function* reportFiles(ctx: Context, run: Reconciliation): AsyncGenerator<ReportFile> {
  const report = (run.signedReport as Report | null) ?? reportOf(await showRun(ctx, run.id));
  const evidenceIds = new Set<string>();
  yield { name: "report.txt", content: [report.text] };
  yield { name: "report.json", content: [report.json] };
  yield { name: "gaps.csv", content: gapsCsv(ctx, run.id, evidenceIds) };
  if (run.fileId)
    yield { name: `statement/${safeName((await requireFile(ctx, run.fileId)).name)}`, content: readFile(ctx, run.fileId) };
  for (const id of evidenceIds)
    yield { name: `evidence/${id} ${safeName((await requireFile(ctx, id)).name)}`, content: readFile(ctx, id) };
}

async function* zipped(files: AsyncIterable<ReportFile>, mtime: Date): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for await (const { name, content } of files) {
    const entry = Object.assign(new ZipDeflate(name, { level: 1 }), { mtime });
    zip.add(entry);
    for await (const piece of content) {
      const bytes = Buffer.from(piece);
      for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
        entry.push(bytes.subarray(start, start + SLICE_BYTES));
        yield* ready.splice(0);
      }
    }
    entry.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}

export async function reportArchive(ctx: Context, id: string) {
  const run = await requireRun(ctx, id);
  if (run.status !== "done") throw new Refusal(409, `This reconciliation has no report: it is ${run.status}.`);
  const name = `reconciliation-${run.id}${run.signedAt ? "" : "-unsigned"}.zip`;
  const bytes = Readable.from(zipped(reportFiles(ctx, run), run.signedAt ?? ctx.now()), { objectMode: false });
  return {
    headers: { "content-type": "application/zip", "content-disposition": `attachment; filename="${name}"` },
    body: Readable.toWeb(bytes, { strategy: { highWaterMark: 1 } }) as ReadableStream,
  };
}
