import { z } from "zod";
import type { Delay, trendTotals } from "@/db/schema/trends";
import { groupBy } from "@/lib/kernel/grouping";

type Measure = (typeof trendTotals.$inferSelect)["measure"] | "refund" | "dispute";

export type Tally = { day: string; measure: Measure; underSeconds: number | null; count: number };

const bound = z.int().nullable();

const delayView = z.object({
  count: z.int(),
  halfUnderSeconds: bound.describe("Half took less than this. Null if there are none, or beyond 30 days."),
  mostUnderSeconds: bound.describe("The same for 95%."),
  steps: z.array(z.object({ underSeconds: bound, count: z.int() })).describe("Quickest first."),
});

export const figuresView = z.object({
  paid: z.int(),
  unsuccessful: z.int().describe("Payments that failed, were canceled or expired."),
  unfinished: z.int().describe("Payments that are pending or only authorized."),
  successRate: z.number().nullable().describe("The share of paid among those that have ended, from 0 to 1."),
  refunds: z.int(),
  disputes: z.int(),
  toBooking: delayView.describe("From the provider's time for a payment to its booking."),
  toApp: delayView.describe("From the writing of a message about a payment to its first acknowledgement."),
  toClose: delayView.describe("From raising an exception to closing it."),
});

const sumOf = (rows: { count: number }[]): number => rows.reduce((sum, { count }) => sum + count, 0);

function delayOf(tallies: Tally[], delay: Delay): z.infer<typeof delayView> {
  const own = tallies.filter(({ measure }) => measure === delay);
  const steps = [...groupBy(own, ({ underSeconds }) => underSeconds)]
    .map(([underSeconds, same]) => ({ underSeconds, count: sumOf(same) }))
    .sort((a, b) => (a.underSeconds ?? Infinity) - (b.underSeconds ?? Infinity));
  const count = sumOf(steps);
  const reaching = (share: number) =>
    steps.find((_, index) => sumOf(steps.slice(0, index + 1)) >= share * count)?.underSeconds ?? null;
  return { count, halfUnderSeconds: reaching(0.5), mostUnderSeconds: reaching(0.95), steps };
}

export function figuresOf(tallies: Tally[]): z.infer<typeof figuresView> {
  const counted = (...measures: Measure[]) => sumOf(tallies.filter(({ measure }) => measures.includes(measure)));
  const [paid, unsuccessful] = [counted("paid"), counted("failed", "canceled", "expired")];
  return {
    paid,
    unsuccessful,
    unfinished: counted("pending", "authorized"),
    successRate: paid + unsuccessful > 0 ? paid / (paid + unsuccessful) : null,
    refunds: counted("refund"),
    disputes: counted("dispute"),
    toBooking: delayOf(tallies, "booking"),
    toApp: delayOf(tallies, "delivery"),
    toClose: delayOf(tallies, "closing"),
  };
}
