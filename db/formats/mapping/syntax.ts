// A path says where a value is: `data.items[0].id` in the body, `header:x-event`, or a constant such as `=EUR`.
// Alternatives are separated by `|`, and the first that has a value is used.

const KEY = String.raw`(?:[^.[\]|\s"=][^.[\]|\s"]*|\["[^"|]+"\]|\[\d{1,4}\])`;
const BODY_PATH = new RegExp(String.raw`^${KEY}(?:(?:\.|(?=\[))${KEY})*$`);
export const HEADER = "header:";
export const HEADER_NAME = /^[\w!#$%&'*+.^`~-]+$/;

export const alternativesOf = (path: string): string[] => path.split("|").map((one) => one.trim());

export const isConstant = (path: string): boolean => path.startsWith("=");
export const readsHeader = (path: string): boolean => alternativesOf(path).some((one) => one.startsWith(HEADER));

export const isPath = (path: string): boolean =>
  alternativesOf(path).every((one) => {
    if (one.startsWith(HEADER)) return HEADER_NAME.test(one.slice(HEADER.length));
    return isConstant(one) ? one.length > 1 : BODY_PATH.test(one);
  });

export const PLACEHOLDER = /\{([^{}]*)\}/g;

/** The path that a placeholder other than {body} and {timestamp} reads. */
export function placeholderPath(name: string): string | undefined {
  if (name.startsWith("field:")) return name.slice("field:".length);
  return name.startsWith("header:") ? name : undefined;
}
