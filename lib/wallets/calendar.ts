// Days are ISO dates in the company's time zone, so they compare as text.
import { Temporal } from "temporal-polyfill";

export const monthOf = (day: string): string => day.slice(0, 7);

/** The due day in the month that is `months` after `day`'s. A month that is too short gives its last day. */
export const dueDay = (day: string, dayOfMonth: number, months: number): string =>
  Temporal.PlainDate.from(day).add({ months }).with({ day: dayOfMonth }).toString();
