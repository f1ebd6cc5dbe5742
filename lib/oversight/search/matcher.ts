import type { Context } from "@/lib/kernel/context";
import { isMatch, lookUpTerms, type Sought, type TermMatch } from "@/lib/registers/search-terms/look-up";
import { describeRecords } from "./describe";
import { newestQueued } from "./keep-terms";

/** So many of the records that wait to be indexed are read by each search. */
const MAX_UNINDEXED = 200;

export type Matcher = (sought: Sought, limit: number) => Promise<TermMatch[]>;

/** Looks up terms in the index and in the records that have only just changed, so that those are found at once. */
export async function termMatcher(ctx: Context): Promise<Matcher> {
  const queued = await newestQueued(ctx, MAX_UNINDEXED);
  const fresh = await describeRecords(ctx, queued);
  const changed = new Set(queued.map(({ recordId }) => recordId));
  return async (sought, limit) => [
    ...fresh.filter((match) => isMatch(match, sought)),
    ...(await lookUpTerms(ctx, sought, limit)).filter(({ recordId }) => !changed.has(recordId)),
  ];
}
