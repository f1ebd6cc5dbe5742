import { sql, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { arrayOf } from "@/db/bulk";
import type { SearchedKind } from "@/db/schema/search";
import type { Context } from "@/lib/kernel/context";

const LAST_CHARACTER = "\u{10ffff}";
const LEAST_START_CHARS = 2;

export interface Sought {
  kinds: readonly SearchedKind[];
  terms: string[];
  /** Whether a term that only begins with one of them matches too. */
  asStart: boolean;
  /** Whether the terms that describe a customer count. */
  personal: boolean;
}

export interface TermMatch extends Record<string, unknown> {
  kind: SearchedKind;
  recordId: string;
  term: string;
  rank: number;
  personal: boolean;
}

/** The last term that a sought one matches. An amount matches only itself. */
const endOf = (term: string, { asStart }: Sought): string =>
  asStart && term.length >= LEAST_START_CHARS && !term.startsWith("=") ? term + LAST_CHARACTER : term;

export const isMatch = (match: TermMatch, sought: Sought): boolean =>
  sought.kinds.includes(match.kind) &&
  (sought.personal || !match.personal) &&
  sought.terms.some((term) => (endOf(term, sought) === term ? match.term === term : match.term.startsWith(term)));

function ranges(sought: Sought): SQL {
  const ends = sought.terms.map((term) => endOf(term, sought));
  return sql`unnest(${arrayOf(sought.terms, "text")}, ${arrayOf(ends, "text")}) as sought(first, last)`;
}

/** At most `limit` matches for each kind, term and privacy: whole matches first, then by rank, then the newest. */
export async function lookUpTerms(ctx: Context, sought: Sought, limit: number): Promise<TermMatch[]> {
  if (sought.terms.length === 0) return [];
  return ctx.db.execute<TermMatch>(sql`
    select found.* from unnest(${arrayOf(sought.kinds, "text")}) as asked(kind),
      unnest(${arrayOf(sought.personal ? [false, true] : [false], "boolean")}) as allowed(personal),
      ${ranges(sought)}, lateral (
        select kind, record_id as "recordId", term, rank, personal from search_terms
        where kind = asked.kind and personal = allowed.personal and term between sought.first and sought.last
        order by term, rank, record_id desc nulls last limit ${limit}
      ) found`);
}

/** Whether one record matches. `offset 0` keeps it one probe of the index by record, however common the text. */
export const hasTerm = (recordId: PgColumn, sought: Sought): SQL => sql`exists (
  select from (select term, personal from search_terms where record_id = ${recordId} offset 0) own, ${ranges(sought)}
  where own.term between sought.first and sought.last and (${sought.personal} or not own.personal) offset 0)`;
