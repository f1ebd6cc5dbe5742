// What every table has: a header row, rows under it, and perhaps a total.
import { cellText, columnLetters, type Row, type Sheet } from "./sheet";
import { Unreadable } from "./unreadable";

export interface Header {
  sheet: Sheet;
  line: number;
  headers: string[];
}

export const TOTAL_LABEL =
  /^(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|suma|summe|gesamt|gesamtsumme|razem|ogółem|łącznie|podsumowanie)(?![\p{L}\p{N}_-])/iu;

export const filledCount = ({ cells }: Row): number => cells.filter((cell) => cellText(cell) !== "").length;

/** A decimal comma outside quotation marks moves every later cell one to the right. */
export function checkWidth({ line, cells }: Row, { headers }: Header): void {
  const index = cells.findLastIndex((cell) => cellText(cell) !== "");
  if (index < headers.length) return;
  throw new Unreadable(
    `Line ${line} has a value in cell ${columnLetters(index)}${line}, beyond the header's ${headers.length} columns. A value that holds the separator needs quotation marks.`,
  );
}
