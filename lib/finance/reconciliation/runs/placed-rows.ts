// The rows of one bucket, read again from the file.
import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Summary } from "@/db/formats/reconciliation";
import type { Reconciliation } from "@/db/schema/reconciliation";
import { placedLines } from "@/db/schema/reconciliation-rows";
import { rowsUnder, withStatement } from "@/lib/finance/statements/read";
import { pageOf, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { csvChunks, type CsvColumn } from "@/lib/kernel/exports/csv";
import { found, Refusal } from "@/lib/kernel/refusal";
import { cellText } from "@/lib/kernel/tables/sheet";
import { excerpt } from "@/lib/kernel/text";
import { readFile } from "@/lib/registers/files/read";
import { loadSources } from "@/lib/registers/sources/find";
import { readOptionsFor } from "../settings";

const MAX_CELL_CHARS = 200;

const placedRow = z.object({ line: z.int(), cells: z.array(z.string()) });
export const placedRowsView = pageOf(placedRow).extend({ headers: z.array(z.string()) });

const readPlaces = async (ctx: Context, id: string) =>
  (await ctx.db.select().from(placedLines).where(eq(placedLines.reconciliationId, id)))[0];

export async function listPlacedRows(
  ctx: Context,
  run: Reconciliation,
  { bucket, cursor = "0", limit }: { bucket: number; cursor?: string; limit: number },
): Promise<z.infer<typeof placedRowsView>> {
  const { fileId } = run;
  const placed = await readPlaces(ctx, run.id);
  if (!fileId || !placed) throw new Refusal(409, "Only a file that has been read to its end has rows to show.");
  found(
    run.summary?.rows?.buckets.find(({ id }) => id === bucket),
    "bucket",
  );
  if (!/^\d{1,9}$/.test(cursor)) throw new Refusal(400, "cursor: is not one that this list gave");
  const lines = new Set<number>();
  let last = Number(cursor);
  for (let next; lines.size <= limit && (next = placed.places.indexOf(bucket, last + 1)) >= 0; last = next)
    lines.add(next);

  const source = (await loadSources(ctx, [run]))(run.sourceId);
  const options = { ...(await readOptionsFor(ctx, source, placed.mapping)), remembered: new Map() };
  return withStatement(
    () => readFile(ctx, fileId),
    options,
    async ({ table }) => {
      const rows: z.infer<typeof placedRow>[] = [];
      for await (const batch of rowsUnder(table)) {
        for (const { line, cells } of batch)
          if (lines.has(line))
            rows.push({ line, cells: Array.from(cells, (cell) => excerpt(cellText(cell), MAX_CELL_CHARS)) });
        if (rows.length === lines.size) break;
      }
      const headers = table.headers.map((header) => excerpt(header, MAX_CELL_CHARS));
      return { ...toPage(rows, limit, ({ line }) => String(line)), headers };
    },
  );
}

type Stretch = { first: number; last: number; bucket: string; rule: string | null };

const STRETCH_COLUMNS: CsvColumn<Stretch>[] = [
  { header: "First line", text: ({ first }) => String(first) },
  { header: "Last line", text: ({ last }) => String(last) },
  { header: "Bucket", text: ({ bucket }) => bucket },
  { header: "Rule", text: ({ rule }) => rule },
];
const STRETCHES_PER_PAGE = 1000;

/** For the report: each stretch of the file's lines with its bucket. Absent if they were not kept. */
export async function placedLinesCsv(ctx: Context, id: string, summary: Summary | null) {
  const places = (await readPlaces(ctx, id))?.places;
  if (!places) return undefined;
  const readPage = (cursor = "0") => {
    const stretches: Stretch[] = [];
    for (
      let first = Number(cursor) + 1, last;
      first < places.length && stretches.length <= STRETCHES_PER_PAGE;
      first = last + 1
    ) {
      for (last = first; places[last + 1] === places[first];) last++;
      const place = summary?.rows?.buckets.find((bucket) => bucket.id === places[first]);
      if (place) stretches.push({ first, last, bucket: place.bucket, rule: place.rule });
    }
    return Promise.resolve(toPage(stretches, STRETCHES_PER_PAGE, ({ last }) => String(last)));
  };
  return csvChunks<Stretch>({ columns: STRETCH_COLUMNS, readPage });
}
