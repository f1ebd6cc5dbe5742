"use client";

import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronLeft, ChevronRight, CircleAlert, CircleCheck, CircleDashed, Signature } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { api, type Outputs } from "@/components/api/client";
import { LIVE_MS } from "@/components/api/query-client";
import { Button } from "@/components/ui/button";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { formatDay, shiftDay } from "./days";
import { openGapsText } from "./run-badge";

type Day = Outputs["reconciliations"]["calendar"]["data"][number];

const LOOKS = {
  clean: { label: "Clean", icon: CircleCheck, className: "bg-success-soft text-success" },
  signed: { label: "Signed off", icon: Signature, className: "bg-success-soft text-success" },
  gaps: { label: "Has gaps", icon: CircleAlert, className: "bg-danger-soft text-danger" },
  never_checked: { label: "Never checked", icon: CircleDashed, className: "bg-warning-soft text-warning" },
};
const DAYS_SHOWN = 35;
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

function hrefOf({ day, state, reconciliationId }: Day, source: string) {
  if (state === "gaps") return `/gaps?source=${source}&day=${day}`;
  return state === "clean"
    ? `/reconciliations/${reconciliationId}`
    : `/reconciliations/new?source=${source}&first=${day}&last=${day}`;
}

function DayCell({ day, source, today }: { day: Day; source: string; today: string }) {
  const number = Number(day.day.slice(8));
  const box = clsx(
    "flex h-8 items-center justify-between rounded px-1.5 text-xs tabular-nums",
    day.day === today && "font-bold",
  );
  if (day.state === "not_due") return <span className={clsx(box, "bg-canvas text-muted")}>{number}</span>;
  const { label, icon: Icon, className } = LOOKS[day.state === "clean" && day.signed ? "signed" : day.state];
  const text = `${formatDay(day.day)}: ${day.state === "gaps" ? openGapsText(day.openGaps) : label.toLowerCase()}`;
  return (
    <Link
      href={hrefOf(day, source)}
      prefetch={false}
      aria-label={text}
      title={text}
      className={clsx(box, className, "hover:ring-1")}
    >
      {number}
      <Icon className="size-3.5" />
    </Link>
  );
}

export function Calendar({ source, title, today }: { source: string; title: string; today: string }) {
  // Weeks, because a month is nearly empty on its first days, just when the one before is being closed.
  const [last, setLast] = useState(shiftDay(today, (7 - new Date(today).getUTCDay()) % 7));
  const first = shiftDay(last, 1 - DAYS_SHOWN);
  const input = { slug: source, first, last };
  const query = useQuery(api.reconciliations.calendar.queryOptions({ input, refetchInterval: 5 * LIVE_MS }));
  return (
    <div role="group" aria-label={`Calendar of ${title}`} className="card flex flex-col gap-2 p-3">
      <div className="flex items-center gap-1">
        <span className="mr-auto truncate font-medium">{title}</span>
        <Button
          size="sm"
          variant="ghost"
          icon={ChevronLeft}
          aria-label="Earlier weeks"
          onClick={() => setLast(shiftDay(last, -DAYS_SHOWN))}
        />
        <span aria-live="polite" className="shrink-0 text-center text-xs text-muted">
          {formatDay(first, { day: "numeric", month: "short" })} – {formatDay(last, { dateStyle: "medium" })}
        </span>
        <Button
          size="sm"
          variant="ghost"
          icon={ChevronRight}
          aria-label="Later weeks"
          disabled={last >= today}
          onClick={() => setLast(shiftDay(last, DAYS_SHOWN))}
        />
      </div>
      <QueryBoundary query={query}>
        {({ data: days }) => (
          <div className="grid grid-cols-7 gap-1">
            {WEEKDAYS.map((name) => (
              <span key={name} aria-hidden className="px-1.5 text-xs text-muted">
                {name}
              </span>
            ))}
            {days.map((day) => (
              <DayCell key={day.day} day={day} source={source} today={today} />
            ))}
          </div>
        )}
      </QueryBoundary>
    </div>
  );
}

export function CalendarLegend() {
  return (
    <ul className="flex flex-wrap gap-2 text-xs">
      {Object.values(LOOKS).map(({ label, icon: Icon, className }) => (
        <li key={label} className={clsx("flex items-center gap-1 rounded px-1.5 py-0.5", className)}>
          <Icon className="size-3.5" />
          {label}
        </li>
      ))}
    </ul>
  );
}
