import { randomFillSync } from "node:crypto";
import { v7 } from "uuid";

const RANDOM_BYTES = 16;
const pool = Buffer.alloc(RANDOM_BYTES * 512);
let used = pool.length;
let lastMs = 0;
let sequence = 0;

/** A UUID that sorts by `at`, and within one millisecond by the order of making. */
export function newId(at: Date): string {
  if (used === pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  const random = pool.subarray(used, used + RANDOM_BYTES);
  used += RANDOM_BYTES;
  const msecs = at.getTime();
  if (msecs > lastMs && sequence > 2 ** 30) sequence = 0;
  lastMs = msecs;
  return v7({ msecs, seq: sequence++, random });
}

/** Sorts before every id made at or after `at`, and after every earlier one. */
export function idFloor(at: Date): string {
  const hex = Math.max(0, at.getTime()).toString(16).padStart(12, "0");
  return `${hex.slice(0, 8)}-${hex.slice(8)}-0000-0000-000000000000`;
}
