import { EventEmitter } from "node:events";
import { afterCommit, perProcess, type Context } from "./context";

/** One piece of background work. Any number of processes may run it at once. */
export interface Duty {
  name: string;
  /** The pause after a run that left nothing due. `wake` cuts it short. */
  everyMs: number;
  /** Run by web processes in place of workers, to notice what a stopped worker cannot. */
  watches?: boolean;
  /** Does a bounded amount, ends early on `signal`, and says whether it should run again at once. */
  run: (ctx: Context, signal: AbortSignal) => Promise<boolean>;
}

export const wakeUps = perProcess(() => new EventEmitter());

/** Tells this process's worker that a duty has work, once `ctx` has committed. Other processes find it by polling. */
export const wake = (ctx: Context, dutyName: string): void => afterCommit(ctx, () => wakeUps(ctx).emit(dutyName));
