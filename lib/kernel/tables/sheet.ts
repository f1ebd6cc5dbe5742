import type { Encoding } from "@/db/formats/encodings";

/** A number is a workbook's numeric cell, which needs no guess at its format. */
export type Cell = string | number;

export interface Row {
  /** From 1: the line of a text file, or the row of a workbook. */
  line: number;
  cells: Cell[];
}

export interface Sheet {
  name: string;
  /** Some workbooks count their dates from 1904. */
  countsFrom1904: boolean;
  /** Of a text file whose bytes do not show its encoding: the likeliest one, and the same file read in another. */
  guess?: { encoding: Encoding; instead(encoding: Encoding): Sheet };
  /** Reads from the top on each call, in batches small enough to leave the event loop free. */
  rows(): AsyncGenerator<Row[]>;
}

/** Gives a file's bytes from the start on each call. */
export type OpenFile = () => AsyncIterable<Uint8Array>;

export const cellText = (cell: Cell | undefined): string =>
  typeof cell === "string" ? cell.trim() : String(cell ?? "");

/** Whether the text would be another if the file's encoding were, and nobody has said which it is. */
export const isInDoubt = ({ guess }: Sheet, text: string): boolean =>
  text.includes("\ufffd") || (guess !== undefined && guess.encoding !== "UTF-8" && /\P{ASCII}/u.test(text));

/** A spreadsheet's name for a column: A, B, ..., AA. */
export const columnLetters = (index: number): string =>
  (index < 26 ? "" : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

/** What is left of a header or a status word once case, accents, spaces and punctuation are set aside. */
export const plainWord = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replaceAll("ł", "l")
    .replace(/[^\p{L}\p{N}]/gu, "");
