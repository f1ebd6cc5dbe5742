// How a text becomes search terms. Case, accents, spaces and punctuation make no difference.
import { toDecimal, type Micros } from "@/db/micros";

/** How well a record answers a search, best first. The last is no rank of a term: the text only begins one. */
export const CLOSENESS = { reference: 0, referenceWord: 1, value: 2, amount: 3, word: 4, inside: 5, start: 6 } as const;

const TERM_CHARS = 48;
/** Within the end of a reference, a term begins at every character. Before that, as in a UUID, at every word. */
const REFERENCE_END_CHARS = 16;
const LEAST_INSIDE_CHARS = 3;
const MAX_WORDS = 8;

export interface Term {
  term: string;
  rank: number;
}

/** Letters that Unicode does not take apart into a plain one and a mark. */
const PLAIN_LETTERS: Record<string, string> = { ł: "l", ø: "o", đ: "d", ß: "ss", æ: "ae", œ: "oe", ı: "i", ς: "σ" };
const WORD = /\p{L}+|\p{N}+/gu;

/** A run of digits is a word of its own, as 7001 is in ZAM7001. */
export function wordsOf(text: string): string[] {
  const plain = /^[ -~]*$/.test(text)
    ? text.toLowerCase()
    : text
        .normalize("NFKD")
        .toLowerCase()
        .replace(/\p{M}/gu, "")
        .replace(/[łøđßæœıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
  return plain.match(WORD) ?? [];
}

/** Cut between characters, since half a surrogate pair cannot be stored. */
const bounded = (term: string): string => (term.length > TERM_CHARS ? [...term].slice(0, TERM_CHARS).join("") : term);

export const termOf = (text: string): string => bounded(wordsOf(text).join(""));

/** No text gives this term, since it holds a sign. */
export const amountTerm = (amount: Micros, currency = ""): Term => ({
  term: `=${toDecimal(amount < 0n ? -amount : amount)}${currency}`,
  rank: CLOSENESS.amount,
});

const tailsOf = (words: string[]): string[] =>
  words.slice(1, MAX_WORDS).map((_, index) => bounded(words.slice(index + 1).join("")));

const ranked = (terms: string[], rank: number): Term[] => terms.flatMap((term) => (term ? { term, rank } : []));

/** Found only from its start. */
export const wholeTerms = (text: string): Term[] => ranked([termOf(text)], CLOSENESS.value);

/** Found from the start of any word, but for a short last one such as "com". */
export function textTerms(text: string): Term[] {
  const tails = tailsOf(wordsOf(text)).filter((tail) => tail.length > 3 || /^\d{2}/.test(tail));
  return [...wholeTerms(text), ...ranked(tails, CLOSENESS.word)];
}

/** Also found without its middle names. */
export function nameTerms(name: string): Term[] {
  const words = wordsOf(name);
  const short = words.length > 2 ? [bounded(`${words[0]}${words.at(-1)}`)] : [];
  return [...wholeTerms(name), ...ranked([...tailsOf(words), ...short], CLOSENESS.word)];
}

/** Found by any part. A number within it, as 14 in FV/14/2027, ranks above a longer one that begins alike. */
export function referenceTerms(reference: string): Term[] {
  const words = wordsOf(reference);
  const written = reference.split(/[^\p{L}\p{N}]+/u);
  const numbers = written.filter((word) => /^\d+$/.test(word)).slice(0, MAX_WORDS);
  const end = [...words.join("")].slice(-REFERENCE_END_CHARS);
  const insides = end.slice(0, 1 - LEAST_INSIDE_CHARS).map((_, index) => end.slice(index).join(""));
  // Letters and digits that take turns are one code, not many words.
  const parts = words.length > written.length + 1 ? written.map(termOf).filter(Boolean) : words;
  return [
    ...ranked([termOf(reference)], CLOSENESS.reference),
    ...ranked([...tailsOf(parts), ...numbers.map(bounded)], CLOSENESS.referenceWord),
    ...ranked(insides, CLOSENESS.inside),
  ];
}

/** What to look for. A name may be given surname first. */
export function soughtTerms(text: string): string[] {
  const words = wordsOf(text);
  const turned = /^\p{L}+,? \p{L}+$/u.test(text) ? [bounded(words.toReversed().join(""))] : [];
  return [...new Set([termOf(text), ...turned])].filter(Boolean);
}
