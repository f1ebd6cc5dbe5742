// What is missing between one account's statements.
import type { Micros } from "@/db/micros";
import type { BankPeriod } from "@/db/schema/bank";
import { addDays } from "@/lib/kernel/calendar/days";
import { DAY_MS } from "@/lib/kernel/durations";

type Period = Pick<BankPeriod, "firstDay" | "lastDay" | "opening" | "closing">;

export interface Hole {
  firstDay: string;
  lastDay: string;
  /** By how much the balance changed in it, if the statements on both sides tell. */
  difference: Micros | null;
}

/** By their days, and the parts of one day so that each follows the one whose closing balance it opens with. */
export function inOrder<P extends Period>(periods: P[]): P[] {
  const days = ({ firstDay, lastDay }: Period) => firstDay + lastDay;
  const sorted = periods.toSorted((a, b) => days(a).localeCompare(days(b)));
  const ordered: P[] = [];
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    const same = days(sorted[start] as P);
    while (end < sorted.length && days(sorted[end] as P) === same) end++;
    const parts = sorted.slice(start, end);
    while (parts.length > 0) {
      const next = parts.findIndex((part) => !parts.some((other) => other !== part && leadsTo(other, part)));
      ordered.push(...parts.splice(Math.max(next, 0), 1));
    }
  }
  return ordered;
}

const leadsTo = (earlier: Period, later: Period): boolean =>
  earlier.closing !== null && earlier.closing === later.opening && earlier.opening !== later.opening;

/** Whether any of its days is one on which banks book. Three days in a row always hold one. */
export function hasWeekday({ firstDay, lastDay }: Hole): boolean {
  for (let at = Date.parse(firstDay); at <= Date.parse(lastDay); at += DAY_MS)
    if (new Date(at).getUTCDay() % 6 !== 0) return true;
  return false;
}

/**
 * Many banks issue no statement for a day without lines. So where both sides state a balance, days are missing only
 * if it changed. Between statements of adjoining days, a change means that one of those two days is incomplete.
 */
export function findHoles(ordered: Period[]): Hole[] {
  const holes: Hole[] = [];
  let reach: string | undefined;
  let closings: Micros[] = [];
  for (const { firstDay, lastDay, opening, closing } of ordered) {
    if (reach !== undefined && firstDay > reach) {
      const between = { firstDay: addDays(reach, 1), lastDay: addDays(firstDay, -1), difference: null };
      const last = closings.at(-1);
      if (opening === null || last === undefined) {
        if (hasWeekday(between)) holes.push(between);
      } else if (!closings.includes(opening)) {
        const days = between.firstDay <= between.lastDay ? between : { firstDay: reach, lastDay: firstDay };
        holes.push({ ...days, difference: opening - last });
      }
    }
    if (reach === undefined || lastDay > reach) [reach, closings] = [lastDay, []];
    if (lastDay === reach && closing !== null) closings.push(closing);
  }
  return holes;
}
