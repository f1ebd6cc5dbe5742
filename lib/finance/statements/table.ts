// Finds the header row among a file's sheets and title rows, and the layout that reads what is under it.
import type { Columns } from "@/lib/kernel/tables/cells";
import type { Header } from "@/lib/kernel/tables/rows";
import { topRows } from "@/lib/kernel/tables/settled-rows";
import { cellText, isInDoubt, plainWord, type Row, type Sheet } from "@/lib/kernel/tables/sheet";
import { encodingQuestion, Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt, shortHash } from "@/lib/kernel/text";
import type { Field, Layout } from "@/lib/providers/contract/layout";
import { providerOf, PROVIDERS } from "@/lib/providers/registry";
import type { Mapping } from "./mapping";
import { plainLayout } from "./plain-layout";
import { typedLayout } from "./typed-layout";

export interface Table extends Columns<Field> {
  layout: Layout;
  /** The person's answers, on top of those remembered for this header. */
  mapping: Mapping;
}

export interface Knowledge {
  provider: string;
  mapping: Mapping;
  /** By `signatureOf`. */
  remembered: Map<string, Mapping>;
}

export const signatureOf = (headers: string[]): string =>
  shortHash(headers.map(plainWord).filter(Boolean).sort().join());

const asHeader = (sheet: Sheet, { line, cells }: Row): Header => ({ sheet, line, headers: cells.map(cellText) });

/** The layouts that a source's file may have, in the order in which they are tried. */
function layoutsFor(source: { provider: string }): Layout[] {
  const own = providerOf(source).layouts ?? [];
  return [
    ...own.filter((layout) => !layout.yieldsToPlain),
    plainLayout,
    ...own.filter((layout) => layout.yieldsToPlain),
  ];
}

function layoutOf({ columns }: Mapping): Layout | undefined {
  const chosen = Object.entries(columns ?? {}).filter(([, header]) => header);
  if (chosen.length === 0) return undefined;
  const headers = Object.fromEntries(chosen.map(([field, header]) => [field, [header]]));
  return {
    ...(columns?.type ? typedLayout : plainLayout),
    title: "Mapped columns",
    headers,
    required: Object.keys(headers) as Field[],
  };
}

function columnsOf(layout: Layout, headers: string[]): Table["columns"] {
  const words = headers.map(plainWord);
  const indexOf = (name: string) => (headers.includes(name) ? headers.indexOf(name) : words.indexOf(plainWord(name)));
  const columns: Table["columns"] = {};
  for (const [field, names] of Object.entries(layout.headers) as [Field, string[]][])
    columns[field] = names.map(indexOf).find((index) => index >= 0);
  return columns;
}

function lacking(layout: Layout, headers: string[]): string[] {
  const columns = columnsOf(layout, headers);
  return layout.required
    .filter((field) => columns[field] === undefined)
    .map((field) => layout.headers[field]?.[0] ?? field);
}

/** A new answer about one word leaves those about the others standing. The encoding was settled before any header was read. */
function withRemembered(given: Mapping, remembered: Mapping | undefined): Mapping {
  if (!remembered) return given;
  const statuses = (remembered.statuses ?? given.statuses) && { ...remembered.statuses, ...given.statuses };
  const types = (remembered.types ?? given.types) && { ...remembered.types, ...given.types };
  return { ...remembered, ...given, statuses, types, encoding: given.encoding };
}

function tableAt(header: Header, known: Knowledge): Table | undefined {
  const mapping = withRemembered(known.mapping, known.remembered.get(signatureOf(header.headers)));
  const mapped = layoutOf(mapping);
  const candidates = mapped ? [mapped] : layoutsFor(known);
  const layout = candidates.find((candidate) => lacking(candidate, header.headers).length === 0);
  if (!layout) return undefined;

  const columns = columnsOf(layout, header.headers);
  for (const index of Object.values(columns)) {
    const name = header.headers[index];
    if (name !== undefined && header.headers.filter((other) => other.toLowerCase() === name.toLowerCase()).length > 1)
      throw new Unreadable(`Line ${header.line} has two columns named "${excerpt(name, 60)}". Rename or remove one.`);
  }
  const inUtc = layout.inUtc ?? /utc/i.test(header.headers[columns.date ?? -1] ?? "");
  return { ...header, layout, columns, mapping, inUtc };
}

export interface Search {
  table: Table | undefined;
  /** The table's header, else the row that looks most like one. */
  header: Header;
}

async function searchSheets(sheets: Sheet[], known: Knowledge): Promise<Search> {
  const wanted = known.mapping.sheet;
  let likeliest: { header: Header; words: number } | undefined;
  for (const sheet of sheets.filter(({ name }) => wanted === undefined || name === wanted))
    for (const row of await topRows(sheet)) {
      const header = asHeader(sheet, row);
      const table = tableAt(header, known);
      if (table) return { table, header };
      const words = header.headers.filter((text) => /^\P{N}*\p{L}\P{N}*$/u.test(text.slice(0, 200))).length;
      if (!likeliest || words > likeliest.words) likeliest = { header, words };
    }
  if (likeliest) return { table: undefined, header: likeliest.header };
  throw new Unreadable(
    wanted === undefined ? "The file has no rows." : `The workbook has no rows on a sheet "${wanted}".`,
  );
}

/** Where a file does not show its encoding, it has the one that was given for an earlier file with its headers. */
export async function searchTable(sheets: Sheet[], known: Knowledge): Promise<Search> {
  const guess = sheets[0]?.guess;
  if (!guess) return searchSheets(sheets, known);
  // A file in UTF-16 always shows it.
  const answered = new Set(
    [...known.remembered.values()].flatMap(({ encoding }) =>
      encoding && !encoding.startsWith("UTF-16") ? encoding : [],
    ),
  );
  for (const encoding of answered) {
    const search = await searchSheets([guess.instead(encoding)], { ...known, mapping: { ...known.mapping, encoding } });
    if (known.remembered.get(signatureOf(search.header.headers))?.encoding === encoding) return search;
  }
  return searchSheets(sheets, known);
}

/** Says which columns the nearest layout lacks. */
export function unrecognised({ sheet, line, headers }: Header, known: Knowledge): Unreadable {
  const doubtful = headers.find((name) => isInDoubt(sheet, name));
  if (doubtful) return encodingQuestion(`The header "${excerpt(doubtful, 60)}" on line ${line}`);
  const foreign = Object.values(PROVIDERS)
    .flatMap(({ layouts = [] }) => layouts)
    .find((layout) => lacking(layout, headers).length === 0);
  const mapped = layoutOf(known.mapping);
  const own = layoutsFor(known);
  const [missing = []] = (mapped ? [mapped] : own)
    .map((layout) => lacking(layout, headers))
    .sort((a, b) => a.length - b.length);
  const hint = foreign && !mapped ? ` It looks like a ${foreign.title}, which is not for this source.` : "";
  return new Unreadable(
    `The header on line ${line} has no column for: ${missing.join(", ")}.${hint} Say which column holds each field.`,
    "columns",
  );
}
