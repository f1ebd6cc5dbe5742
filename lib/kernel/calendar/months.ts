// Months are written 2027-01 and days 2027-01-03, in the company's time zone, so both compare as text.
import { Temporal } from "temporal-polyfill";
import { addDays, startOfDay } from "./days";

/** A month in the company's time zone. `to` is the first instant after it. */
export interface Period {
  month: string;
  firstDay: string;
  lastDay: string;
  from: Date;
  to: Date;
  timeZone: string;
}

export const addMonths = (month: string, months: number): string =>
  Temporal.PlainYearMonth.from(month).add({ months }).toString();

export const monthOf = (day: string): string => day.slice(0, 7);

export function periodOf(month: string, timeZone: string): Period {
  const [firstDay, dayAfter] = [`${month}-01`, `${addMonths(month, 1)}-01`];
  const [from, to] = [startOfDay(firstDay, timeZone), startOfDay(dayAfter, timeZone)];
  return { month, firstDay, lastDay: addDays(dayAfter, -1), from, to, timeZone };
}

/** The due day in the month that is `months` after `day`'s. A month that is too short gives its last day. */
export const dueDay = (day: string, dayOfMonth: number, months: number): string =>
  Temporal.PlainDate.from(day).add({ months }).with({ day: dayOfMonth }).toString();
