import path from "node:path";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import type { Bench } from "./bench";
import { sendAll, type Pace } from "./load";
import { ROOT, startBaseline, withScratch } from "./sides";
import { addShop, checkBooks, drained, makeTraffic, type Shop } from "./traffic";

const WARM_UP_PAYMENTS = 3000;

const baseline = (QUEUE: string) => (scratch: Scratch) => startBaseline(scratch, "intake", { QUEUE });

async function startUnderNext(scratch: Scratch): Promise<void> {
  const next = [process.execPath, path.join(ROOT, "node_modules/next/dist/bin/next"), "start", "-H", "127.0.0.1"];
  scratch.run(next, {}, { cwd: ROOT });
  await scratch.startWorker();
  await until("next start", () =>
    fetch(`${scratch.url}/api/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
}

const SIDES = {
  Quittance: (scratch: Scratch) => scratch.startServer(),
  "graphile-worker": baseline("graphile-worker"),
  "pg-boss": baseline("pg-boss"),
  "pg-boss in batches": baseline("pg-boss in batches"),
  "Quittance under next start": startUnderNext,
};

export type Side = keyof typeof SIDES;

interface Sending extends Pace {
  /** What else must end before the clock stops. */
  andThen?: () => Promise<unknown>;
}

/** Sends `count` payments' notifications, waits until all are applied, and checks the books. */
export async function sendPayments(scratch: Scratch, shop: Shop, count: number, { andThen, ...pace }: Sending = {}) {
  const traffic = makeTraffic(shop, count);
  const start = performance.now();
  const { latenciesMs } = await sendAll(scratch.port, traffic.requests, pace);
  await drained(scratch);
  await andThen?.();
  const seconds = (performance.now() - start) / 1000;
  await checkBooks(scratch, shop, traffic);
  return { seconds, perSecond: traffic.requests.length / seconds, latenciesMs };
}

/** Until its code is compiled and its connections are open. */
export const warmUp = (bench: Bench, scratch: Scratch, shop: Shop) =>
  sendPayments(scratch, shop, bench.sized(WARM_UP_PAYMENTS));

/** Gives `work` a side that is running and warm. */
export function withSide<T>(
  bench: Bench,
  side: Side,
  provider: string,
  work: (scratch: Scratch, shop: Shop) => Promise<T>,
): Promise<T> {
  return withScratch(bench, async (scratch) => {
    const first = await addShop(scratch, provider, "warm-up");
    const shop = await addShop(scratch, provider);
    await SIDES[side](scratch);
    await warmUp(bench, scratch, first);
    return work(scratch, shop);
  });
}
