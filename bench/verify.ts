// Verifying the books: everything, against the rate of intake, and a day's changes on small and large books.
// The payments are really taken in, since copies of rows would not agree with their facts.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import type { Scope } from "@/db/schema/verifications";
import { verify } from "@/lib/oversight/verification/run";
import type { Scratch } from "@/tools/scratch/installation";
import { figure, inRounds, median, report, secondsOf, type Bench } from "./support/bench";
import { sendPayments } from "./support/intake-sides";
import { withScratch } from "./support/sides";
import { addShop } from "./support/traffic";

const PAYMENTS_A_DAY = 10_000;
const DAYS = 20;

const timeRun = ({ ctx }: Scratch, scope: Scope) =>
  secondsOf(async () => {
    const { results, changedSince } = await verify(ctx, undefined, { scope });
    assert.deepEqual(
      results.flatMap(({ findings }) => findings),
      [],
    );
    assert.equal(changedSince !== null, scope === "changes");
  });

/** Gives the payments a second on the median day. */
async function takeIn(scratch: Scratch, days: number, perDay: number): Promise<number> {
  const server = await scratch.startServer();
  const rates = [];
  for (let day = 0; day < days; day++) {
    const shop = await addShop(scratch, "paymentic", `shop-${randomUUID().slice(0, 8)}`);
    rates.push(perDay / (await sendPayments(scratch, shop, perDay)).seconds);
  }
  await server.stop();
  await scratch.sql`analyze`;
  return median(rates);
}

async function compare(bench: Bench, small: Scratch, large: Scratch): Promise<void> {
  const perDay = bench.sized(PAYMENTS_A_DAY);
  await takeIn(small, 1, perDay);
  await timeRun(small, "everything");
  const intake = await takeIn(large, DAYS, perDay);
  const { rates } = await inRounds(bench, {
    rates: async () => (DAYS * perDay) / (await timeRun(large, "everything")),
  });
  report(`Payments a second, over ${figure(DAYS * perDay)}`, {
    "Verifying everything": rates,
    Intake: rates.map(() => intake),
  });

  const daily = (scratch: Scratch) => () => takeIn(scratch, 1, perDay).then(() => timeRun(scratch, "changes"));
  report(
    `Seconds for a daily run after ${figure(perDay)} more payments`,
    await inRounds(bench, {
      [`On top of ${figure(DAYS * perDay)}`]: daily(large),
      [`On top of ${figure(perDay)}`]: daily(small),
    }),
  );
}

export const run = (bench: Bench): Promise<void> =>
  withScratch(bench, (small) => withScratch(bench, (large) => compare(bench, small, large)));
