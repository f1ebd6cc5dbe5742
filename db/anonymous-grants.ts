// Hosts that serve a schema over HTTP, as Supabase and PostgREST do, grant every new table in it to their visitors' roles.
import { sql } from "drizzle-orm";
import type { Database } from "./client";
import { isAtHome, isOwn } from "./home";

/** `authenticated` is anyone who signs up to the host's own app. */
const VISITORS = "'anon', 'anonymous', 'web_anon', 'authenticated'";

/** Rows of `relation` and `visitor` for the rows of `pg_class` that the caller's condition picks. Grantee 0 is PUBLIC. */
const GRANTS = `
  select distinct pg_class.oid::regclass::text as relation,
    case when grantee = 0 then 'public' else grantee::regrole::text end as visitor
  from pg_class, aclexplode(relacl)
  where grantee <> relowner and (grantee = 0 or pg_get_userbyid(grantee) in (${VISITORS}))`;

/** A statement for the transaction that has made tables, so that no visitor ever sees them. Names are plain words. */
export const withholdFromVisitors = (relations: string[]): string => `
  do $$ declare given record; begin
    for given in ${GRANTS} and pg_table_is_visible(pg_class.oid) and relname = any('{${relations.join(",")}}') loop
      execute format('revoke all on %s from %s cascade', given.relation, given.visitor);
    end loop;
  end $$;`;

export type Grant = { relation: string; visitor: string };

const isStaging = sql`(${isAtHome} and relname ~ '^staging_[0-9a-f]{32}_')`;

export const grantsToVisitors = (db: Database): Promise<Grant[]> =>
  db.execute<Grant>(sql`${sql.raw(GRANTS)} and (${isOwn} or ${isStaging}) order by 1, 2`);
