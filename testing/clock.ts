import type { Sql } from "postgres";

/** Makes one database's clock read this far from the true time, and leaves the machine's alone. */
export const shiftDatabaseClock = (sql: Sql, ms: number) =>
  sql.unsafe(`create or replace function database_time() returns timestamptz language sql
    return clock_timestamp() + interval '${ms / 1000} seconds'`);
