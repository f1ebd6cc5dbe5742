import type { Terms } from "@/db/formats/official";
import { MINUTE_MS } from "@/lib/kernel/durations";

/** A notification may take this long to arrive without anything being wrong. */
export const ON_ITS_WAY_MS = 5 * MINUTE_MS;

export const recentFrom = ({ asOf }: Terms): number => asOf - ON_ITS_WAY_MS;

/** What we learned after this, the official side need not know: a file may have been saved as its range ended. */
export const horizonOf = (terms: Terms): number =>
  terms.origin === "file" ? Math.min(terms.to, recentFrom(terms)) : recentFrom(terms);
