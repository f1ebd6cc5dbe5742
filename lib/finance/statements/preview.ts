import { z } from "zod";
import { withSheets } from "@/lib/kernel/tables/open";
import { filledCount, type Header } from "@/lib/kernel/tables/rows";
import { cellText, plainWord, type OpenFile, type Row } from "@/lib/kernel/tables/sheet";
import { QUESTIONS, Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import { isAboutPayment, type PaymentEntry } from "@/lib/providers/contract/entries";
import { statusMeanings } from "@/lib/providers/contract/statuses";
import { statementMapping, type Mapping } from "./mapping";
import { rowsUnder, statementOf, type ReadOptions } from "./read";
import { searchTable, unrecognised, type Table } from "./table";

const ROWS_SHOWN = 8;
const ROWS_SURVEYED = 20_000;
const MAX_STATUS_WORDS = 30;

/** Only a first offer in the mapping step. A person confirms it. */
const LIKELY_HEADERS = {
  id: /^(transaction|payment|psp)?(id|reference)$|^(id|identyfikator|numer|nr)(transakcji|platnosci)?$|^transaktions?(id|nr)$/,
  amount: /^(amount|gross|total|value|kwota|wartosc|betrag|montant|importe)/,
  date: /date|created|paidat|time|^data|datum|fecha/,
  currency: /^(currency|ccy|waluta|wahrung|devise|moneda)/,
  status: /status|^state$|^stan$|statut|estado/,
  refunded: /refunded|zwrot|erstatt/,
  fee: /^(fees?|commission|prowizja|gebuhr)$/,
  reference: /^(order|external|merchant|invoice)(id|ref|number)|zamowieni/,
};

export const statementPreview = z.object({
  sheets: z.array(z.string()),
  headers: z.array(z.string()),
  rows: z.array(z.object({ line: z.int(), cells: z.array(z.string()) })).describe("The first rows, as in the file."),
  layout: z.string().nullable(),
  mapping: statementMapping.describe("The given answers, with those remembered for this layout."),
  suggested: z.record(z.string(), z.string()).describe("A likely header for each field."),
  statusWords: z.array(z.string()).describe("Words in the status column that have no built-in meaning."),
  read: z
    .array(
      z.object({
        line: z.int(),
        externalId: z.string(),
        status: z.string(),
        currency: z.string(),
        amount: z.string(),
        at: z.date(),
      }),
    )
    .describe("The first rows, as they would be read."),
  error: z.string().nullable(),
  question: z.enum(QUESTIONS).nullable(),
});
type Preview = z.infer<typeof statementPreview>;

function suggest(headers: string[]): Preview["suggested"] {
  const pairs = Object.entries(LIKELY_HEADERS).flatMap(([field, pattern]) => {
    const header = headers.find((name) => pattern.test(plainWord(name)));
    return header ? [[field, header] as const] : [];
  });
  return Object.fromEntries(pairs);
}

async function survey(header: Header, statusColumn: number | undefined) {
  const builtIn = statusMeanings();
  const first: Row[] = [];
  const words = new Map<string, string>();
  for await (const rows of rowsUnder(header)) {
    for (const row of rows) {
      if (first.length < ROWS_SHOWN && filledCount(row) > 0) first.push(row);
      const word = excerpt(cellText(row.cells[statusColumn ?? -1]), 100);
      if (word && words.size < MAX_STATUS_WORDS && !builtIn(word)) words.set(plainWord(word), word);
    }
    if ((rows.at(-1)?.line ?? 0) > ROWS_SURVEYED) break;
  }
  return {
    rows: first.map(({ line, cells }) => ({ line, cells: cells.map((cell) => excerpt(cellText(cell), 100)) })),
    statusWords: [...words.values()],
  };
}

async function firstEntries(table: Table, options: ReadOptions): Promise<Preview["read"]> {
  const read: PaymentEntry[] = [];
  for await (const entries of statementOf(table, options).entries)
    if (read.push(...entries.filter(isAboutPayment).slice(0, ROWS_SHOWN)) >= ROWS_SHOWN) break;
  return read.slice(0, ROWS_SHOWN).map(({ line, kind, externalId, status, currency, amount, when }) => ({
    line,
    externalId,
    status: kind === "payment" || kind === "capture" ? status : kind,
    currency,
    amount,
    at: new Date(when.from),
  }));
}

/** Shows the top of a file and how a mapping reads it. A fault is part of the answer. */
export async function previewStatement(open: OpenFile, options: ReadOptions): Promise<Preview> {
  const mapping: Mapping = options.mapping;
  const nothing = { sheets: [], headers: [], rows: [], suggested: {}, statusWords: [], read: [] };
  const preview: Preview = { ...nothing, mapping, layout: null, error: null, question: null };
  try {
    await withSheets(open, mapping, async (sheets) => {
      preview.sheets = sheets.map(({ name }) => name).filter(Boolean);
      const { table, header } = await searchTable(sheets, options);
      preview.headers = header.headers.map((name) => excerpt(name, 199));
      preview.suggested = suggest(preview.headers);
      Object.assign(preview, await survey(header, table?.columns.status));
      if (!table) throw unrecognised(header, options);
      Object.assign(preview, { layout: table.layout.title, mapping: table.mapping });
      preview.read = await firstEntries(table, options);
    });
    return preview;
  } catch (error) {
    if (error instanceof Unreadable) return { ...preview, error: error.message, question: error.question ?? null };
    throw error;
  }
}
