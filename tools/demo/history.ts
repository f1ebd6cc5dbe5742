// From the first day of last month until now, through the same intake, API and duties as real traffic.
import { DAY_MS, HOUR_MS, later, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { planBank } from "./bank";
import { setUpGeneralLedger } from "./general-ledger";
import { LOOSE_ENDS_MS, planLooseEnds } from "./loose-ends";
import { planMoneyProblems } from "./money-problems";
import { payOutStripe, readStatements, tidyUp } from "./routine";
import { invoice, newStory, record, sell, sellAnything, sellThrough, sendMangled } from "./sales";
import { connect } from "./set-up";
import type { Stage } from "./stage";
import type { Timeline } from "./timeline";
import { openBusyWallets, spend } from "./wallets";

const SALES_A_DAY = 24;
/** How busy each day of the week is, from Sunday on. */
const WEEKDAY_WEIGHTS = [0.5, 1.15, 1.1, 1, 1.05, 1.2, 0.65];
const HOUR_WEIGHTS = [1, 1, 0, 0, 0, 1, 2, 3, 5, 7, 8, 8, 7, 7, 6, 6, 7, 8, 9, 9, 8, 5, 3, 2];
const HOURS = HOUR_WEIGHTS.flatMap((weight, hour) => Array.from({ length: weight }, () => hour));
/** Each moment at which sales are played takes time to make, so the older days share this many. */
const OLDER_MOMENTS = 56;
const INVOICED_SHARE = 0.4;
/** The share of moments at which each of the smaller providers has a sale. */
const GUEST_SHARE = 0.4;
const FEW_SALES = 3;
const MONDAY = 1;

export const historyStart = (now: Date): Date => new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1));

function planTrade(stage: Stage, timeline: Timeline, days: Date[], end: Date, walletIds: string[]): void {
  const { random } = stage.world;
  async function trade(sales: number): Promise<void> {
    for (let sale = 0; sale < sales; sale++) sellAnything(stage, random.below(3 * SECOND_MS));
    // A statement needs a row, and may cover a single day.
    if (sales > FEW_SALES) sellAnything(stage, 0, "paddle");
    for (const guest of stage.world.guests) if (random.chance(GUEST_SHARE)) sellThrough(stage, guest);
    if (random.chance(INVOICED_SHARE)) sell(stage, "paymentic", await invoice(stage));
    await spend(stage, walletIds);
    await timeline.settle();
  }
  for (const day of days) {
    const sales = (SALES_A_DAY * (WEEKDAY_WEIGHTS[day.getUTCDay()] ?? 1) * (85 + random.below(30))) / 100;
    const plan = (hour: number, share: number) =>
      timeline.at(later(day, hour * HOUR_MS + (2 + random.below(40)) * MINUTE_MS), () =>
        trade(Math.ceil(sales * share)),
      );
    const moments = Math.round(OLDER_MOMENTS / days.length);
    for (const [hour, weight] of HOUR_WEIGHTS.entries())
      if (weight > 0 && later(day, hour * HOUR_MS + DAY_MS) > end) plan(hour, (3 * weight) / HOURS.length);
    for (let moment = 0; moment < moments; moment++) {
      const hour = HOURS[Math.floor(((moment + random.below(100) / 100) * HOURS.length) / moments)] ?? 0;
      if (later(day, hour * HOUR_MS + DAY_MS) <= end) plan(hour, 1 / moments);
    }
  }
}

function planBooks(stage: Stage, timeline: Timeline, days: Date[], start: Date, end: Date): void {
  const { world } = stage;
  for (const day of days.slice(1)) timeline.at(later(day, HOUR_MS + MINUTE_MS), timeline.reconcile);

  const routineDays = days.filter((day) => day > start && (day.getUTCDay() === MONDAY || day.getUTCDate() === 1));
  for (const [index, to] of routineDays.entries()) {
    const range = { from: routineDays[index - 1] ?? start, to };
    const at = new Date(Math.min(to.getTime() + 9 * HOUR_MS, end.getTime() - HOUR_MS));
    if (at < to) continue;
    const isTidied = later(at, LOOSE_ENDS_MS + HOUR_MS) < end;
    if (isTidied)
      timeline.at(later(to, -9 * HOUR_MS), async () => {
        record(world, "paymentic", newStory(stage, "paymentic", "paid"));
        sendMangled(stage, world.random.pick(["paymentic", "stripe", "adyen"]));
        await timeline.settle();
      });
    timeline.at(at, async () => {
      if (to.getUTCDay() === MONDAY) payOutStripe(world);
      const statements = await readStatements(stage, timeline, range, index + 1);
      if (isTidied) await tidyUp(stage, timeline, statements);
    });
  }
}

/** Gives the wallets that are still in use. */
export async function playHistory(stage: Stage, timeline: Timeline, end: Date): Promise<string[]> {
  const start = historyStart(end);
  const days = Array.from({ length: Math.ceil((end.getTime() - start.getTime()) / DAY_MS) }, (_, index) =>
    later(start, index * DAY_MS),
  );
  await connect(stage);
  await setUpGeneralLedger(stage);
  const walletIds = await openBusyWallets(stage);
  planTrade(stage, timeline, days, end, walletIds);
  planBooks(stage, timeline, days, start, end);
  planBank(stage, timeline, days, end);
  planLooseEnds(stage, timeline, end, walletIds);
  planMoneyProblems(stage, timeline, end);
  // What is under way then has time to end before the present.
  await timeline.play(later(end, -10 * MINUTE_MS));
  stage.world.accounting.failsOn = undefined;
  return walletIds;
}
