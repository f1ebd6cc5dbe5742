// The libraries that read workbooks hold a whole sheet, or at least all its texts, in memory. This streams both.
import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { MAX_COLUMNS, MAX_ROW_CHARS } from "./limits";
import { SharedStrings } from "./shared-strings";
import type { Cell, OpenFile, Row, Sheet } from "./sheet";
import { Unreadable } from "./unreadable";
import { openParts, type Parts, type XmlVisitor } from "./xlsx-parts";

const STRINGS_PART = "xl/sharedStrings.xml";
const MAX_SHEET = { rows: 1_048_576, columns: 16_384 };
const MAX_SHEETS = 1000;
/** Besides its sheets, a workbook relates to a handful of other parts. */
const MAX_RELATIONSHIPS = 2 * MAX_SHEETS;

async function visitWhole(parts: Parts, name: string, visitor: XmlVisitor): Promise<void> {
  const pieces = parts.visit(name, visitor);
  while (!(await pieces.next()).done) await nextTurn();
}

/** Gathers the value of each `element`, leaving out formulas and the phonetic guides of East Asian text. */
function valuesOf(element: string, onValue: (value: string) => void, onOpen?: XmlVisitor["open"]): XmlVisitor {
  let value = "";
  let inValue = false;
  let inGuide = false;
  return {
    open(tag, attributes) {
      if (tag === element) value = "";
      inGuide ||= tag === "rPh";
      inValue = !inGuide && (tag === "v" || tag === "t");
      onOpen?.(tag, attributes);
    },
    text(text) {
      if (inValue) value += text;
      if (value.length > MAX_ROW_CHARS) throw new Unreadable(`A cell is longer than ${MAX_ROW_CHARS} characters.`);
    },
    close(tag) {
      inValue = false;
      if (tag === "rPh") inGuide = false;
      if (tag === element) onValue(value);
    },
  };
}

function columnIndex(address: string): number {
  let index = 0;
  for (let at = 0; address.charCodeAt(at) >= 65; at++) index = index * 26 + address.charCodeAt(at) - 64;
  return index - 1;
}

function toCell(value: string, type: string, strings: SharedStrings): Cell {
  if (value === "") return "";
  if (type === "s") return strings.get(Number(value)) ?? "";
  if (type === "b") return value === "1" ? "true" : "false";
  return type === "n" && Number.isFinite(Number(value)) ? Number(value) : value;
}

async function* rowsOf(parts: Parts, name: string, strings: SharedStrings): AsyncGenerator<Row[]> {
  const rows: Row[] = [];
  let row: Row = { line: 0, cells: [] };
  let column = -1;
  let type = "n";
  let rowChars = 0;
  const onCell = (value: string) => {
    if (value === "") return;
    if (column >= MAX_COLUMNS) throw new Unreadable(`Row ${row.line} has more than ${MAX_COLUMNS} columns.`);
    while (row.cells.length < column) row.cells.push("");
    const cell = toCell(value, type, strings);
    if (typeof cell === "string") rowChars += cell.length;
    if (rowChars > MAX_ROW_CHARS) throw new Unreadable(`Row ${row.line} is longer than ${MAX_ROW_CHARS} characters.`);
    row.cells[column] = cell;
  };
  const pieces = parts.visit(
    name,
    valuesOf("c", onCell, (tag, { r: address, t = "n" }) => {
      if (tag === "c") {
        column = address ? columnIndex(address) : column + 1;
        type = t;
      }
      if (column >= MAX_SHEET.columns || row.line > MAX_SHEET.rows)
        throw new Unreadable("The workbook has more rows or cells than a spreadsheet can hold.");
      if (tag !== "row") return;
      rows.push(row);
      row = { line: Number(address) || row.line + 1, cells: [] };
      column = -1;
      rowChars = 0;
    }),
  );
  try {
    while (!(await pieces.next()).done) {
      yield rows.splice(0);
      await nextTurn();
    }
    yield [row];
  } finally {
    await pieces.return(undefined);
  }
}

const tooManySheets = () => new Unreadable(`The workbook has more than ${MAX_SHEETS} sheets.`);

async function sheetsOf(parts: Parts, strings: SharedStrings): Promise<Sheet[]> {
  const listed: Record<string, string>[] = [];
  let countsFrom1904 = false;
  await visitWhole(parts, "xl/workbook.xml", {
    open(tag, attributes) {
      if (tag === "workbookPr") countsFrom1904 = ["1", "true"].includes(attributes.date1904 ?? "");
      if (tag === "sheet" && (attributes.state ?? "visible") === "visible") listed.push(attributes);
      if (listed.length > MAX_SHEETS) throw tooManySheets();
    },
  });
  const targets = new Map<string | undefined, string>();
  await visitWhole(parts, "xl/_rels/workbook.xml.rels", {
    open(_, { Id, Target }) {
      if (Target) targets.set(Id, path.posix.resolve("/xl", Target).slice(1));
      if (targets.size > MAX_RELATIONSHIPS) throw tooManySheets();
    },
  });
  if (parts.has(STRINGS_PART)) await visitWhole(parts, STRINGS_PART, valuesOf("si", strings.add.bind(strings)));
  const taken = new Set<string>();
  return listed.map((attributes) => {
    const id = Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1];
    const part = targets.get(id);
    // Sheets that shared a part would have it read again for each of them.
    if (part && taken.has(part)) throw new Unreadable("The workbook is damaged: two of its sheets are the same part.");
    if (part) taken.add(part);
    return {
      name: attributes.name ?? "",
      countsFrom1904,
      rows: () => rowsOf(parts, part ?? "a sheet", strings),
    };
  });
}

/** A zip archive is read from its end, so the workbook is copied to a temporary folder for as long as `work` runs. */
export async function withWorkbook<T>(open: OpenFile, work: (sheets: Sheet[]) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(tmpdir(), "quittance-workbook-"));
  const strings = new SharedStrings(path.join(folder, "strings"));
  let parts: Parts | undefined;
  try {
    await pipeline(open(), createWriteStream(path.join(folder, "workbook")));
    parts = await openParts(path.join(folder, "workbook"));
    return await work(await sheetsOf(parts, strings));
  } finally {
    parts?.close();
    strings.close();
    await rm(folder, { recursive: true, force: true });
  }
}
