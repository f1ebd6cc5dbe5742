// A payment whose notification was unreadable or rejected has no record. Only the stored body names it.
import { CLOSENESS } from "@/lib/registers/search-terms/terms";
import { loadSources } from "@/lib/registers/sources/find";
import { priced, type Hit } from "./hit";
import { closenessOf, type Finder } from "./match";
import { onceEach, readTrouble, type Trouble } from "./trouble";
import { findUnprocessed } from "./unprocessed";

/** Tells an id, a reference or an address from a word that any body may hold. */
const IDENTIFYING = /^(?=.*[\d@]).{4,}$/;

const WHY: Record<Trouble["kind"], (source: string) => string> = {
  invalid: (source) => `a notification from ${source} names this, but it needs a person.`,
  conflict: (source) => `a notification from ${source} names this, but came under the id of another.`,
  rejected: (source) => `a request to ${source} names this, but failed verification.`,
};

/** A body holds much besides, so a match in one is never exact, and ranks below a record that has the text whole. */
export const findUnbooked: Finder = async (ctx, query) => {
  const idsOf = (kind: "notification" | "rejection") => [...(query.matches.get(kind)?.keys() ?? [])];
  const troubles = onceEach(await readTrouble(ctx, idsOf("notification"), idsOf("rejection")));
  const sources = await loadSources(ctx, troubles);
  return troubles.map(({ kind, id, sourceId, externalId, at, open }): Hit => {
    const { name, slug, mode } = sources(sourceId);
    const shownAs = kind === "rejected" ? "rejection" : "notification";
    return {
      kind: shownAs,
      id,
      title: externalId ?? name,
      detail: open ? `Not booked: ${WHY[kind](name)}` : "Not booked, and a person has dealt with it.",
      status: kind === "rejected" ? "rejected" : "exception",
      ...priced(),
      mode,
      at,
      page: kind === "rejected" ? `/rejections?source=${slug}` : `/inbox/${id}`,
      exact: false,
      closeness: Math.max(closenessOf(query, shownAs, id), CLOSENESS.amount),
    };
  });
};

export const findQueued: Finder = async (ctx, query) => {
  if (!IDENTIFYING.test(query.text)) return [];
  const rows = await findUnprocessed(ctx, query.spellings, query.limit);
  const sources = await loadSources(ctx, rows);
  return rows.map(({ id, sourceId, externalId, state, at }) => ({
    kind: "notification",
    id,
    title: externalId,
    detail: `Not booked: a notification from ${sources(sourceId).name} names this, but it has not been processed yet.`,
    status: state,
    ...priced(),
    mode: sources(sourceId).mode,
    at: new Date(at),
    page: `/inbox/${id}`,
    exact: false,
    closeness: CLOSENESS.amount,
  }));
};
