// A bulk replay of everything that has just been received, beside the pace at which it came in live.
import assert from "node:assert/strict";
import { readBalances } from "@/lib/registers/sources/balances";
import { until } from "@/tools/scratch/until";
import { report, secondsOf, type Bench } from "./support/bench";
import { sendPayments, withSide } from "./support/intake-sides";

/** They come to a little over 100,000 notifications. */
const PAYMENTS = 46_000;

export function run(bench: Bench): Promise<void> {
  return withSide(bench, "Quittance", "paymentic", async (scratch, shop) => {
    const live = await sendPayments(scratch, shop, bench.sized(PAYMENTS));
    const books = await readBalances(scratch.ctx, shop.source.id);
    const { replays } = scratch.client;
    let total = 0;
    const rounds: number[] = [];
    while (rounds.length < bench.rounds) {
      const seconds = await secondsOf(async () => {
        const { id } = await replays.start({ filter: { source: shop.source.slug }, reason: "Benchmark" });
        const isDone = async () => (await replays.get({ id })).status === "done";
        await until("the replay to end", isDone, { limitMs: 600_000, everyMs: 100 });
        const replay = await replays.get({ id });
        total = replay.total;
        assert.equal(replay.counts.unchanged, total);
      });
      assert.deepEqual(await readBalances(scratch.ctx, shop.source.id), books);
      rounds.push(total / seconds);
    }
    report(`Bulk replay of ${total.toLocaleString("en")}, notifications per second`, {
      replayed: rounds,
      "live, measured once": rounds.map(() => total / live.seconds),
    });
  });
}
