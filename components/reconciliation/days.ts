"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { useNow } from "@/components/ui/time";
import { DAY_MS } from "@/lib/kernel/durations";

/** Days are the company's, written 2027-01-03. Sums on them are done in UTC, where every day is as long. */
export const shiftDay = (day: string, days: number) =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

export const formatDay = (day: string, options: Intl.DateTimeFormatOptions = { dateStyle: "long" }) =>
  new Intl.DateTimeFormat("en-GB", { ...options, timeZone: "UTC" }).format(new Date(day));

/** Undefined until the company's time zone is known. */
export function useCompanyCalendar() {
  const timeZone = useQuery(api.company.get.queryOptions({ input: {} })).data?.timeZone;
  const now = useNow();
  if (!timeZone) return undefined;
  const dayOf = (at: Date | number) => new Intl.DateTimeFormat("sv", { timeZone }).format(at);
  return { timeZone, dayOf, today: dayOf(now) };
}
