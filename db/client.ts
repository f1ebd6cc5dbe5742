import type { PgDatabase } from "drizzle-orm/pg-core";
import { drizzle, type PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { IDLE_SECONDS, watchedSockets } from "./silence/watchdog";
import { preferringTls } from "./tls";

/** The pool, or a transaction on one of its connections. */
export type Database = PgDatabase<PostgresJsQueryResultHKT>;

/** A transaction, for what is worthless outside one, such as a lock. */
export type DatabaseTransaction = Parameters<Parameters<Database["transaction"]>[0]>[0];

const TIMESTAMPTZ_OID = 1184;
const CONNECT_TIMEOUT_SECONDS = 5;
const MAX_RECONNECT_WAIT_SECONDS = 1;
/** How long a query or a transaction waits for one of its pool's connections. */
const QUEUE_LIMIT_SECONDS = 30;

type PoolOptions = postgres.Options<Record<string, never>>;

export function openPool(givenUrl: string, options: PoolOptions): postgres.Sql {
  const url = preferringTls(givenUrl);
  const client: postgres.Sql = postgres(url, {
    socket: watchedSockets({ url, client: () => client }, CONNECT_TIMEOUT_SECONDS * 1000),
    connect_timeout: CONNECT_TIMEOUT_SECONDS,
    queue_timeout: QUEUE_LIMIT_SECONDS,
    idle_timeout: IDLE_SECONDS,
    backoff: (retries) => Math.min(retries / 10, MAX_RECONNECT_WAIT_SECONDS),
    onnotice: () => {},
    ...options,
    connection: { application_name: "quittance", ...options.connection },
  });
  return client;
}

export function databaseOn(client: postgres.Sql): Database {
  const db = drizzle(client, { casing: "snake_case" });
  // Drizzle switches this serializer off, after which a Date in its `sql` tag throws.
  client.options.serializers[TIMESTAMPTZ_OID] = (value: unknown) =>
    value instanceof Date ? value.toISOString() : value;
  return db;
}

export interface Connected {
  db: Database;
  client: postgres.Sql;
}

export function connect(url: string, poolSize: number, options: PoolOptions = {}): Connected {
  // A pooler in transaction mode keeps no named statement, and may never answer a query that was sent behind another.
  const client = openPool(url, { max: poolSize, prepare: false, max_pipeline: 1, ...options });
  return { db: databaseOn(client), client };
}
