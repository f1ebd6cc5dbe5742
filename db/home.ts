// Quittance may share a database, and even a schema, with its host's own tables. This tells its own from theirs.
import { sql } from "drizzle-orm";
import type { MigrationMeta } from "drizzle-orm/migrator";
import { arrayOf } from "./bulk";
import type { Database, DatabaseTransaction } from "./client";

/** A table that every release has, and that nobody else is likely to. */
export const LANDMARK_TABLE = "payment_aliases";

export interface Home {
  schema: string;
  /** As SQL writes it. */
  quoted: string;
  isSetUp: boolean;
}

/** The schema on the search path that holds the tables; before there are any, the first. */
export async function findHome(db: Database): Promise<Home> {
  const [home] = await db.execute<{ schema: string; quoted: string; isSetUp: boolean }>(sql`
    select nspname as schema, quote_ident(nspname) as quoted, landmark.oid is not null as "isSetUp"
    from pg_namespace left join pg_class landmark on landmark.oid = to_regclass(${LANDMARK_TABLE})
    where case when landmark.oid is null then nspname = current_schema() else pg_namespace.oid = relnamespace end`);
  if (!home) throw new Error("The user's search_path has no schema that exists. Create one that the user owns.");
  return home;
}

const CREATED =
  /\bcreate\s+(?:(?:or\s+replace|unique|unlogged|constraint)\s+)*(table|sequence|view|index|function|trigger|type|statistics)\s+(?:if\s+not\s+exists\s+)?(?:"public"\.)?"?(\w+)|\brename\s+to\s+"?(\w+)/gi;

/** The name of everything that the migrations make. */
export function ownNames(migrations: MigrationMeta[]): Set<string> {
  const text = migrations.flatMap((migration) => migration.sql).join("\n");
  return new Set(["migrations", ...[...text.matchAll(CREATED)].map(([, , made, renamed]) => made ?? renamed ?? "")]);
}

/** Lists the tables, views and sequences of these names in `own_relations`, with the sequences that they own. */
export async function noteOwnRelations(db: DatabaseTransaction, names: Set<string>): Promise<void> {
  await db.execute(sql`
    with named as (
      select oid, relname from pg_class
      where relnamespace = (select oid from pg_namespace where nspname = current_schema())
        and relkind in ('r', 'p', 'v', 'S') and relname = any(${arrayOf([...names], "text")})
    )
    insert into own_relations
    select relname from named
    union select counter.relname from named
      join pg_depend on refobjid = named.oid and classid = 'pg_class'::regclass
      join pg_class counter on counter.oid = objid and counter.relkind = 'S'
    on conflict do nothing`);
}

/** A condition on `pg_class`: it is in the schema that holds the tables. */
export const isAtHome = sql`relnamespace = (select relnamespace from pg_class landmark where oid = to_regclass(${LANDMARK_TABLE}))`;

/** A condition on `pg_class`: it is Quittance's. */
export const isOwn = sql`(${isAtHome} and relname::text in (select name from own_relations))`;

/** Queries name no schema, so a table of the same name earlier on the search path would be used in its place. */
export async function refuseHiddenTables(db: Database): Promise<void> {
  const [hidden] = await db.execute<{ name: string; schema: string }>(sql`
    select relname as name, relnamespace::regnamespace::text as schema from pg_class
    where ${isOwn} and not pg_table_is_visible(oid) limit 1`);
  if (hidden)
    throw new Error(
      `Another schema's table "${hidden.name}" hides Quittance's own. Put ${hidden.schema} first in the user's search_path.`,
    );
}
