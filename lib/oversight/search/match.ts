import { and, sql, type SQL } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { id } from "@/lib/kernel/api/fields";
import { startsWith } from "@/lib/kernel/api/searching";
import type { Context } from "@/lib/kernel/context";
import type { Hit } from "./hit";

const MIN_PREFIX_CHARS = 3;

export interface Query {
  text: string;
  /** The text as given, in upper case and in lower case. */
  spellings: string[];
  /** The text, if it could be one of Quittance's own ids. */
  id: string | undefined;
  limit: number;
}

export type Finder = (ctx: Context, query: Query) => Promise<Hit[]>;

export function toQuery(pasted: string, limit: number): Query {
  // An id is often copied out of JSON or an email, with what surrounds it.
  const text = pasted.replace(/^["'`<(“„\s]+|["'`>)”,;\s]+$/g, "") || pasted;
  const spellings = [...new Set([pasted, text, text.toUpperCase(), text.toLowerCase()])];
  return { text, spellings, id: id.safeParse(text).data, limit };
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
