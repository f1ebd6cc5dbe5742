import path from "node:path";
import type { StoryProvider } from "@/lib/simulator/stories";
import type { Trial } from "@/lib/trial/installation";
import { until } from "@/lib/trial/until";
import type { Bench } from "./bench";
import { sendAll, type Pace } from "./load";
import { ROOT, startBaseline, withTrial } from "./sides";
import { addShop, checkBooks, drained, makeTraffic, type Shop } from "./traffic";

const WARM_UP_PAYMENTS = 3000;

const baseline = (QUEUE: string) => (trial: Trial) => startBaseline(trial, "intake", { QUEUE });

async function startUnderNext(trial: Trial): Promise<void> {
  const next = [process.execPath, path.join(ROOT, "node_modules/next/dist/bin/next"), "start", "-H", "127.0.0.1"];
  trial.run(next, {}, { cwd: ROOT });
  await trial.startWorker();
  await until("next start", () =>
    fetch(`${trial.url}/api/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
}

const SIDES = {
  Quittance: (trial: Trial) => trial.startServer(),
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
export async function sendPayments(trial: Trial, shop: Shop, count: number, { andThen, ...pace }: Sending = {}) {
  const traffic = makeTraffic(shop, count);
  const start = performance.now();
  const { latenciesMs } = await sendAll(trial.port, traffic.requests, pace);
  await drained(trial);
  await andThen?.();
  const seconds = (performance.now() - start) / 1000;
  await checkBooks(trial, shop, traffic);
  return { seconds, perSecond: traffic.requests.length / seconds, latenciesMs };
}

/** Until its code is compiled and its connections are open. */
export const warmUp = (bench: Bench, trial: Trial, shop: Shop) =>
  sendPayments(trial, shop, bench.sized(WARM_UP_PAYMENTS));

/** Gives `work` a side that is running and warm. */
export function withSide<T>(
  bench: Bench,
  side: Side,
  provider: StoryProvider,
  work: (trial: Trial, shop: Shop) => Promise<T>,
): Promise<T> {
  return withTrial(bench, async (trial) => {
    const first = await addShop(trial, provider, "warm-up");
    const shop = await addShop(trial, provider);
    await SIDES[side](trial);
    await warmUp(bench, trial, first);
    return work(trial, shop);
  });
}
