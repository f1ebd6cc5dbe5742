import { and, sql, type SQL } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { arrayOf } from "@/db/bulk";
import type { Role } from "@/db/schema/people";
import { SEARCHED_KINDS, type SearchedKind } from "@/db/schema/search";
import { id } from "@/lib/kernel/api/fields";
import { startsWith } from "@/lib/kernel/api/searching";
import type { Context } from "@/lib/kernel/context";
import { readAmounts } from "@/lib/registers/search-terms/amounts";
import type { Sought } from "@/lib/registers/search-terms/look-up";
import { soughtBy, unwrapped } from "@/lib/registers/search-terms/sought";
import { amountTerm, CLOSENESS } from "@/lib/registers/search-terms/terms";
import type { Hit } from "./hit";
import { termMatcher, type Matcher } from "./matcher";

const MIN_PREFIX_CHARS = 3;
/** One record may match by several of its terms. */
const TERMS_PER_HIT = 2;

export interface Query {
  text: string;
  /** The text as given, in upper case and in lower case. */
  spellings: string[];
  /** The text, if it could be one of Quittance's own ids. */
  id: string | undefined;
  limit: number;
  role: Role;
  matcher: Matcher;
  /** By kind and id, how closely each record's terms match. */
  matches: Map<SearchedKind, Map<string, number>>;
}

export type Finder = (ctx: Context, query: Query) => Promise<Hit[]>;

async function closestMatches(matcher: Matcher, sought: Sought, limit: number): Promise<Query["matches"]> {
  const matches: Query["matches"] = new Map();
  for (const { kind, recordId, term, rank } of await matcher(sought, limit * TERMS_PER_HIT)) {
    const ofKind = matches.get(kind) ?? new Map<string, number>();
    // The digits of "19.99" may be those of a reference too, but the amount is likelier meant.
    const isWhole = sought.terms.includes(term) && (sought.asStart || rank === CLOSENESS.amount);
    const closeness = isWhole ? rank : CLOSENESS.start + rank;
    matches.set(kind, ofKind.set(recordId, Math.min(closeness, ofKind.get(recordId) ?? Infinity)));
  }
  return matches;
}

export async function toQuery(ctx: Context, role: Role, pasted: string, limit: number): Promise<Query> {
  const text = unwrapped(pasted);
  const spellings = [...new Set([pasted, text, text.toUpperCase(), text.toLowerCase()])];
  const matcher = await termMatcher(ctx);
  const sought = soughtBy(text, role, SEARCHED_KINDS);
  const { amounts, currency } = readAmounts(text);
  const terms = [...sought.terms, ...amounts.map((amount) => amountTerm(amount, currency).term)];
  const matches = await closestMatches(matcher, { ...sought, terms }, limit);
  return { text, spellings, id: id.safeParse(text).data, limit, role, matcher, matches };
}

/** The ids of the records of a kind whose terms match, for `anyOf`. */
export const matchingTerms = ({ matches }: Query, kind: SearchedKind): SQL =>
  sql`select unnest(${arrayOf([...(matches.get(kind)?.keys() ?? [])], "uuid")})`;

export const closeAs = (closeness: number) => ({ closeness, exact: closeness <= CLOSENESS.amount });

/** How closely a record matches: by its id or one of its `names` as a whole, else by its terms, else only loosely. */
export function closenessOf(query: Query, kind: SearchedKind, id: string, ...names: (string | null)[]): number {
  return isExact(query, id, ...names) ? CLOSENESS.reference : (query.matches.get(kind)?.get(id) ?? CLOSENESS.start);
}

export const isExact = ({ spellings }: Query, ...values: (string | null)[]): boolean =>
  values.some((value) => value !== null && spellings.includes(value));

type Table = PgTable & { id: PgColumn };

/** The ids of the first rows in the order of an index, so that a common prefix costs no more than a rare one. */
export const firstIds = (table: Table, query: Query, where: SQL | undefined, order: SQL | PgColumn): SQL =>
  sql`(select ${table.id} from ${table} where ${where} order by ${order} limit ${query.limit})`;

/** Rows whose column starts with the text. A whole match sorts first. */
export const startingWith = (table: Table, column: PgColumn, query: Query, where?: SQL): SQL[] =>
  query.spellings.map((text) => {
    const matches = text.length < MIN_PREFIX_CHARS ? sql`${column} = ${text}` : startsWith(column, text);
    return firstIds(table, query, and(matches, where), column);
  });

/** The condition for the row with the query's id, and for the rows that the subqueries name. */
export const anyOf = (table: Table, query: Query, ...idLists: SQL[]): SQL =>
  sql`${table.id} = any(array(${sql.join([sql`select ${query.id ?? null}::uuid`, ...idLists], sql` union all `)}))`;
