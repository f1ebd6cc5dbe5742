// One server draws pages for many readers at once, so what differs between them is never kept in a module there.
import { createContext, use, useSyncExternalStore } from "react";
import type { Handover } from "./handover";
import { localeOf, ON_SERVER, type Visit } from "./visit";

type Served = Visit & Pick<Handover, "texts">;

export const ServedContext = createContext<Served | undefined>(undefined);

/** Not named as a hook, since `use` may be called anywhere in a render, and on the server nothing else runs. */
export function served(): Served {
  // eslint-disable-next-line react-hooks/rules-of-hooks
  const value = use(ServedContext);
  if (!value) throw new Error("This needs the root layout's providers around it.");
  return value;
}

const pageLocale = globalThis.document?.documentElement.dataset.locale ?? localeOf(undefined);

/** The reader's way of writing numbers and dates. Call it while drawing, never at the top of a module. */
export const readerLocale = () => (ON_SERVER ? served().locale : pageLocale);

let textsOfFirstFrame: Handover["texts"] = {};

export function repeatTexts(texts: Handover["texts"]): void {
  textsOfFirstFrame = texts;
}

/**
 * A text that Node and a browser may spell differently, such as "Sep" and "Sept". The browser's first frame repeats
 * the server's, since React would otherwise throw the page away, with whatever was typed into it.
 */
export function asServed(key: string, spell: () => string): string {
  if (!ON_SERVER) return textsOfFirstFrame[key] ?? spell();
  const { texts } = served();
  texts[key] ??= spell();
  return texts[key];
}

const never = () => () => {};

/** A fact that only the browser knows for sure, and that the server has guessed. */
export const useBrowserFact = (read: () => string, guess: string) => useSyncExternalStore(never, read, () => guess);

/** The address at which the reader has opened Quittance. */
export const useOrigin = () => useBrowserFact(() => window.location.origin, served().origin);
