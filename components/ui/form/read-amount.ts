const MAX_DECIMALS = 6;
const MAX_DIGITS = 18;
const GROUPED = /^[1-9]\d{0,2}(?:(?:_\d{3})+|(?:_\d{2})+_\d{3})$/;

/** The plain decimal that `text` is, if `mark` is its decimal mark and one other character groups its thousands. */
function readWith(text: string, mark: "." | ","): string | undefined {
  const [whole = "", fraction = "", ...more] = text.split(mark);
  const grouped = whole.replaceAll(/[.,\s'’]/.exec(whole)?.[0] ?? "_", "_");
  const digits = grouped.replaceAll("_", "");
  const isSound = /^\d*$/.test(grouped) || GROUPED.test(grouped);
  if (more.length > 0 || !isSound || !/^\d*$/.test(fraction) || digits + fraction === "") return undefined;
  if (digits.length > MAX_DIGITS || fraction.length > MAX_DECIMALS) return undefined;
  return `${BigInt(digits)}${fraction && `.${fraction}`}`;
}

/** Every amount that a person may have meant: none for nonsense, and two for "1,234". */
export function readAmount(typed: string): string[] {
  const [, sign, text = ""] = /^\s*(?:([-−])|\+)?\s*(.*?)\s*$/s.exec(typed) ?? [];
  const readings = [readWith(text, "."), readWith(text, ",")].filter((reading) => reading !== undefined);
  return [...new Set(readings)].map((reading) => (sign ? `-${reading}` : reading));
}
