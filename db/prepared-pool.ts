// A few connections that plan each statement once. For a handful of rows, planning costs more than the work.
import type { Sql, TransactionSql } from "postgres";
import { databaseOn, openPool, type Database } from "./client";

const CONNECTIONS = 3;
/** A plan is no older than this, however fast its tables grow. */
const LIFETIME_SECONDS = 60;

/** Drizzle prepares only what it is given a name for. This is as much of the driver as it calls. */
function alwaysPreparing(client: Sql | TransactionSql): Sql {
  const nested = (work: (inner: Sql) => unknown) => (client as Sql).begin((inner) => work(alwaysPreparing(inner)));
  const unsafe = (text: string, values: string[]) => client.unsafe(text, values, { prepare: true });
  return { options: (client as Sql).options, unsafe, begin: nested, savepoint: nested } as unknown as Sql;
}

/** A pooler greets its clients with a process id of its own making. */
async function isDirect(client: Sql): Promise<boolean> {
  const rows = await client<{ pid: number }[]>`select pg_backend_pid() as pid`;
  return rows[0]?.pid === rows.state.pid;
}

export interface PreparedPool {
  /** Nothing until `shared` is known to reach Postgres itself, and so never behind a pooler. */
  database(): Database | undefined;
  close(timeoutSeconds: number): Promise<void>;
}

export function openPreparedPool(url: string, shared: Sql): PreparedPool {
  const client = openPool(url, {
    max: CONNECTIONS,
    max_lifetime: LIFETIME_SECONDS,
    // A plan made for a small table must still use its index when the table has grown.
    connection: { plan_cache_mode: "force_generic_plan", enable_seqscan: "off", jit: "off" },
  });
  let db: Database | undefined;
  let asking: Promise<unknown> | undefined;
  return {
    database() {
      asking ??= isDirect(shared).then(
        (direct) => {
          if (direct) db = databaseOn(alwaysPreparing(client));
        },
        () => {
          asking = undefined;
        },
      );
      return db;
    },
    close: (timeout) => client.end({ timeout }),
  };
}
