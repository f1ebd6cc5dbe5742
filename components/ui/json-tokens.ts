export interface JsonToken {
  kind: "key" | "string" | "literal" | "punctuation";
  text: string;
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+/g;
const INDENT_DEPTH_MAX = 20;

/**
 * Lays JSON out by moving only its white space, so long numbers, escapes and repeated keys stay as they were sent.
 * Returns null for text that is not JSON.
 */
export function layOutJson(text: string): JsonToken[] | null {
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  let depth = 0;
  const newline = () => `\n${"  ".repeat(Math.min(depth, INDENT_DEPTH_MAX))}`;
  const opens = (token?: string) => token === "{" || token === "[";
  const closes = (token?: string) => token === "}" || token === "]";
  const punctuation = (text: string): JsonToken => ({ kind: "punctuation", text });

  return Array.from(text.match(TOKEN) ?? []).map((token, index, tokens) => {
    const next = tokens[index + 1];
    if (opens(token)) {
      depth += 1;
      return punctuation(closes(next) ? token : token + newline());
    }
    if (closes(token)) {
      depth -= 1;
      return punctuation(opens(tokens[index - 1]) ? token : newline() + token);
    }
    if (token === ",") return punctuation(token + newline());
    if (token === ":") return punctuation(": ");
    if (!token.startsWith('"')) return { kind: "literal", text: token };
    return { kind: next === ":" ? "key" : "string", text: token };
  });
}
