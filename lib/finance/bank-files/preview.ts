import { z } from "zod";
import { storedBankMapping } from "@/db/formats/bank";
import { toDecimal } from "@/db/micros";
import { withSheets } from "@/lib/kernel/tables/open";
import type { Header } from "@/lib/kernel/tables/rows";
import { filledRowsUnder } from "@/lib/kernel/tables/settled-rows";
import { cellText, type OpenFile, type Row } from "@/lib/kernel/tables/sheet";
import { QUESTIONS, Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import { suggestColumns } from "./columns";
import { withBankFile } from "./read";
import { searchTable, type Known } from "./table";

const ROWS_SHOWN = 8;
/** A smaller file is read to its end, so that a fault in its balances shows too. */
const LINES_SURVEYED = 5000;

export const bankPreview = z.object({
  sheets: z.array(z.string()),
  headers: z.array(z.string()).describe("Empty unless the file is a table."),
  rows: z.array(z.object({ line: z.int(), cells: z.array(z.string()) })).describe("The first rows, as in the file."),
  mapping: storedBankMapping.describe("The given answers, with those remembered for this layout."),
  suggested: z.record(z.string(), z.string()).describe("A likely header for each field."),
  lines: z
    .array(z.object({ bookedOn: z.string(), amount: z.string(), name: z.string().nullable(), text: z.string() }))
    .describe("The first lines, as they would be read."),
  error: z.string().nullable(),
  question: z.enum(QUESTIONS).nullable(),
});
type Preview = z.infer<typeof bankPreview>;

async function firstRows(header: Header): Promise<Preview["rows"]> {
  const first: Row[] = [];
  for await (const rows of filledRowsUnder(header)) if (first.push(...rows.slice(0, ROWS_SHOWN)) >= ROWS_SHOWN) break;
  return first
    .slice(0, ROWS_SHOWN)
    .map(({ line, cells }) => ({ line, cells: cells.map((cell) => excerpt(cellText(cell), 100)) }));
}

const describeTable = (open: OpenFile, known: Known) =>
  withSheets(open, known.mapping, async (sheets) => {
    const { header, mapping } = await searchTable(sheets, known);
    const headers = header.headers.map((name) => excerpt(name, 199));
    const names = sheets.map(({ name }) => name).filter(Boolean);
    return { sheets: names, headers, mapping, suggested: suggestColumns(headers), rows: await firstRows(header) };
  });

/** Shows the top of a file and how a mapping reads it. A fault is part of the answer. */
export async function previewBankFile(open: OpenFile, known: Known): Promise<Preview> {
  const nothing = { sheets: [], headers: [], rows: [], suggested: {}, lines: [], error: null, question: null };
  const preview: Preview = { ...nothing, mapping: known.mapping };
  let isTable: boolean | undefined;
  const note = (error: unknown) => {
    if (!(error instanceof Unreadable)) throw error;
    if (!preview.error) Object.assign(preview, { error: error.message, question: error.question ?? null });
  };
  await withBankFile(open, known, async ({ format, batches }) => {
    isTable = format === "table";
    let count = 0;
    for await (const { lines } of batches) {
      for (const { bookedOn, amount, name, text } of lines.slice(0, ROWS_SHOWN - preview.lines.length))
        preview.lines.push({ bookedOn, amount: toDecimal(amount, 2), name, text: text.replaceAll("\n", "") });
      count += lines.length;
      if (count > LINES_SURVEYED) break;
    }
  }).catch(note);
  if (isTable ?? preview.question === "columns") Object.assign(preview, await describeTable(open, known).catch(note));
  return preview;
}
