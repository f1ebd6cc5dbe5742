import { setImmediate as nextTurn } from "node:timers/promises";
import { analyse } from "chardet";
import iconv from "iconv-lite";
import Papa from "papaparse";
import { ENCODINGS, type Encoding } from "@/db/formats/encodings";
import { MAX_ROW_CHARS, SLICE_BYTES } from "./limits";
import type { OpenFile, Row, Sheet } from "./sheet";
import { Unreadable } from "./unreadable";

const SEPARATORS = ["\t", ";", ",", "|"];
const STATED_SEPARATOR = /^"?sep=([^"\r\n])"?[\r\n]/i;
const SAMPLE_ROWS = 200;

/** Only Unicode shows in the bytes. Between code pages the library goes by the language, and a table has few words. */
export function detectEncoding(head: Uint8Array): { encoding: Encoding; certain: boolean } {
  const name = analyse(head).find(({ name }) => name === "ASCII" || ENCODINGS.some((usual) => usual === name))?.name;
  return { encoding: ENCODINGS.find((usual) => usual === name) ?? "UTF-8", certain: name?.startsWith("UTF") ?? false };
}

/**
 * Picks the separator that splits off the most cells in rows as wide as a row of words. Title rows mislead Papa's own
 * guess.
 */
function guessSeparator(head: string): string {
  const cellsInEqualRows = (delimiter: string) => {
    const rows = Papa.parse<string[]>(head, { delimiter, preview: SAMPLE_ROWS }).data;
    const byWidth = new Map<number, number>();
    for (const { length } of rows) byWidth.set(length, (byWidth.get(length) ?? 0) + length - 1);
    const headers = rows.filter((cells) => cells.every((cell) => /\p{L}|^\s*$/u.test(cell)));
    return Math.max(0, ...headers.map(({ length }) => byWidth.get(length) ?? 0));
  };
  return SEPARATORS.toSorted((a, b) => cellsInEqualRows(b) - cellsInEqualRows(a))[0] ?? ",";
}

export async function* textOf(open: OpenFile, encoding: Encoding): AsyncGenerator<string> {
  const decoder = iconv.getDecoder(encoding);
  for await (const chunk of open())
    for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
      yield decoder.write(Buffer.from(chunk.subarray(start, start + SLICE_BYTES)));
      await nextTurn();
    }
  yield `${decoder.end() ?? ""}\n`;
}

const breaksIn = (cells: string[]): number =>
  cells.reduce((count, cell) => count + (cell.includes("\n") ? cell.split("\n").length - 1 : 0), 0);

async function* rowsOf(texts: AsyncIterable<string>, delimiter: string): AsyncGenerator<Row[]> {
  const parser = new Papa.Parser({ delimiter, newline: "\n" });
  let rest = "";
  let line = 1;
  let endedInReturn = false;
  const unclosedQuote = () => new Unreadable(`Line ${line} opens a quotation mark that is never closed.`);
  for await (const text of texts) {
    const input = rest + (endedInReturn ? text.replace(/^\n/, "") : text).replace(/\r\n?/g, "\n");
    endedInReturn = text.endsWith("\r");
    const { data, meta, errors } = parser.parse(input, 0, true) as Papa.ParseResult<string[]>;
    const mayHoldBreaks = input.includes('"');
    // A stray quotation mark makes Papa swallow the rows up to the next one.
    const damaged = new Set(errors.map(({ row }) => row));
    yield data.map((cells, index) => {
      const breaks = mayHoldBreaks ? breaksIn(cells) : 0;
      if (breaks > 0 && damaged.has(index)) throw unclosedQuote();
      const row = { line, cells };
      line += 1 + breaks;
      return row;
    });
    rest = input.slice(meta.cursor);
    if (rest.length > MAX_ROW_CHARS)
      throw new Unreadable(
        `Line ${line} is longer than ${MAX_ROW_CHARS} characters, or has an unclosed quotation mark.`,
      );
  }
  if (rest) throw unclosedQuote();
}

function sheetIn(open: OpenFile, head: Buffer, encoding: Encoding): Sheet {
  const sample = iconv.decode(head, encoding);
  if (sample.split("\0").length - 1 > Math.max(2, sample.length / 1000))
    throw new Unreadable("This is neither a CSV file nor an .xlsx workbook.", "encoding");
  const separator = STATED_SEPARATOR.exec(sample)?.[1] ?? guessSeparator(sample);
  return { name: "", countsFrom1904: false, rows: () => rowsOf(textOf(open, encoding), separator) };
}

export function csvSheet(open: OpenFile, head: Buffer, stated?: Encoding): Sheet {
  const instead = (encoding: Encoding) => sheetIn(open, head, encoding);
  if (stated) return instead(stated);
  const { encoding, certain } = detectEncoding(head);
  return { ...instead(encoding), guess: certain ? undefined : { encoding, instead } };
}
