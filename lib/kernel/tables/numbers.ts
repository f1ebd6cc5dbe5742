import type { FileFormat } from "@/db/formats/file-format";
import { MICRO_DIGITS } from "@/db/micros";
import { isCurrency } from "@/lib/kernel/money/currencies";
import type { Cell } from "./sheet";
import { AmbiguousCell, BadCell } from "./unreadable";

type DecimalMark = NonNullable<FileFormat["decimalMark"]>;

const INTEGER = /^-?\d{1,18}$/;
const PLAIN = /^-?\d{1,18}(?:\.\d\d?)?$/;
const WITH_COMMA = /^-?\d{1,18},\d\d?$/;
const CURRENCY_SIGN = /(?:[A-Z]{1,2}(?=\$))?\p{Sc}|zł|Kč|\b(?:kr|Ft|lei)\b\.?/giu;
/** As a Japanese or Chinese keyboard types digits and marks. */
const FULL_WIDTH = /[\uff01-\uff5e]/g;
const SIGNED = /^(?:\((.+)\)|-(.+)|(.+)-|\+?(.+))$/;
const SCIENTIFIC = /^(-?)(\d)(?:[.,](\d+))?E([+-]?\d\d?)$/i;
const EITHER_WAY = /^[1-9]\d{0,2}[.,]\d{3}$/;
/** Groups of three, or of two before the last as in India. A space stands for any kind of space or apostrophe. */
const WRITTEN_WITH = {
  ".": /^(\d*|[1-9]\d{0,2}(?:[, ]\d{2,3})*[, ]\d{3})(?:\.(\d*))?$/,
  ",": /^(\d*|[1-9]\d{0,2}(?:[. ]\d{3})+)(?:,(\d*))?$/,
};
/** A spreadsheet keeps this many significant digits. Further digits are the noise of binary fractions. */
const SPREADSHEET_DIGITS = 15;
const MARK_NAMES = { ".": "point", ",": "comma" };

function splitSign(text: string): { sign: string; digits: string } {
  const bare = text
    .replace(FULL_WIDTH, (character) => character.normalize("NFKC"))
    .replace(/[A-Za-z]{3}/, (code) => (isCurrency(code.toUpperCase()) ? "" : code))
    .replace(CURRENCY_SIGN, "")
    .replace(/[\u2212\u2013]/, "-")
    .replace(/[\s'’]+/g, " ")
    .trim();
  const [, bracketed, leading, trailing, positive] = SIGNED.exec(bare) ?? [];
  return { sign: positive ? "" : "-", digits: (bracketed ?? leading ?? trailing ?? positive ?? "").trim() };
}

const signsByCurrency = new Map<string, string>();

function signOf(currency: string): string {
  let sign = signsByCurrency.get(currency);
  if (sign === undefined) {
    const format = new Intl.NumberFormat("en", { style: "currency", currency, currencyDisplay: "narrowSymbol" });
    sign = format.formatToParts(0).find(({ type }) => type === "currency")?.value ?? "";
    signsByCurrency.set(currency, sign);
  }
  return sign.toUpperCase();
}

/** Whether an amount is written with the code or the sign of another currency, as €7.00 is in a row of dollars. */
function namesOtherCurrency(text: string, currency: string): boolean {
  const code = /[A-Z]{3}/.exec(text.toUpperCase())?.[0];
  if (code && isCurrency(code)) return code !== currency;
  const written = text.normalize("NFKC").match(CURRENCY_SIGN)?.[0].toUpperCase();
  const own = signOf(currency);
  // US$, C$ and CA$ begin as their codes do.
  return !(
    written === undefined ||
    own.endsWith(written.replace(/\.$/, "")) ||
    (own === "$" && written[0] === currency[0])
  );
}

function plainDecimal(sign: string, whole: string, fraction: string): string {
  const decimals = fraction.slice(0, MICRO_DIGITS);
  if (whole.length > 18) throw new BadCell("is too large for an amount");
  if (/[1-9]/.test(fraction.slice(MICRO_DIGITS))) throw new BadCell(`has more than ${MICRO_DIGITS} decimals`);
  return `${sign}${whole || "0"}${decimals && "."}${decimals}`;
}

function fromNumber(value: number): string {
  const text = value.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: SPREADSHEET_DIGITS });
  const [whole = "", fraction = ""] = text.replace("-", "").split(".");
  return plainDecimal(value < 0 ? "-" : "", whole, fraction);
}

/** A spreadsheet rounds what it writes in this form, so it counts only while it still reaches the cents. */
function fromScientific([, sign = "", unit = "", decimals = "", exponent]: RegExpExecArray): string {
  const shift = Number(exponent);
  if (decimals.length - shift < 2) throw new BadCell("is in scientific notation, which has rounded it");
  if (shift < 0) return plainDecimal(sign, "0", "0".repeat(-shift - 1) + unit + decimals);
  return plainDecimal(sign, unit + decimals.slice(0, shift), decimals.slice(shift));
}

/** Reads the amounts of one file. The first that shows its decimal mark decides for all, and any other is refused. */
export class NumberReader {
  constructor(public mark?: DecimalMark) {}

  /** Gives a plain decimal, such as "-1234.5". */
  read(cell: Cell, currency?: string): string {
    if (typeof cell === "number") return PLAIN.test(String(cell)) ? String(cell) : fromNumber(cell);
    return (this.mark === "." ? PLAIN : INTEGER).test(cell) ? cell : this.readWritten(cell, currency);
  }

  private readWritten(text: string, currency: string | undefined): string {
    if (this.mark === "," && WITH_COMMA.test(text)) return text.replace(",", ".");
    if (currency && namesOtherCurrency(text, currency)) throw new BadCell(`is not in the row's currency, ${currency}`);

    const scientific = SCIENTIFIC.exec(text);
    if (scientific) return fromScientific(scientific);
    const { sign, digits } = splitSign(text);
    const fitting = ([".", ","] as const).filter((mark) => /\d/.test(digits) && WRITTEN_WITH[mark].test(digits));
    const [first] = fitting;
    if (!first) throw new BadCell("is not an amount");
    if (fitting.length === 1) this.mark ??= first;
    if (!this.mark && EITHER_WAY.test(digits)) {
      const readings = `${digits.replace(/\D/, "")} or ${digits.replace(",", ".")}`;
      throw new AmbiguousCell(
        `may be ${readings}, and no other amount shows which. Say which decimal mark the file uses`,
        "decimalMark",
      );
    }
    const mark = this.mark ?? first;
    const [matched, whole = "", fraction = ""] = WRITTEN_WITH[mark].exec(digits) ?? [];
    if (!matched)
      throw new BadCell(`has a decimal ${MARK_NAMES[first]}, but the file's decimal mark is a ${MARK_NAMES[mark]}`);
    return plainDecimal(sign, whole.replace(/\D/g, ""), fraction);
  }
}
