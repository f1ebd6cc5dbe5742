// Finds a reference in a transfer's text, whatever its case, spacing and line breaks, and says how surely it stands there.
import { compact } from "@/lib/books/bank-accounts/number";

const ANCHOR_CHARS = 16;
const MAX_RUNS = 400;
const MAX_WORDS_IN_NAME = 4;
const MAX_GAP_CHARS = 5;

/** What `anchor_of` gives in the database. */
export const anchorOf = (reference: string): string =>
  (reference.replace(/\D/g, "") || compact(reference)).slice(0, ANCHOR_CHARS);

function joinedRuns(runs: string[], maxRuns: number): string[] {
  const anchors: string[] = [];
  for (let start = 0; start < Math.min(runs.length, MAX_RUNS); start++) {
    let joined = "";
    for (const run of runs.slice(start, start + maxRuns)) {
      joined += run;
      anchors.push(joined.slice(0, ANCHOR_CHARS));
      if (joined.length >= ANCHOR_CHARS) break;
    }
  }
  return anchors;
}

/** The anchors of all the references with digits that the text could hold. */
export const digitAnchorsIn = (text: string): string[] => joinedRuns(text.match(/\d+/g) ?? [], ANCHOR_CHARS);

/** The same for references without digits. */
export const wordAnchorsIn = (text: string): string[] =>
  joinedRuns(text.match(/[A-Za-z]+/g)?.map((word) => word.toUpperCase()) ?? [], MAX_WORDS_IN_NAME);

/** A text's letters and digits, and what stands before each. The last gap is the text's tail. */
export interface Scanned {
  chars: string;
  gaps: string[];
}

export const scan = (text: string): Scanned => ({ chars: compact(text), gaps: text.split(/[A-Za-z\d]/) });

/**
 * `loose`: its digits are grouped otherwise, or it touches its neighbour. `doubtful`: it may be a part of another
 * number, as FV/1 is of FV/1/2027.
 */
type Fit = "exact" | "loose" | "doubtful";
const FITS = ["exact", "loose", "doubtful", "none"] as const;
type Judgement = (typeof FITS)[number];

export interface Occurrence {
  start: number;
  end: number;
  fit: Fit;
  /** The word before it, in upper case. */
  label: string;
  /** The text holds nothing else, but perhaps the bank's remark in brackets. */
  isAlone: boolean;
  /** It could be a day or a month, as 1/12/2026 could. */
  isDateLike: boolean;
}

export const INVOICE_WORDS =
  /^(?:INV|INVOICES?|BILL|ORDER|REF|REFERENCE|NO|NR|NUMBER|NUMER|F|FV|FA|FVAT|VAT|FAKTUR[AYE]?|ZAMOWIENIE|RE|RG|RECHNUNG(?:EN|SNR|SNUMMER)?|FACTUUR|FACTURE|FACTURA|FATTURA)$/;
const JOINER = /^(?:\s*\/\s*|\n?[-._]\n?)$/;
const [DAY, MONTH, YEAR] = ["(?:0?[1-9]|[12]\\d|3[01])", "(?:0?[1-9]|1[0-2])", "20[2-4]\\d"];
const DATE = new RegExp(
  `^(?:(?:${DAY}\\D)?${MONTH}\\D${YEAR}|${DAY}\\D${MONTH}\\D[2-4]\\d|${YEAR}\\D${MONTH}(?:\\D${DAY})?|${YEAR}(?=(?:\\d\\d){1,2}$)${MONTH}${DAY}?)$`,
);

const isDigit = (char = ""): boolean => char >= "0" && char <= "9";

/** The run of letters that ends at `end`. */
function wordBefore({ chars, gaps }: Scanned, end: number): string {
  let start = end;
  while (start > 0 && !isDigit(chars[start - 1]) && (start === end || gaps[start] === "")) start--;
  return chars.slice(start, end);
}

function atStart(text: Scanned, start: number): Judgement {
  const [gap = "", previous] = [text.gaps[start], text.chars[start - 1]];
  if (previous === undefined || !(gap === "" || gap === "\n" || gap === "," || JOINER.test(gap))) return "exact";
  const beginsWithDigit = isDigit(text.chars[start]);
  if (isDigit(previous)) {
    if (gap === ",") return beginsWithDigit ? "loose" : "exact";
    return !beginsWithDigit ? "loose" : gap === "" ? "none" : "doubtful";
  }
  const word = wordBefore(text, start);
  // The reference may itself follow a label, but KFV/15 and PRO/FV/15 are other documents than FV/15.
  if (gap === "," || (INVOICE_WORDS.test(word) && (beginsWithDigit || word.length > 1))) return "exact";
  return gap === "\n" || (word.length > 4 && !/^(?:KOR|PRO)/.test(word)) ? "loose" : "doubtful";
}

function atEnd({ chars, gaps }: Scanned, end: number, prefix: string): Judgement {
  const [gap = "", next] = [gaps[end], chars[end]];
  if (next === undefined || !(gap === "" || gap === "\n" || JOINER.test(gap))) return "exact";
  const endsInDigit = isDigit(chars[end - 1]);
  if (isDigit(next)) return gap === "" && endsInDigit ? "none" : "doubtful";
  if (prefix && chars.startsWith(prefix, end)) return "loose";
  let letters = 1;
  while (letters < 4 && gaps[end + letters] === "" && /[A-Z]/.test(chars[end + letters] ?? "")) letters++;
  // A short suffix makes another number, as in FV/15/K. A word that follows without a space does not.
  return endsInDigit && (letters === 4 || gap === "\n") ? "loose" : "doubtful";
}

function inside(text: Scanned, start: number, reference: Scanned): Judgement {
  let judgement: Judgement = "exact";
  for (let index = 1; index < reference.chars.length; index++) {
    const [written = "", own = ""] = [text.gaps[start + index], reference.gaps[index]];
    if (written === own) continue;
    if (written.length > MAX_GAP_CHARS || /[,;]/.test(written)) return "none";
    if (!isDigit(reference.chars[index - 1]) || !isDigit(reference.chars[index])) continue;
    if (own === "" && written.trim() !== "") return "none";
    if (own === "" ? written !== "\n" : written === "" || written === "\n") judgement = "loose";
  }
  return judgement;
}

/** A Polish split payment has its invoice's whole number between /INV/ and /TXT/. */
const isFenced = ({ chars, gaps }: Scanned, start: number, end: number): boolean =>
  chars.endsWith("INV", start) &&
  chars.startsWith("TXT", end) &&
  [start - 3, start, end, end + 3].every((at) => gaps[at]?.includes("/"));

/** Digits in groups that run on before or after it are an account or a telephone number. */
const isAmongDigits = ({ chars, gaps }: Scanned, start: number, end: number): boolean =>
  gaps.slice(start + 1, end).includes(" ") &&
  ((gaps[start] === " " && isDigit(chars[start - 1])) || (gaps[end] === " " && isDigit(chars[end])));

export function findReference(text: Scanned, written: string): Occurrence[] {
  const reference = scan(written);
  const { chars } = reference;
  const prefix = /^[A-Z]*/.exec(chars)?.[0] ?? "";
  const isDateLike = !/[A-Z]/.test(chars) && DATE.test(written);
  const found: Occurrence[] = [];
  for (let start = chars ? text.chars.indexOf(chars) : -1; start >= 0; start = text.chars.indexOf(chars, start + 1)) {
    const end = start + chars.length;
    const judgements = [inside(text, start, reference)];
    if (!isFenced(text, start, end)) judgements.push(atStart(text, start), atEnd(text, end, prefix));
    if (/^\d+$/.test(written) && isAmongDigits(text, start, end)) judgements.push("doubtful");
    const fit = FITS.findLast((each) => judgements.includes(each)) ?? "none";
    const isAlone = start === 0 && (end === text.chars.length || (text.gaps[end] ?? "").includes("("));
    if (fit !== "none") found.push({ start, end, fit, label: wordBefore(text, start), isAlone, isDateLike });
  }
  return found;
}

/** One character is wrong, missing, added, or swapped with the next. */
function differsOnce(a: string, b: string): boolean {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const restsAgree = (skipA: number, skipB: number) => a.slice(at + skipA) === b.slice(at + skipB);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && restsAgree(2, 2);
  return isSwap || restsAgree(1, 1) || restsAgree(1, 0) || restsAgree(0, 1);
}

/** Gives a test of whether one slip makes `written` of a reference. FV/15 is not FV/1 with a stray digit after it. */
export function slipsInto(written: string): (reference: string) => boolean {
  const typed = compact(written);
  return (reference) => {
    const meant = compact(reference);
    return !typed.startsWith(meant) && differsOnce(typed, meant);
  };
}

/** Gives a test of whether the text has something one slip away from a reference, or its digits without its letters. */
export function resemblanceTo(text: string): (reference: string) => boolean {
  const words = text
    .replaceAll("\n", "")
    .split(/[\s,;]+/, MAX_RUNS)
    .map(compact);
  const pieces = words
    .flatMap((word, index) => [word, word + (words[index + 1] ?? "")])
    .filter((piece) => /\d/.test(piece));
  return (reference) => {
    const [own, digits] = [compact(reference), reference.replace(/\D/g, "")];
    return own.length > 3 && pieces.some((piece) => differsOnce(piece, own) || (digits.length > 2 && piece === digits));
  };
}
