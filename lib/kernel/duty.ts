import { EventEmitter } from "node:events";
import { sql, type SQL, type SQLWrapper } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { afterCommit, perProcess, type Context } from "./context";

/** One piece of background work. Any number of processes may run it at once. */
export interface Duty {
  name: string;
  /** The pause after a run that left nothing due. `wake` cuts it short. */
  everyMs: number;
  /**
   * Lets it skip its runs while nothing changes in the database, for `atMostMs` or five minutes. If time alone can give
   * it work that should not wait so long, `unless` is a cheap condition that holds then. Without `rests` it skips none.
   */
  rests?: { unless?: (ctx: Context) => SQL; atMostMs?: number };
  /** Run by web processes in place of workers, to notice what a stopped worker cannot. */
  watches?: boolean;
  /** Does a bounded amount, ends early on `signal`, and says whether it should run again at once. */
  run: (ctx: Context, signal: AbortSignal) => Promise<boolean>;
}

/** Whether the earliest time in a column has come. With an index on it, that is one entry to read. */
export const hasCome = (ctx: Context, column: PgColumn, among: SQLWrapper = sql`true`): SQL =>
  sql`(select min(${column}) from ${column.table} where ${among}) <= ${ctx.now()}`;

export const wakeUps = perProcess(() => new EventEmitter());

/** Tells this process's worker that a duty has work, once `ctx` has committed. Other processes find it by polling. */
export const wake = (ctx: Context, dutyName: string): void => afterCommit(ctx, () => wakeUps(ctx).emit(dutyName));
