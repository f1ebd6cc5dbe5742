import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `check` gives something, and gives that. */
export async function until<T>(
  what: string,
  check: () => Promise<T | false | null | undefined> | T | false | null | undefined,
  { limitMs = 60_000, everyMs = 25 } = {},
): Promise<T> {
  const deadline = performance.now() + limitMs;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (performance.now() > deadline) throw new Error(`Still waiting after ${limitMs / 1000} s for ${what}.`);
    await sleep(everyMs);
  }
}
