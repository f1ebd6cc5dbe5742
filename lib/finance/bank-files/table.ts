// Finds the header row of a bank's CSV file or workbook, and the mapping that reads what is under it.
import type { BankColumns, BankMapping } from "@/db/formats/bank";
import { accountKey, compact } from "@/lib/books/bank-accounts/number";
import type { Columns } from "@/lib/kernel/tables/cells";
import type { Header } from "@/lib/kernel/tables/rows";
import { topRows } from "@/lib/kernel/tables/settled-rows";
import { cellText, plainWord, type Row, type Sheet } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt, shortHash } from "@/lib/kernel/text";
import { suggestColumns, type Field } from "./columns";

/** A shorter number could be found in any title. */
const LEAST_TELLING_KEY_CHARS = 10;

export interface Known {
  mapping: BankMapping;
  /** The mappings of earlier tables, by their layout. */
  remembered: Map<string, BankMapping>;
  accounts: { number: string; key: string; currency: string }[];
}

export interface Table extends Columns<Field> {
  layout: string;
  mapping: BankMapping;
}

/** Without the letters that an encoding could change, so that a file is known before its encoding is. */
const layoutOf = (headers: string[]): string => shortHash(headers.map(compact).filter(Boolean).sort().join());

function indexesOf(columns: BankColumns, headers: string[]): Table["columns"] | undefined {
  const spellings = [(name: string) => name, plainWord, compact];
  const indexOf = (name: string) =>
    spellings.map((spell) => (spell(name) ? headers.map(spell).indexOf(spell(name)) : -1)).find((index) => index >= 0);
  const indexes = Object.entries(columns).flatMap(([field, name]) => (name ? [[field, indexOf(name)] as const] : []));
  return indexes.every(([, index]) => index !== undefined) ? Object.fromEntries(indexes) : undefined;
}

/** Two accounts at one bank share a layout, so the account is never remembered: it is given, or a title names it. */
function accountOf({ mapping, accounts }: Known, titles: Row[]): Pick<BankMapping, "account" | "currency"> {
  const title = compact(titles.flatMap(({ cells }) => cells).join());
  const isMeant = ({ key }: { key: string }) =>
    mapping.account
      ? key === accountKey(mapping.account)
      : key.length >= LEAST_TELLING_KEY_CHARS && title.includes(key);
  const meant = accounts.filter(isMeant);
  const [first, second] = meant;
  return {
    account: mapping.account ?? (meant.every(({ key }) => key === first?.key) ? first?.number : undefined),
    currency: mapping.currency ?? (second ? undefined : first?.currency),
  };
}

function tableAt(header: Header, titles: Row[], known: Known): Table | undefined {
  const layout = layoutOf(header.headers);
  const remembered = known.remembered.get(layout);
  const chosen = known.mapping.columns ?? remembered?.columns;
  const columns = chosen && indexesOf(chosen, header.headers);
  if (!columns) return undefined;
  // Numbers and dates depend on who saved the file, so each settles its own.
  const encoding = known.mapping.encoding ?? (header.sheet.guess && remembered?.encoding);
  const sheet = (encoding && header.sheet.guess?.instead(encoding)) || header.sheet;
  const mapping = { ...known.mapping, ...accountOf(known, titles), columns: chosen, encoding };
  return { ...header, sheet, columns, inUtc: true, layout, mapping };
}

/** Gives the table if there is a mapping for it, and else the row that looks most like a header. */
export async function searchTable(sheets: Sheet[], known: Known) {
  const wanted = known.mapping.sheet;
  let likeliest: { header: Header; titles: Row[]; score: number } | undefined;
  for (const sheet of sheets.filter(({ name }) => wanted === undefined || name === wanted)) {
    const top = await topRows(sheet);
    for (const [index, { line, cells }] of top.entries()) {
      const [header, titles] = [{ sheet, line, headers: cells.map(cellText) }, top.slice(0, index)];
      const table = tableAt(header, titles, known);
      if (table) return { table, header: table, mapping: table.mapping };
      const words = header.headers.filter((text) => /^\P{N}*\p{L}\P{N}*$/u.test(text.slice(0, 200)));
      const score = words.length + 2 * Object.keys(suggestColumns(words)).length;
      if (!likeliest || score > likeliest.score) likeliest = { header, titles, score };
    }
  }
  if (!likeliest)
    throw new Unreadable(
      wanted === undefined ? "The file has no rows." : `The workbook has no rows on a sheet "${wanted}".`,
    );
  return {
    table: undefined,
    header: likeliest.header,
    mapping: { ...known.mapping, ...accountOf(known, likeliest.titles) },
  };
}

function unmapped({ line, headers }: Header, { columns }: BankMapping): Unreadable {
  const words = headers.map(plainWord);
  const lacking = Object.values(columns ?? {}).filter((name) => name && !words.includes(plainWord(name)));
  const fault = columns
    ? `The header on line ${line} has no column named ${excerpt(lacking.join(", "), 200)}.`
    : "This is not MT940, camt.053 or OFX, so it is read as a table.";
  return new Unreadable(`${fault} Say which column holds each field.`, "columns");
}

export async function findTable(sheets: Sheet[], known: Known): Promise<Table> {
  const { table, header } = await searchTable(sheets, known);
  if (!table) throw unmapped(header, known.mapping);
  return table;
}
