// Writes a batch so that neither a bad record nor a locked one holds up the rest.
import { isLockTimeout, isOutage } from "@/db/errors";
import { BRIEF_WAIT_MS, LOCK_WAIT_MS } from "./context";
import { SECOND_MS } from "./durations";
import { Refusal } from "./refusal";

/** Once a lock has been waited for in vain, the next is most likely the same one, and gets only a brief wait. */
const WARY_MS = 3 * SECOND_MS;
/** Enough to find a few records by halving. After this many waits, whatever still meets a lock is set aside whole. */
const MAX_WAITS = 32;

export const lockedTooLong = (): Refusal =>
  new Refusal(503, "Other work has kept this record locked for too long. Try again shortly.");

export interface Steps<Item> {
  /** Commits all of them or none, and waits no longer than `lockWaitMs` for any lock. */
  write(batch: Item[], lockWaitMs: number): Promise<void>;
  /** Names those that it can tell to be locked. Others are found by halving. */
  findLocked(batch: Item[]): Promise<(item: Item) => boolean>;
  setAside(batch: Item[]): unknown;
  failAlone(item: Item, error: unknown): unknown;
}

/** Gives the function that writes one queue's batches. It throws only on an outage. */
export function pastLocks<Item>(): (batch: Item[], steps: Steps<Item>) => Promise<void> {
  let waryUntil = 0;

  return (whole, steps) => {
    let waits = 0;

    async function halve(batch: Item[], lockWaitMs: number): Promise<void> {
      await attempt(batch.slice(0, batch.length >> 1), lockWaitMs);
      await attempt(batch.slice(batch.length >> 1), lockWaitMs);
    }

    async function goAround(batch: Item[], waitedMs: number): Promise<unknown> {
      // Only a full wait shows a stuck holder. Brief ones also end on ordinary traffic, and would keep it wary for good.
      if (waitedMs === LOCK_WAIT_MS) waryUntil = performance.now() + WARY_MS;
      if (++waits > MAX_WAITS) return steps.setAside(batch);
      if (waits > 1) return batch.length === 1 ? steps.setAside(batch) : halve(batch, BRIEF_WAIT_MS);
      const isLocked = await steps.findLocked(batch);
      const locked = batch.filter(isLocked);
      if (locked.length > 0) await steps.setAside(locked);
      // What the rest meet is most likely ordinary traffic, which costs less to wait for than to search for.
      const isUnexplained = locked.length === 0 && waitedMs === LOCK_WAIT_MS;
      const rest = batch.filter((item) => !isLocked(item));
      return attempt(rest, isUnexplained ? BRIEF_WAIT_MS : LOCK_WAIT_MS);
    }

    async function attempt(batch: Item[], lockWaitMs: number): Promise<void> {
      const [first] = batch;
      if (first === undefined) return;
      try {
        await steps.write(batch, lockWaitMs);
      } catch (error) {
        if (isOutage(error)) throw error;
        if (isLockTimeout(error)) await goAround(batch, lockWaitMs);
        else if (batch.length === 1) await steps.failAlone(first, error);
        else await halve(batch, lockWaitMs);
      }
    }

    return attempt(whole, performance.now() < waryUntil ? BRIEF_WAIT_MS : LOCK_WAIT_MS);
  };
}
