// How soon a notification is acknowledged under load, and booked when nothing else is going on.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { openConnection } from "@/tools/scratch/connection";
import type { Scratch } from "@/tools/scratch/installation";
import { column, inRounds, median, percentile, report, spread, type Bench } from "./support/bench";
import { sendPayments, withSide, type Side } from "./support/intake-sides";
import { requestOf, type Shop } from "./support/traffic";

const PAYMENTS = 2500;
/** At its very peak a queue only grows. */
const SHARE_OF_PEAK = 0.8;
const LONE_NOTIFICATIONS = 100;
const QUIET_MS = 20;

/** Both sides get the same trigger. Postgres delivers its signal at the commit, so nothing polls. */
async function bookedAfterMs(bench: Bench, scratch: Scratch, shop: Shop): Promise<number> {
  await scratch.sql.unsafe(`
    create function tell_booked() returns trigger language plpgsql as $$ begin notify booked; return null; end $$;
    create trigger tell after insert on transfers execute function tell_booked()`);
  let onBooked = () => {};
  await scratch.sql.listen("booked", () => onBooked());
  const connection = openConnection(scratch.port);
  const delays: number[] = [];
  while (delays.length < bench.sized(LONE_NOTIFICATIONS)) {
    await sleep(QUIET_MS);
    const request = requestOf(shop, paymenticPaid());
    const booked = new Promise<number>((resolve) => (onBooked = () => resolve(performance.now())));
    const sentAt = performance.now();
    assert.equal((await connection.send(request)).status, 200);
    delays.push((await booked) - sentAt);
  }
  connection.close();
  return median(delays);
}

export async function run(bench: Bench): Promise<void> {
  const payments = bench.sized(PAYMENTS);
  const peak = await withSide(bench, "graphile-worker", "paymentic", (scratch, shop) =>
    sendPayments(scratch, shop, payments),
  );
  const perSecond = peak.perSecond * SHARE_OF_PEAK;
  const measure = (side: Side) => () =>
    withSide(bench, side, "paymentic", async (scratch, shop) => {
      const { latenciesMs } = await sendPayments(scratch, shop, payments, { perSecond });
      return { p99Ms: percentile(latenciesMs, 0.99), bookedMs: await bookedAfterMs(bench, scratch, shop) };
    });
  const results = await inRounds(bench, {
    Quittance: measure("Quittance"),
    "graphile-worker": measure("graphile-worker"),
  });
  report(
    `Acknowledgement p99 at ${spread([perSecond])} a second, ms`,
    column(results, ({ p99Ms }) => p99Ms),
  );
  report(
    "Arrival to booked when idle, median, ms",
    column(results, ({ bookedMs }) => bookedMs),
  );
}
