import { setImmediate as nextTurn } from "node:timers/promises";
import { isOutage } from "@/db/errors";
import { SECOND_MS } from "./durations";
import { Refusal } from "./refusal";

/** A write's answer for an item that must go into the next batch. */
export const CARRY_OVER = Symbol("carry over");

interface Options<Item, Result> {
  maxItems: number;
  /** `weigh` measures an item, in bytes or whatever bounds it; a batch and the queue are limited in that unit. */
  weigh(item: Item): number;
  maxBatchWeight: number;
  maxQueueWeight: number;
  /** Commits the items together, and answers for each in order. An Error fails that item alone. */
  write(items: Item[]): Promise<(Result | Error | typeof CARRY_OVER)[]>;
}

export interface GroupCommit<Item, Result> {
  (item: Item): Promise<Result>;
  /** Refuses as a full queue would, for a caller whose item is costly to make. */
  requireRoom(weight: number): void;
}

interface Waiter<Item, Result> {
  item: Item;
  weight: number;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Longer than a frozen process can hold a lock. A connection that went dead must not hold up all later writes. */
const WRITE_LIMIT_MS = 15 * SECOND_MS;

function withinLimit<T>(write: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = () => reject(Object.assign(new Error("The database did not answer in time."), { code: "ETIMEDOUT" }));
    const timer = setTimeout(late, WRITE_LIMIT_MS);
    write.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Items that arrive while a write is in flight share the next one. There is no timer, so a lone item waits for
 * nothing. A batch that fails on its data is halved until the item at fault fails alone.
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

  async function commit(batch: Waiter<Item, Result>[]): Promise<void> {
    try {
      const results = await withinLimit(options.write(batch.map(({ item }) => item)));
      batch.forEach((waiter, index) => {
        const result = results[index] as (typeof results)[number];
        if (result === CARRY_OVER) enqueue(waiter);
        else if (result instanceof Error) waiter.reject(result);
        else waiter.resolve(result);
      });
    } catch (error) {
      if (batch.length === 1 || isOutage(error)) return batch.forEach((waiter) => waiter.reject(error));
      await commit(batch.slice(0, batch.length >> 1));
      await commit(batch.slice(batch.length >> 1));
    }
  }

  async function drain(): Promise<void> {
    writing = true;
    while (queue.length > 0) {
      // Requests that were read in this turn of the event loop join the batch.
      await nextTurn();
      await commit(takeBatch());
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
