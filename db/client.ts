import type { PgDatabase } from "drizzle-orm/pg-core";
import { drizzle, type PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";
import postgres from "postgres";

/** The pool, or a transaction on one of its connections. */
export type Database = PgDatabase<PostgresJsQueryResultHKT>;

/** A transaction, for what is worthless outside one, such as a lock. */
export type DatabaseTransaction = Parameters<Parameters<Database["transaction"]>[0]>[0];

const TIMESTAMPTZ_OID = 1184;
const CONNECT_TIMEOUT_SECONDS = 5;
const MAX_RECONNECT_WAIT_SECONDS = 1;

export function openPool(url: string, options: postgres.Options<Record<string, never>>): postgres.Sql {
  return postgres(url, {
    connect_timeout: CONNECT_TIMEOUT_SECONDS,
    backoff: (retries) => Math.min(retries / 10, MAX_RECONNECT_WAIT_SECONDS),
    onnotice: () => {},
    ...options,
    connection: { application_name: "quittance", ...options.connection },
  });
}

export function databaseOn(client: postgres.Sql): Database {
  const db = drizzle(client, { casing: "snake_case" });
  // Drizzle switches this serializer off, after which a Date in its `sql` tag throws.
  client.options.serializers[TIMESTAMPTZ_OID] = (value: unknown) =>
    value instanceof Date ? value.toISOString() : value;
  return db;
}

export function connect(url: string, poolSize: number): { db: Database; client: postgres.Sql } {
  // A pooler in transaction mode keeps no named statement, and may never answer a query that was sent behind another.
  const client = openPool(url, { max: poolSize, prepare: false, max_pipeline: 1 });
  return { db: databaseOn(client), client };
}
