// A path says where a value is: `data.items[0].id` in the body, `header:x-event`, or a constant such as `=EUR`.
// `links[rel=up]` picks from a list and `refunds[-1]` from its end. `href after "/"` cuts the text that is found.
// Alternatives are separated by `|`, and the first that has a value is used.

const NAME = String.raw`[^.[\]|\s"=][^.[\]|\s"]*`;
const PICK = String.raw`\[[^[\]|\s"=]+=[^[\]|"]+\]`;
const KEY = String.raw`(?:${NAME}|\["[^"|]+"\]|\[-?\d{1,4}\]|${PICK})`;
const BODY_PATH = new RegExp(String.raw`^${KEY}(?:(?:\.|(?=\[))${KEY})*$`);
const LAST_CUT = /\s(after|before)(?: (first|last))? "([^"|]+)"$/;
export const HEADER = "header:";
export const HEADER_NAME = /^[\w!#$%&'*+.^`~-]+$/;
/** Where a list of events is the body itself. */
export const WHOLE_BODY = ".";

export const alternativesOf = (path: string): string[] => path.split("|").map((one) => one.trim());

export const isConstant = (path: string): boolean => path.startsWith("=");
export const readsHeader = (path: string): boolean => alternativesOf(path).some((one) => one.startsWith(HEADER));

/** Keeps the text on one side of a mark. Unless the path says otherwise, that is the shortest such text. */
export interface Cut {
  side: "after" | "before";
  at: "first" | "last";
  mark: string;
}

/** One alternative that is not a constant, as the place that it reads and the cuts in their order. */
export function placeAndCuts(alternative: string): { place: string; cuts: Cut[] } {
  const found = alternative.endsWith('"') ? LAST_CUT.exec(alternative) : null;
  if (!found) return { place: alternative, cuts: [] };
  const [, side, at = side === "after" ? "last" : "first", mark] = found;
  const { place, cuts } = placeAndCuts(alternative.slice(0, found.index).trimEnd());
  return { place, cuts: [...cuts, { side, at, mark } as Cut] };
}

export const hasCuts = (path: string): boolean =>
  alternativesOf(path).some((one) => !isConstant(one) && placeAndCuts(one).cuts.length > 0);

export const isPath = (path: string): boolean =>
  alternativesOf(path).every((one) => {
    if (isConstant(one)) return one.length > 1;
    const { place } = placeAndCuts(one);
    return place.startsWith(HEADER) ? HEADER_NAME.test(place.slice(HEADER.length)) : BODY_PATH.test(place);
  });

export const PLACEHOLDER = /\{([^{}]*)\}/g;

/** The path that a placeholder other than {body}, {timestamp} and {secret} reads. */
export function placeholderPath(name: string): string | undefined {
  if (name.startsWith("field:")) return name.slice("field:".length);
  return name.startsWith("header:") ? name : undefined;
}
