import { z } from "zod";
import { withSheets } from "@/lib/kernel/tables/open";
import { filledCount, type Header } from "@/lib/kernel/tables/rows";
import { cellText, isInDoubt, plainWord, type OpenFile, type Row } from "@/lib/kernel/tables/sheet";
import { encodingQuestion, QUESTIONS, Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import type { Entry } from "@/lib/providers/contract/entries";
import { negated } from "@/lib/providers/contract/layout";
import { statusMeanings } from "@/lib/providers/contract/statuses";
import { statementMapping, type Mapping } from "./mapping";
import { rowsUnder, statementOf, type ReadOptions } from "./read";
import { suggestColumns } from "./suggest";
import { searchTable, unrecognised, type Table } from "./table";

const ROWS_SHOWN = 8;
const ROWS_SURVEYED = 20_000;
const MAX_WORDS = 60;

export const statementPreview = z.object({
  sheets: z.array(z.string()),
  headers: z.array(z.string()),
  rows: z.array(z.object({ line: z.int(), cells: z.array(z.string()) })).describe("The first rows, as in the file."),
  layout: z.string().nullable(),
  mapping: statementMapping.describe("The given answers, with those remembered for this layout."),
  suggested: z.record(z.string(), z.string()).describe("A likely header for each field."),
  statusWords: z.array(z.string()).describe("Words in the status column that have no built-in meaning."),
  typeWords: z.array(z.string()).describe("Words in the column of types that have no built-in meaning."),
  read: z
    .array(
      z.object({
        line: z.int(),
        externalId: z.string().describe("The payment that the row is about. Empty if it is about none."),
        status: z
          .string()
          .describe("A payment's status, or what else the row is, such as `refund`, `payout`, `aside` or `unknown`."),
        note: z.string().nullable(),
        currency: z.string().nullable(),
        amount: z.string().nullable().describe("Negative if it leaves the provider's balance."),
        at: z.date().nullable(),
      }),
    )
    .describe("The first rows, as they would be read."),
  error: z.string().nullable(),
  question: z.enum(QUESTIONS).nullable(),
});
type Preview = z.infer<typeof statementPreview>;

/** The distinct words of a column that have no meaning yet. */
function wordCollector(column: number | undefined, isKnown: (word: string) => unknown) {
  const seen = new Set<string>();
  const words = new Map<string, string>();
  function add({ cells }: Row): void {
    const word = excerpt(cellText(cells[column ?? -1]), 100);
    if (!word || words.size >= MAX_WORDS || seen.has(word)) return;
    seen.add(word);
    if (!isKnown(word)) words.set(plainWord(word), word);
  }
  return { add, words: () => [...words.values()] };
}

async function survey(header: Header, table: Table | undefined) {
  const first: Row[] = [];
  // Stripe's payouts have statuses of their own, which no answer changes.
  const statuses = wordCollector(
    table?.layout.lists?.includes("payment") === false ? undefined : table?.columns.status,
    statusMeanings(),
  );
  const types = wordCollector(table?.columns.type, (word) => table?.layout.knowsType?.(word));
  const dateColumn = table?.columns.date ?? -1;
  for await (const rows of rowsUnder(header)) {
    for (const row of rows) {
      if (first.length < ROWS_SHOWN && filledCount(row) > 0) first.push(row);
      if (!/\d/.test(cellText(row.cells[dateColumn]))) continue;
      statuses.add(row);
      types.add(row);
    }
    if ((rows.at(-1)?.line ?? 0) > ROWS_SURVEYED) break;
  }
  return {
    rows: first.map(({ line, cells }) => ({ line, cells: cells.map((cell) => excerpt(cellText(cell), 100)) })),
    statusWords: statuses.words(),
    typeWords: types.words(),
  };
}

function showEntry(entry: Entry): Preview["read"][number] {
  const bare = {
    line: entry.line,
    externalId: "",
    status: entry.kind,
    note: null,
    currency: null,
    amount: null,
    at: null,
  };
  if (entry.kind === "aside") return { ...bare, ...entry.signed, note: entry.rule };
  if (entry.kind === "unknown") {
    const note = entry.fault ?? `Say what "${entry.type}" means.`;
    return { ...bare, ...entry.signed, externalId: entry.externalId ?? "", note };
  }
  if (entry.kind === "movement") {
    const [own] = entry.movements;
    return own
      ? { ...bare, status: own.kind, currency: own.currency, amount: negated(own.amount), at: new Date(own.at) }
      : bare;
  }
  const { kind, externalId, currency, amount, when } = entry;
  const isPayment = kind === "payment" || kind === "capture";
  const signed = isPayment ? { status: entry.status, amount } : { amount: negated(amount) };
  return { ...bare, externalId, currency, ...signed, at: new Date(when.from) };
}

async function firstEntries(table: Table, options: ReadOptions): Promise<Preview["read"]> {
  const read: Entry[] = [];
  for await (const entries of statementOf(table, options).entries)
    if (read.push(...entries.slice(0, ROWS_SHOWN)) >= ROWS_SHOWN) break;
  return read.slice(0, ROWS_SHOWN).map(showEntry);
}

/** Shows the top of a file and how a mapping reads it. A fault is part of the answer. */
export async function previewStatement(open: OpenFile, options: ReadOptions): Promise<Preview> {
  const mapping: Mapping = options.mapping;
  const nothing = { sheets: [], headers: [], rows: [], suggested: {}, statusWords: [], typeWords: [], read: [] };
  const preview: Preview = { ...nothing, mapping, layout: null, error: null, question: null };
  try {
    await withSheets(open, mapping, async (sheets) => {
      preview.sheets = sheets.map(({ name }) => name).filter(Boolean);
      const { table, header } = await searchTable(sheets, options);
      preview.headers = header.headers.map((name) => excerpt(name, 199));
      preview.suggested = suggestColumns(preview.headers);
      Object.assign(preview, await survey(header, table));
      if (!table) throw unrecognised(header, options);
      Object.assign(preview, { layout: table.layout.title, mapping: table.mapping });
      const doubtful = [...preview.statusWords, ...preview.typeWords].find((word) => isInDoubt(header.sheet, word));
      if (doubtful) throw encodingQuestion(`The word "${doubtful}"`);
      preview.read = await firstEntries(table, options);
    });
    return preview;
  } catch (error) {
    if (error instanceof Unreadable) return { ...preview, error: error.message, question: error.question ?? null };
    throw error;
  }
}
