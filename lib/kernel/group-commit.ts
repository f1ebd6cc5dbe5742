import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { isLockTimeout } from "@/db/errors";
import { LOCKED_LIMIT_MS } from "./context";
import { SECOND_MS } from "./durations";
import { lockedTooLong, pastLocks } from "./past-locks";
import { Refusal } from "./refusal";

/** A write's answer for an item that must go into the next batch. */
export const CARRY_OVER = Symbol("carry over");

interface Options<Item, Result> {
  maxItems: number;
  /** `weigh` measures an item, in bytes or whatever bounds it; a batch and the queue are limited in that unit. */
  weigh(item: Item): number;
  maxBatchWeight: number;
  maxQueueWeight: number;
  /** In a rush, a write waits a millisecond for more. Fewer commits leave more of the processor to other work. */
  gathers?: boolean;
  /** Commits the items together, and answers for each in order. An Error fails that item alone. */
  write(items: Item[], lockWaitMs: number): Promise<(Result | Error | typeof CARRY_OVER)[]>;
  /** Which of them another transaction has locked, if that is quicker to ask than to find out by halving. */
  findLocked?(items: Item[]): Promise<(item: Item) => boolean>;
}

export interface GroupCommit<Item, Result> {
  (item: Item): Promise<Result>;
  /** Refuses as a full queue would, for a caller whose item is costly to make. */
  requireRoom(weight: number): void;
}

interface Waiter<Item, Result> {
  item: Item;
  weight: number;
  lockedSince?: number;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** An item that was locked joins the queue again after this long. */
const ASIDE_MS = SECOND_MS / 2;
/** However a write has come to hang, it must not hold up all later ones. */
const WRITE_LIMIT_MS = 15 * SECOND_MS;

/** So many waiting at once are a rush. */
const RUSH_ITEMS = 8;

const itemsOf = <Item>(batch: { item: Item }[]): Item[] => batch.map(({ item }) => item);

function withinLimit<T>(write: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = () => reject(Object.assign(new Error("The database did not answer in time."), { code: "ETIMEDOUT" }));
    const timer = setTimeout(late, WRITE_LIMIT_MS);
    write.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Items that arrive while a write is in flight share the next one. A lone item waits for nothing.
 * A batch that fails on its data is halved until the item at fault fails alone. An item whose record is
 * locked steps out of the queue for a moment, so that it holds up no other.
 */
export function groupCommit<Item, Result>(options: Options<Item, Result>): GroupCommit<Item, Result> {
  const queue: Waiter<Item, Result>[] = [];
  let queueWeight = 0;
  let writing = false;

  function enqueue(waiter: Waiter<Item, Result>): void {
    queue.push(waiter);
    queueWeight += waiter.weight;
  }

  function takeBatch(): Waiter<Item, Result>[] {
    let count = 0;
    let weight = 0;
    for (const waiter of queue) {
      if (count === options.maxItems || (count > 0 && weight + waiter.weight > options.maxBatchWeight)) break;
      count++;
      weight += waiter.weight;
    }
    queueWeight -= weight;
    return queue.splice(0, count);
  }

  async function write(batch: Waiter<Item, Result>[], lockWaitMs: number): Promise<void> {
    const results = await withinLimit(options.write(itemsOf(batch), lockWaitMs));
    batch.forEach((waiter, index) => {
      const result = results[index] as (typeof results)[number];
      if (result === CARRY_OVER) enqueue(waiter);
      else if (isLockTimeout(result)) setAside([waiter]);
      else if (result instanceof Error) waiter.reject(result);
      else waiter.resolve(result);
    });
  }

  function setAside(batch: Waiter<Item, Result>[]): void {
    for (const waiter of batch) {
      waiter.lockedSince ??= performance.now();
      if (performance.now() - waiter.lockedSince >= LOCKED_LIMIT_MS) {
        waiter.reject(lockedTooLong());
        continue;
      }
      // It still counts against the queue's limit.
      queueWeight += waiter.weight;
      setTimeout(() => {
        queueWeight -= waiter.weight;
        enqueue(waiter);
        if (!writing) void drain();
      }, ASIDE_MS);
    }
  }

  const commit = pastLocks<Waiter<Item, Result>>();
  const steps = {
    write,
    setAside,
    async findLocked(batch: Waiter<Item, Result>[]) {
      const isLocked = await options.findLocked?.(itemsOf(batch));
      return ({ item }: Waiter<Item, Result>) => isLocked?.(item) ?? false;
    },
    failAlone: (waiter: Waiter<Item, Result>, error: unknown) => waiter.reject(error),
  };

  async function drain(): Promise<void> {
    writing = true;
    while (queue.length > 0) {
      // Requests that were read in this turn of the event loop join the batch.
      await nextTurn();
      if (options.gathers && queue.length >= RUSH_ITEMS && queue.length < options.maxItems) await sleep(1);
      const batch = takeBatch();
      // Those that have their answer keep it.
      await commit(batch, steps).catch((error: unknown) => batch.forEach((waiter) => waiter.reject(error)));
    }
    writing = false;
  }

  function requireRoom(weight: number): void {
    if (queueWeight + weight > options.maxQueueWeight)
      throw new Refusal(503, "Too much is waiting. Try again shortly.");
  }

  const submit = (item: Item) =>
    new Promise<Result>((resolve, reject) => {
      const weight = options.weigh(item);
      requireRoom(weight);
      enqueue({ item, weight, resolve, reject });
      if (!writing) void drain();
    });
  return Object.assign(submit, { requireRoom });
}
