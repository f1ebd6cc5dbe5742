import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { Sql } from "postgres";
import { stopCounting } from "@/db/changes";
import { connect, type Connected, type Database, type DatabaseTransaction } from "@/db/client";
import { isContention, isLockTimeout } from "@/db/errors";
import { openPreparedPool, type PreparedPool } from "@/db/prepared-pool";
import { SteadyClock } from "./steady-clock";
import { createLogger, type Logger } from "./log";
import type { Settings } from "./settings";

/** What every verb takes first. Inside `transaction`, `db` is that transaction. */
export interface Context {
  db: Database;
  settings: Settings;
  log: Logger;
  now(): Date;
  /** What `now` reads, unless the context was opened with a clock of its own. */
  clock?: SteadyClock;
  /** Waits by the same clock. */
  pause(ms: number, signal?: AbortSignal): Promise<void>;
  /** The driver's pool, for COPY and for closing. Never use it inside a transaction. */
  client: Sql;
  /** Connections apart from those, so that one kind of work cannot crowd another out. */
  pools: { prepared: PreparedPool; reserved: Connected; readers: Connected };
  /** The context with the ordinary pool, where this one has another. */
  root?: Context;
  /** True where `db` shows one moment. A transaction that begins there sees the present, on the ordinary pool. */
  isSnapshot?: boolean;
  /** The context that this one's transaction began from. */
  parent?: { ctx: Context; onCommit: (() => void)[] };
}

/** The context inside `transaction`. A verb that takes one locks rows, or writes what must commit together. */
export interface Transaction extends Context {
  db: DatabaseTransaction;
  parent: NonNullable<Context["parent"]>;
}

const isTransaction = (ctx: Context): ctx is Transaction => ctx.parent !== undefined;

/** One each for intake, debits and booking, and one for the short reads that they and the watches need. */
const RESERVED_CONNECTIONS = 4;
const READ_LIMIT_SECONDS = 30;

export function openContext(settings: Settings, given: Partial<Pick<Context, "now" | "pause" | "log">> = {}): Context {
  const { databaseUrl, poolSize } = settings;
  const { db, client } = connect(databaseUrl, poolSize);
  const reserved = connect(databaseUrl, RESERVED_CONNECTIONS);
  const readers = connect(databaseUrl, poolSize, { query_timeout: READ_LIMIT_SECONDS });
  const clock = new SteadyClock();
  return {
    db,
    client,
    pools: { prepared: openPreparedPool(databaseUrl, reserved.client), reserved, readers },
    settings,
    log: given.log ?? createLogger(settings.logLevel),
    ...(given.now ? { now: given.now } : { now: () => clock.now(), clock }),
    pause: given.pause ?? ((ms, signal) => sleep(ms, undefined, { signal })),
  };
}

const CLOSE_LIMIT_SECONDS = 5;

export async function closeContext({ client, pools: { prepared, reserved, readers } }: Context): Promise<void> {
  const ending = [client, reserved.client, readers.client].map((pool) => pool.end({ timeout: CLOSE_LIMIT_SECONDS }));
  await Promise.all([...ending, prepared.close(CLOSE_LIMIT_SECONDS)]);
}

/** A transaction keeps its connection. */
const onPool = (ctx: Context, db: Database): Context => (ctx.parent ? ctx : { ...ctx, db, root: ctx.root ?? ctx });

/** For short work that must go on while every other connection is taken. */
export const withReservedPool = (ctx: Context): Context => onPool(ctx, ctx.pools.reserved.db);

/** For what a person or a program asks to see, which may be slow and may come in any number. */
export const withReadersPool = (ctx: Context): Context => onPool(ctx, ctx.pools.readers.db);

/** More rows than this deserve a plan that is made for their number. */
const MAX_ROWS_FOR_ONE_PLAN = 100;

/**
 * The context on the pool that plans each statement once, for frequent statements that find their rows by key. Where
 * plans cannot be kept, it gives the reserved pool.
 */
export function withPreparedPlans(ctx: Context, rows = 1): Context {
  const { prepared, reserved } = ctx.pools;
  return onPool(ctx, (rows <= MAX_ROWS_FOR_ONE_PLAN && prepared.database()) || reserved.db);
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
/** A frozen process's transaction is ended after this long, which frees its locks. */
export const IDLE_LIMIT_MS = 10_000;
const STATEMENT_LIMIT_MS = 30_000;
/** Whoever waits for a lock keeps a connection and its own locks from others. So it lets go after this long, and rests. */
export const LOCK_WAIT_MS = 1000;
export const BRIEF_WAIT_MS = 50;
/** How long work is tried again while its records are locked. It outlasts a frozen process's locks. */
export const LOCKED_LIMIT_MS = 25_000;

type Work<T> = (tx: Transaction) => Promise<T>;

interface Limits {
  statementLimitMs?: number;
  /** With this, a longer wait for a lock is thrown to the caller, who has other work to go on with. */
  lockWaitMs?: number;
}

async function tryTransaction<T>(ctx: Context, work: Work<T>, limits: Required<Limits>): Promise<T> {
  const settings = `set local idle_in_transaction_session_timeout = ${IDLE_LIMIT_MS};
    set local statement_timeout = ${limits.statementLimitMs}; set local lock_timeout = ${limits.lockWaitMs}`;
  const onCommit: (() => void)[] = [];
  const result = await ctx.db.transaction(async (db) => {
    // The first statement follows the limits without waiting for their answer.
    const limited = db.execute(sql.raw(settings)).execute();
    return (await Promise.all([limited, work({ ...ctx, db, parent: { ctx, onCommit } })]))[1];
  });
  for (const callback of onCommit) callback();
  return result;
}

/** Transactions that have met a lock, oldest first. While there are any, only the first waits in full. */
const lockedOut = perProcess(() => new Set<{ since?: number }>());

/** Runs `work` in a transaction, or in the one that `ctx` is in already. After a deadlock or a long wait for a lock it runs again. */
export async function transaction<T>(
  ctx: Context,
  work: Work<T>,
  { statementLimitMs = STATEMENT_LIMIT_MS, lockWaitMs }: Limits = {},
): Promise<T> {
  if (isTransaction(ctx)) return work(ctx);
  if (ctx.isSnapshot && ctx.root) return transaction(ctx.root, work, { statementLimitMs, lockWaitMs });
  const waiter: { since?: number } = {};
  try {
    for (let races = 0; ;) {
      const [first = waiter] = lockedOut(ctx);
      const waitMs = lockWaitMs ?? (first === waiter ? LOCK_WAIT_MS : BRIEF_WAIT_MS);
      try {
        return await tryTransaction(ctx, work, { statementLimitMs, lockWaitMs: waitMs });
      } catch (error) {
        if (isLockTimeout(error) && lockWaitMs === undefined) {
          waiter.since ??= performance.now();
          if (performance.now() - waiter.since >= LOCKED_LIMIT_MS) throw error;
          lockedOut(ctx).add(waiter);
          await sleep(Math.random() * LOCK_WAIT_MS);
        } else if (++races === MAX_TRIES || !(isContention(error) || error instanceof TryAgain)) {
          throw error;
        }
      }
    }
  } finally {
    lockedOut(ctx).delete(waiter);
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
        await stopCounting(db);
        throw new Rehearsed(await work({ ...tx, db, parent: { ctx: ctx.parent?.ctx ?? ctx, onCommit: [] } }));
      });
    } catch (error) {
      if (error instanceof Rehearsed) return error.result as T;
      throw error;
    }
  });
}
