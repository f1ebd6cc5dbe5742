import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import type { Mode } from "@/db/columns";
import { mode } from "@/lib/api/fields";
import { addDays, startOfDay } from "@/lib/reconciliation/days";

const isInRange = (text: string) => text >= "1970" && text < "9998";
const RANGE = "must lie between 1970 and 9997";

export const day = z.iso.date({ error: "must be a day such as 2026-12-31" }).refine(isInRange, RANGE);
export const month = z
  .string()
  .regex(/^\d{4}-(0[1-9]|1[0-2])$/, "must be a month such as 2026-12")
  .refine(isInRange, RANGE);
export const booksMode = mode.default("live").describe("Test and live money are never reported together.");

/** A month in the company's time zone. `to` is the first instant after it. */
export interface Period {
  month: string;
  firstDay: string;
  lastDay: string;
  from: Date;
  to: Date;
  timeZone: string;
}

export interface Scope extends Period {
  mode: Mode;
}

export const addMonths = (month: string, months: number): string =>
  Temporal.PlainYearMonth.from(month).add({ months }).toString();

export const monthOf = (day: string): string => day.slice(0, 7);

export function periodOf(month: string, timeZone: string): Period {
  const [firstDay, dayAfter] = [`${month}-01`, `${addMonths(month, 1)}-01`];
  const [from, to] = [startOfDay(firstDay, timeZone), startOfDay(dayAfter, timeZone)];
  return { month, firstDay, lastDay: addDays(dayAfter, -1), from, to, timeZone };
}
