// People working together: a note, an exception by hand, time away and the digest.
import { addDays, dayOf } from "@/lib/kernel/calendar/days";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { found } from "@/lib/kernel/refusal";
import { newStory, sell } from "./sales";
import type { Stage } from "./stage";
import type { Timeline } from "./timeline";

const DAYS_AWAY = 3;

async function takeComplaint(stage: Stage, timeline: Timeline): Promise<void> {
  const { support } = stage;
  const story = newStory(stage, "stripe", "paid");
  sell(stage, "stripe", story);
  await timeline.settle();
  const { id } = found((await support.payments.list({ reference: story.reference })).data[0], "payment");
  await support.notes.add({ id, text: "The customer rang: the parcel came damaged. Photos are in ticket 4907." });
  await support.exceptions.raise({
    paymentId: id,
    cause: "A refund was promised for a damaged parcel. Make it at Stripe.",
  });
}

async function sendFinanceAway({ ctx, admin, finance }: Stage): Promise<void> {
  const [{ id }, { id: standInId }] = [await finance.people.me({}), await admin.people.me({})];
  const firstDay = dayOf(ctx.now(), "UTC");
  await finance.absences.set({ id, standInId, firstDay, lastDay: addDays(firstDay, DAYS_AWAY) });
  await admin.digest.set({ wanted: true });
}

export function planTeamwork(stage: Stage, timeline: Timeline, end: Date): void {
  timeline.at(later(end, -2.5 * HOUR_MS), () => takeComplaint(stage, timeline));
  timeline.at(later(end, -HOUR_MS / 2), () => sendFinanceAway(stage));
}
