import { and, eq, sql, type SQL } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { arrayOf, isAnyOf } from "./bulk";
import type { Database } from "./client";
import type { Mode } from "./columns";
import { sources } from "./schema/sources";

interface Walk {
  /** Every source, if absent. */
  sourceId: number | undefined;
  mode?: Mode;
  /** The middle column of an index on (source, column, id), and the values of it that are wanted. */
  column: PgColumn;
  values: readonly string[];
  /** No lower bound on the id: the index cannot stop at one, so apply it to the result. */
  where?: SQL;
  limit: number;
}

/** The condition on `source` for the sources that a list covers. */
export const isWalked = ({ sourceId, mode }: Pick<Walk, "sourceId" | "mode">): SQL =>
  and(sourceId === undefined ? undefined : sql`source.id = ${sourceId}`, mode && sql`source.mode = ${mode}`) ??
  sql`true`;

/**
 * The condition that keeps the newest rows of each source and value, so that a page costs the same however rare they
 * are. The value is written as a range and sorted by, since with `=` the planner may walk the primary key instead.
 */
export function amongNewest(table: PgTable & { id: PgColumn; sourceId: PgColumn }, walk: Walk): SQL {
  const { column, values, where, limit } = walk;
  return sql`${table.id} = any(array(
    select newest.id
    from ${sources} as source, unnest(${arrayOf(values, "text")}) as wanted, lateral (
      select ${table.id} from ${table}
      where ${and(sql`${table.sourceId} = source.id and ${column} between wanted and wanted`, where)}
      order by ${column} desc, ${table.id} desc limit ${limit}
    ) newest
    where ${isWalked(walk)}
    order by newest.id desc limit ${limit}
  ))`;
}

/** One source, or each of a mode or of all by name: the indexes that begin with the source are no use without one. */
export async function ofSources(
  db: Database,
  column: PgColumn,
  { sourceId, mode }: Partial<Pick<Walk, "sourceId" | "mode">> = {},
): Promise<SQL> {
  if (sourceId !== undefined) return eq(column, sourceId);
  const all = await db
    .select({ id: sources.id })
    .from(sources)
    .where(mode && eq(sources.mode, mode));
  return isAnyOf(
    column,
    all.map(({ id }) => id),
  );
}
