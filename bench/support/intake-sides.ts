import path from "node:path";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import type { Design } from "../baselines/intake-design";
import type { Bench } from "./bench";
import { sendAll, type Pace } from "./load";
import { ROOT, startBaseline, withScratch } from "./sides";
import { addShop, checkBooks, drained, makeTraffic, type Shop } from "./traffic";

const WARM_UP_PAYMENTS = 3000;

const rival = (design: Design) => (scratch: Scratch) =>
  startBaseline(scratch, "intake", { DESIGN: JSON.stringify(design) });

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

/** `share`: a slow side gets less of the same traffic, so that every side runs for about as long. */
const SIDES = {
  Quittance: { share: 1, start: (scratch: Scratch) => scratch.startServer() },
  "graphile-worker": { share: 1 / 8, start: rival({ queue: "graphile-worker", isGrouped: false }) },
  "pg-boss": { share: 1 / 8, start: rival({ queue: "pg-boss", isGrouped: false }) },
  "graphile-worker-grouped": { share: 1, start: rival({ queue: "graphile-worker", isGrouped: true }) },
  "pg-boss-grouped": { share: 1, start: rival({ queue: "pg-boss", isGrouped: true }) },
  floor: { share: 2, start: (scratch: Scratch) => startBaseline(scratch, "floor") },
  "Quittance-delivering": { share: 1, start: (scratch: Scratch) => scratch.startServer() },
  "Quittance-under-next": { share: 1 / 8, start: startUnderNext },
};

export type Side = keyof typeof SIDES;

export const SIDE_NAMES = Object.keys(SIDES) as Side[];

export const shareOf = (side: Side): number => SIDES[side].share;

export const startSide = (scratch: Scratch, side: Side): Promise<unknown> => SIDES[side].start(scratch);

interface Sending extends Pace {
  bodyBytes?: number;
  /** What else must end before the clock stops. */
  andThen?: () => Promise<unknown>;
}

/** Sends `count` payments' notifications, waits until all are applied, and checks the books. */
export async function sendPayments(
  scratch: Scratch,
  shop: Shop,
  count: number,
  { andThen, bodyBytes, ...pace }: Sending = {},
) {
  const traffic = makeTraffic(shop, count, { bodyBytes });
  const startedAt = performance.now();
  const { latenciesMs } = await sendAll(scratch.port, traffic.requests, pace);
  await drained(scratch);
  await andThen?.();
  const seconds = (performance.now() - startedAt) / 1000;
  await checkBooks(scratch, shop, traffic);
  return { traffic, startedAt, seconds, perSecond: traffic.requests.length / seconds, latenciesMs };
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
    await startSide(scratch, side);
    await warmUp(bench, scratch, first);
    return work(scratch, shop);
  });
}
