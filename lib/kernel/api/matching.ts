// A text may match a row in several ways. Statistics cannot tell a rare text from a common one, so the indexes are asked.
import { between, or, sql, type SQL } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { isAnyOf } from "@/db/bulk";
import type { Context } from "../context";
import { id } from "./fields";
import { startsWith } from "./searching";

/** With more matches than this, a walk from the newest row fills a page sooner than fetching them all. */
const MAX_NAMED = 1000;

type Table = PgTable & { id: PgColumn };

export interface Way {
  where: SQL | undefined;
  /** What its index begins with. Sorting by it keeps the planner on that index. */
  by: PgColumn | SQL;
}

export const byStart = (by: PgColumn, text: string): Way => ({ by, where: startsWith(by, text) });

/** As a range, since with `=` the planner drops the sorting. */
export const byValue = (by: PgColumn, value: unknown): Way => ({ by, where: between(by, value, value) });

/** Texts that are no ids are left out. */
export function byIds({ id: by }: Table, texts: string[]): Way {
  const ids = texts.filter((text) => id.safeParse(text).success);
  return { by, where: isAnyOf(by, ids) };
}

export const inAnyWay = (ways: Way[]): SQL | undefined => or(...ways.map(({ where }) => where));

async function fewMatches(ctx: Context, table: Table, ways: Way[]): Promise<string[] | undefined> {
  const limit = MAX_NAMED + 1;
  const each = ways.map(
    ({ where, by }) => sql`(select ${table.id} from ${table} where ${where} order by ${by} limit ${limit})`,
  );
  const rows = await ctx.db.execute<{ id: string }>(
    sql`select id from (${sql.join(each, sql` union all `)}) matches limit ${limit}`,
  );
  return rows.length < limit ? rows.map((row) => row.id) : undefined;
}

/** The condition for the rows that match in one of these ways. */
export async function matchingRows(ctx: Context, table: Table, ways: Way[]): Promise<SQL | undefined> {
  const ids = await fewMatches(ctx, table, ways);
  return ids ? isAnyOf(table.id, ids) : inAnyWay(ways);
}

/** The condition, on another table, that `column` names such a row. */
export async function namingMatch(ctx: Context, column: PgColumn, table: Table, ways: Way[]): Promise<SQL> {
  const ids = await fewMatches(ctx, table, ways);
  if (ids) return isAnyOf(column, ids);
  // Each row asks for its own, since `in` would first collect them all.
  return sql`(${column} is not null and (select true from ${table} where ${table.id} = ${column} and ${inAnyWay(ways)}))`;
}
