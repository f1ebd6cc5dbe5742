"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { useNow } from "@/components/ui/time";
import { dayOf } from "@/lib/kernel/calendar/days";

/** The company's time zone and its date today, or undefined while the company's settings load. */
export function useCompanyCalendar() {
  const timeZone = useQuery(api.company.get.queryOptions({ input: {} })).data?.timeZone;
  const now = useNow();
  return timeZone ? { timeZone, today: dayOf(new Date(now), timeZone) } : undefined;
}
