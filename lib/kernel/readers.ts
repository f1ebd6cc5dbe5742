// Reads have a pool of their own, and no caller may take more than a share of it.
import type { Actor } from "./access";
import { perProcess, withReadersPool, type Context } from "./context";
import { SECOND_MS } from "./durations";
import { Refusal } from "./refusal";

const SHARE_OF_POOL = 1 / 3;
const TURN_LIMIT_MS = 30 * SECOND_MS;

interface Turns {
  running: number;
  /** In the order of their coming. */
  waiting: Set<() => void>;
}

const turnsByCaller = perProcess(() => new Map<string, Turns>());

function awaitTurn({ waiting }: Turns): Promise<void> {
  return new Promise((resolve, reject) => {
    const begin = () => {
      waiting.delete(begin);
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(() => {
      waiting.delete(begin);
      reject(new Refusal(503, "Your earlier reads are still running. Try again when they have ended."));
    }, TURN_LIMIT_MS);
    waiting.add(begin);
  });
}

export async function asReader<T>(ctx: Context, actor: Actor, read: (ctx: Context) => Promise<T>): Promise<T> {
  // An export reads through the operation of its list, and has had its turn.
  if (ctx.isSnapshot || ctx.db === ctx.pools.readers.db) return read(ctx);
  const caller = actor.keyId ?? actor.userId;
  const turns = turnsByCaller(ctx).get(caller) ?? { running: 0, waiting: new Set() };
  turnsByCaller(ctx).set(caller, turns);
  if (turns.running >= Math.max(1, Math.floor(ctx.settings.poolSize * SHARE_OF_POOL))) await awaitTurn(turns);
  else turns.running++;
  try {
    return await read(withReadersPool(ctx));
  } finally {
    const [next] = turns.waiting;
    if (next) next();
    else if (--turns.running === 0) turnsByCaller(ctx).delete(caller);
  }
}

/** Runs all of `read`'s statements on one moment's data, so that its totals agree with its rows. */
export function inSnapshot<T>(ctx: Context, read: (ctx: Context) => Promise<T>): Promise<T> {
  if (ctx.isSnapshot || ctx.parent) return read(ctx);
  return ctx.db.transaction((db) => read({ ...ctx, db, isSnapshot: true }), { isolationLevel: "repeatable read" });
}
