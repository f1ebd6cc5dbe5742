// Asks Postgres, on a new connection, what it is working on. That tells a slow statement from a silent connection.
import { setTimeout as sleep } from "node:timers/promises";
import postgres, { type Sql } from "postgres";
import type { Owed } from "./lines";

const ANSWER_LIMIT_MS = 4000;
/** Behind a pooler, a younger statement may be anybody's. */
const LEAST_AGE_MS = 500;
const SLACK_MS = 1000;
const TELLING_CHARS = 200;

/** Whether Postgres is at work for the connection with this process id. */
export type Workload = (pid: number, owed: Owed) => boolean;

/** Postgres shows only the start of a long statement, and a pooler may put a comment before it. */
const mayBeAmong = (shown: string, statements: Owed["statements"]): boolean =>
  statements.some((sent) => sent === null || sent.startsWith(shown) || shown.includes(sent.slice(0, TELLING_CHARS)));

async function readWorkload(client: Sql): Promise<Workload> {
  const rows = await client<{ pid: number; own: boolean; age: number | null; query: string }[]>`
    select pid, pid = pg_backend_pid() as own, query,
      extract(epoch from clock_timestamp() - query_start)::float * 1000 as age
    from pg_stat_activity
    where datname = current_database() and usename = session_user
      and state in ('active', 'disabled') and wait_event_type is distinct from 'Client'`;
  if (rows.some(({ pid, own }) => own && pid === rows.state.pid)) return (pid) => rows.some((row) => row.pid === pid);
  // A pooler hides which backend serves whom, so any with the same text and about the right age may be the one.
  return (_, { sentAt, statements }) => {
    const mostAgeMs = performance.now() - sentAt + SLACK_MS;
    return rows.some(
      ({ own, age, query }) =>
        !own && (age === null || (age >= LEAST_AGE_MS && age <= mostAgeMs && mayBeAmong(query, statements))),
    );
  };
}

/** Undefined if Postgres did not say. A server that is full is asked through `pool`. */
async function ask<T>(url: string, pool: Sql, question: (client: Sql) => Promise<T>): Promise<T | undefined> {
  const connection = { application_name: "quittance" };
  const client = postgres(url, { max: 1, prepare: false, connect_timeout: 2, fetch_types: false, connection });
  const isFull = (error: unknown) => error instanceof postgres.PostgresError && error.code === "53300";
  const answer = question(client)
    .catch((error: unknown) => (isFull(error) ? question(pool) : undefined))
    .catch(() => undefined);
  try {
    return await Promise.race([answer, sleep(ANSWER_LIMIT_MS, undefined, { ref: false })]);
  } finally {
    void client.end({ timeout: 1 });
  }
}

export const probe = (url: string, pool: Sql): Promise<Workload | undefined> => ask(url, pool, readWorkload);

/**
 * Postgres never hears that a silent connection was closed. Its backend would keep its locks, and its place among the
 * server's connections, of which a few such faults would leave none.
 */
export async function endBackends(url: string, pool: Sql, pids: number[]): Promise<void> {
  await ask(url, pool, async (client) => {
    const own = await client<{ pid: number }[]>`select pg_backend_pid() as pid`;
    // A pooler makes its process ids up.
    if (own[0]?.pid !== own.state.pid) return;
    await client`
      select pg_terminate_backend(pid) from pg_stat_activity
      where pid in ${client(pids)} and datname = current_database() and usename = session_user
        and application_name like 'quittance%' and wait_event_type = 'Client'
        and state_change < clock_timestamp() - ${LEAST_AGE_MS} * interval '1 ms'`;
  });
}
