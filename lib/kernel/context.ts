import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { Sql } from "postgres";
import { connect, type Database, type DatabaseTransaction } from "@/db/client";
import { isContention } from "@/db/errors";
import { openPreparedPool, type PreparedPool } from "@/db/prepared-pool";
import { createLogger, type Logger } from "./log";
import type { Settings } from "./settings";

/** What every verb takes first. Inside `transaction`, `db` is that transaction. */
export interface Context {
  db: Database;
  settings: Settings;
  log: Logger;
  now(): Date;
  /** Waits by the same clock. */
  pause(ms: number, signal?: AbortSignal): Promise<void>;
  /** The driver's pool, for COPY and for closing. Never use it inside a transaction. */
  client: Sql;
  prepared: PreparedPool;
  /** The context with the ordinary pool, where this one has the prepared one. */
  root?: Context;
  /** The context that this one's transaction began from. */
  parent?: { ctx: Context; onCommit: (() => void)[] };
}

/** The context inside `transaction`. A verb that takes one locks rows, or writes what must commit together. */
export interface Transaction extends Context {
  db: DatabaseTransaction;
  parent: NonNullable<Context["parent"]>;
}

const isTransaction = (ctx: Context): ctx is Transaction => ctx.parent !== undefined;

export function openContext(
  settings: Settings,
  {
    now = () => new Date(),
    pause = (ms: number, signal?: AbortSignal): Promise<void> => sleep(ms, undefined, { signal }),
  } = {},
): Context {
  const { db, client } = connect(settings.databaseUrl, settings.poolSize);
  const prepared = openPreparedPool(settings.databaseUrl, client);
  return { db, client, prepared, settings, log: createLogger(settings.logLevel), now, pause };
}

const CLOSE_LIMIT_SECONDS = 5;

export async function closeContext({ client, prepared }: Context): Promise<void> {
  await Promise.all([client.end({ timeout: CLOSE_LIMIT_SECONDS }), prepared.close(CLOSE_LIMIT_SECONDS)]);
}

/** More rows than this deserve a plan that is made for their number. */
const MAX_ROWS_FOR_ONE_PLAN = 100;

/** For statements that run all day and find their rows by key. Inside a transaction it changes nothing. */
export function withPreparedPlans(ctx: Context, rows = 1): Context {
  const db = !ctx.parent && rows <= MAX_ROWS_FOR_ONE_PLAN && ctx.prepared.database();
  return db ? { ...ctx, db, root: ctx.root ?? ctx } : ctx;
}

/** Something that a process keeps one of, such as a cache. It is made outside any transaction. */
export function perProcess<T>(make: (ctx: Context) => T): (ctx: Context) => T {
  const made = new WeakMap<Sql, T>();
  return (ctx) => {
    const value = made.get(ctx.client) ?? make(ctx.root ?? ctx.parent?.ctx ?? ctx);
    made.set(ctx.client, value);
    return value;
  };
}

/** Thrown inside a transaction that has lost a race and will succeed from the start. */
export class TryAgain extends Error {}

const MAX_TRIES = 4;
/** Postgres ends a frozen process's transaction after this long, which frees its locks. */
const IDLE_LIMIT_MS = 10_000;
const STATEMENT_LIMIT_MS = 30_000;

/** Runs `work` in a transaction, or in the one that `ctx` is in already. After a deadlock it runs again. */
export async function transaction<T>(
  ctx: Context,
  work: (tx: Transaction) => Promise<T>,
  { idleLimitMs = IDLE_LIMIT_MS, statementLimitMs = STATEMENT_LIMIT_MS } = {},
): Promise<T> {
  if (isTransaction(ctx)) return work(ctx);
  const limits = `set local idle_in_transaction_session_timeout = ${idleLimitMs}; set local statement_timeout = ${statementLimitMs}`;
  for (let tries = 1; ; tries++) {
    const onCommit: (() => void)[] = [];
    try {
      const result = await ctx.db.transaction(async (db) => {
        // The first statement follows the limits without waiting for their answer.
        const limited = db.execute(sql.raw(limits)).execute();
        return (await Promise.all([limited, work({ ...ctx, db, parent: { ctx, onCommit } })]))[1];
      });
      for (const callback of onCommit) callback();
      return result;
    } catch (error) {
      if (tries === MAX_TRIES || !(isContention(error) || error instanceof TryAgain)) throw error;
    }
  }
}

export function afterCommit(ctx: Context, callback: () => void): void {
  if (ctx.parent) ctx.parent.onCommit.push(callback);
  else callback();
}

class Rehearsed<T> extends Error {
  constructor(readonly result: T) {
    super("rehearsed");
  }
}

/** A preview: does `work` for real, undoes it, and gives its result. */
export function rehearse<T>(ctx: Context, work: (tx: Transaction) => Promise<T>): Promise<T> {
  return transaction(ctx, async (tx) => {
    try {
      return await tx.db.transaction(async (db) => {
        throw new Rehearsed(await work({ ...tx, db, parent: { ctx: ctx.parent?.ctx ?? ctx, onCommit: [] } }));
      });
    } catch (error) {
      if (error instanceof Rehearsed) return error.result as T;
      throw error;
    }
  });
}
