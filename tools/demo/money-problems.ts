// Money that went wrong while every notification was booked rightly: one open case of each kind.
import { toMicros } from "@/db/micros";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { minorUnit } from "@/lib/kernel/money/amount";
import { tellStories } from "@/lib/oversight/samples/stories";
import { newStory, sell } from "./sales";
import type { Stage } from "./stage";
import type { Timeline } from "./timeline";

/** The customer saw no confirmation, and paid again. */
function payTwice(stage: Stage): void {
  const first = newStory(stage, "paymentic", "paid");
  const order = { reference: first.reference, amount: Number(toMicros(first.amount) / minorUnit(2)) };
  const from = later(first.startsAt, MINUTE_MS / 6);
  const plot = { seed: stage.world.random.hex(16), currency: first.currency, from, to: from, order };
  for (const story of [first, ...tellStories({ provider: "paymentic", count: 1, endings: ["paid"], ...plot })])
    sell(stage, "paymentic", story);
}

export function planMoneyProblems(stage: Stage, timeline: Timeline, end: Date): void {
  const ago = (ms: number, run: () => void) => timeline.at(later(end, -ms), run);
  ago(11 * DAY_MS, () => sell(stage, "paymentic", newStory(stage, "paymentic", "refund_pending")));
  ago(26 * HOUR_MS, () => sell(stage, "stripe", newStory(stage, "stripe", "disputed")));
  ago(9 * HOUR_MS, () => sell(stage, "stripe", newStory(stage, "stripe", "refund_failed")));
  ago(7 * HOUR_MS, () => sell(stage, "stripe", newStory(stage, "stripe", "fraud_warned")));
  ago(5 * HOUR_MS, () => payTwice(stage));
}
