import { Temporal } from "temporal-polyfill";

/** A day is written 2027-01-03, and lasts from midnight to midnight in the company's time zone. */
export const dayOf = (at: Date, timeZone: string): string =>
  Temporal.Instant.fromEpochMilliseconds(at.getTime()).toZonedDateTimeISO(timeZone).toPlainDate().toString();

export const startOfDay = (day: string, timeZone: string): Date =>
  new Date(Temporal.PlainDate.from(day).toZonedDateTime(timeZone).epochMilliseconds);

export const addDays = (day: string, days: number): string => Temporal.PlainDate.from(day).add({ days }).toString();

/** Spells a range of time, in days if it begins and ends at midnight. */
export function spellRange({ from, to }: { from: Date; to: Date }, timeZone: string): string {
  const isMidnight = (at: Date) => startOfDay(dayOf(at, timeZone), timeZone).getTime() === at.getTime();
  if (isMidnight(from) && isMidnight(to)) {
    const [first, last] = [dayOf(from, timeZone), addDays(dayOf(to, timeZone), -1)];
    return first === last ? first : `${first} to ${last}`;
  }
  const clock = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" });
  return `${clock.format(from)} to ${clock.format(to)}`;
}

/** For sentences: "2027-01-03 15:04 UTC". */
export const spellTime = (time: Date): string => `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;
