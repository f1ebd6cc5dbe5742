import { excerpt } from "@/lib/kernel/text";

const MAX_FAULT_CHARS = 300;
const QUOTED = /"[^"]*"/g;

/** A cause without its quoted values, ids and figures, which is what its like have in common. */
export const faultOf = (cause: string): string =>
  excerpt(cause, MAX_FAULT_CHARS)
    .replace(QUOTED, "…")
    .replace(/\S+/g, (word) => (/\d/.test(word) ? "…" : word));
