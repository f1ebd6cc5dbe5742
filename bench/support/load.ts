import { setTimeout as sleep } from "node:timers/promises";
import { openConnection } from "@/tools/scratch/connection";

export interface Pace {
  connections?: number;
  perSecond?: number;
}

interface Load {
  seconds: number;
  latenciesMs: Float64Array;
}

/**
 * Sends every request once, and fails unless each gets a 2xx. With `perSecond` they leave on a schedule, and latency
 * counts from when each was due, so that a stall cannot hide the requests that it held back.
 */
export async function sendAll(
  port: number,
  requests: Buffer[],
  { connections = 64, perSecond = Infinity }: Pace = {},
): Promise<Load> {
  const latenciesMs = new Float64Array(requests.length);
  const unsent = requests.entries();
  const start = performance.now();
  async function work(): Promise<void> {
    const connection = openConnection(port);
    for (const [index, request] of unsent) {
      let due = perSecond === Infinity ? performance.now() : start + (index * 1000) / perSecond;
      if (due > performance.now()) due = await sleep(due - performance.now()).then(() => performance.now());
      const { status } = await connection.send(request);
      if (status >= 300) throw new Error(`Request ${index} was answered ${status}.`);
      latenciesMs[index] = performance.now() - due;
    }
    connection.close();
  }
  await Promise.all(Array.from({ length: connections }, work));
  return { seconds: (performance.now() - start) / 1000, latenciesMs };
}
