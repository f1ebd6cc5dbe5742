import path from "node:path";
import type { StoryProvider } from "@/lib/simulator/stories";
import type { Trial } from "@/lib/trial/installation";
import { until } from "@/lib/trial/until";
import type { Bench } from "./bench";
import { sendAll } from "./load";
import { ROOT, startBaseline, withTrial } from "./sides";
import { addShop, checkBooks, drained, makeTraffic, type Shop } from "./traffic";

const WARM_UP_PAYMENTS = 1000;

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

export const SIDES = {
  Quittance: (trial: Trial) => trial.startServer(),
  "graphile-worker": baseline("graphile-worker"),
  "pg-boss": baseline("pg-boss"),
  "pg-boss in batches": baseline("pg-boss in batches"),
  "Quittance under next start": startUnderNext,
};

export type Side = keyof typeof SIDES;

/** Sends `count` payments' notifications, waits until all are applied, and checks the books. */
export async function sendPayments(trial: Trial, shop: Shop, count: number, pace: { perSecond?: number } = {}) {
  const traffic = makeTraffic(shop, count);
  const start = performance.now();
  const { latenciesMs } = await sendAll(trial.port, traffic.requests, pace);
  await drained(trial);
  const perSecond = (traffic.requests.length * 1000) / (performance.now() - start);
  await checkBooks(trial, shop, traffic);
  return { perSecond, latenciesMs };
}

/** Gives `work` a side that is running and warm: its code compiled, its connections open. */
export function withSide<T>(
  bench: Bench,
  side: Side,
  provider: StoryProvider,
  work: (trial: Trial, shop: Shop) => Promise<T>,
): Promise<T> {
  return withTrial(bench, async (trial) => {
    const warmUp = await addShop(trial, provider, "warm-up");
    const shop = await addShop(trial, provider);
    await SIDES[side](trial);
    await sendPayments(trial, warmUp, bench.sized(WARM_UP_PAYMENTS));
    return work(trial, shop);
  });
}
