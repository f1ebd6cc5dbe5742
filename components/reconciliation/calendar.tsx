"use client";

import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronLeft, ChevronRight, CircleAlert, CircleCheck, CircleDashed, Signature } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { api, type Outputs } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { formatDay } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { addDays } from "@/lib/kernel/calendar/days";
import { openGapsText } from "./run-badge";

type Day = Outputs["reconciliations"]["calendar"]["data"][number];

const LOOKS = {
  clean: { label: "Clean", icon: CircleCheck, className: "bg-success-soft text-success" },
  signed: { label: "Signed off", icon: Signature, className: "bg-success-soft text-success" },
  gaps: { label: "Has gaps", icon: CircleAlert, className: "bg-danger-soft text-danger" },
  never_checked: { label: "Never checked", icon: CircleDashed, className: "bg-warning-soft text-warning" },
};
const DAYS_SHOWN = 35;
const BOX = "flex h-7 items-center justify-center rounded";
const NAME_CELL = "sticky left-0 bg-surface px-3 text-left";

function hrefOf({ day, state, reconciliationId }: Day, source: string) {
  if (state === "gaps") return `/gaps?source=${source}&day=${day}`;
  return state === "clean"
    ? `/reconciliations/${reconciliationId}`
    : `/reconciliations/new?source=${source}&first=${day}&last=${day}`;
}

function DayMark({ day, source }: { day: Day; source: string }) {
  if (day.state === "not_due") return <span className={clsx(BOX, "bg-canvas")} />;
  const { label, icon: Icon, className } = LOOKS[day.state === "clean" && day.signed ? "signed" : day.state];
  const text = `${formatDay(day.day)}: ${day.state === "gaps" ? openGapsText(day.openGaps) : label.toLowerCase()}`;
  return (
    <Link
      href={hrefOf(day, source)}
      prefetch={false}
      aria-label={text}
      title={text}
      className={clsx(BOX, className, "hover:ring-1")}
    >
      <Icon className="size-3.5" />
    </Link>
  );
}

interface SourceOption {
  value: string;
  label: string;
}

function SourceDays({ source, first, last }: { source: SourceOption; first: string; last: string }) {
  const input = { slug: source.value, first, last };
  const { data, error } = useQuery(api.reconciliations.calendar.queryOptions({ input }));
  return (
    <tr className="h-8">
      <th scope="row" title={source.label} className={clsx(NAME_CELL, "truncate font-medium")}>
        {source.label}
      </th>
      {data?.data.map((day) => (
        <td key={day.day} className="px-px">
          <DayMark day={day} source={source.value} />
        </td>
      )) ?? (
        <td colSpan={DAYS_SHOWN} className="text-danger">
          {error?.message}
        </td>
      )}
    </tr>
  );
}

function DayHeaders({ first }: { first: string }) {
  return Array.from({ length: DAYS_SHOWN }, (_, index) => addDays(first, index)).map((day, index) => (
    <th key={day} scope="col" title={formatDay(day, { dateStyle: "full" })} className="align-bottom font-normal">
      {(index === 0 || day.endsWith("-01")) && (
        <div className="font-medium text-ink">{formatDay(day, { month: "short" }).slice(0, 3)}</div>
      )}
      {Number(day.slice(8))}
    </th>
  ));
}

interface CalendarProps {
  sources: SourceOption[];
  today: string;
  description: string;
}

/** A row of days for each source. It runs across months, so that last month's days show while it is being closed. */
export function Calendar({ sources, today, description }: CalendarProps) {
  const [last, setLast] = useState(today);
  const first = addDays(last, 1 - DAYS_SHOWN);
  const turn = (pages: number) => () => setLast(addDays(last, pages * DAYS_SHOWN));
  return (
    <Section
      title="Days"
      description={description}
      actions={
        <>
          <Button
            size="sm"
            variant="ghost"
            icon={ChevronLeft}
            data-repeats
            aria-label="Earlier days"
            onClick={turn(-1)}
          />
          <span aria-live="polite" className="text-muted">
            {formatDay(first, { day: "numeric", month: "short" })} – {formatDay(last, { dateStyle: "medium" })}
          </span>
          <Button
            size="sm"
            variant="ghost"
            icon={ChevronRight}
            data-repeats
            aria-label="Later days"
            disabled={last >= today}
            onClick={turn(1)}
          />
        </>
      }
    >
      <div className="card flex flex-col gap-2 py-2.5 pr-3">
        {/* Reversed, so that a narrow screen starts at the latest days. */}
        <div
          role="group"
          aria-label="Calendar, scrolls sideways"
          tabIndex={0}
          className="flex flex-row-reverse overflow-x-auto"
        >
          <table aria-label="Calendar" className="w-full min-w-264 table-fixed">
            <thead className="text-xs text-muted tabular-nums">
              <tr>
                <th scope="col" className={clsx(NAME_CELL, "w-34 align-bottom font-normal")}>
                  Source
                </th>
                <DayHeaders first={first} />
              </tr>
            </thead>
            <tbody>
              {sources.map((source) => (
                <SourceDays key={source.value} source={source} first={first} last={last} />
              ))}
            </tbody>
          </table>
        </div>
        <Legend />
      </div>
    </Section>
  );
}

function Legend() {
  return (
    <ul className="flex flex-wrap justify-end gap-2 pl-3 text-xs">
      {Object.values(LOOKS).map(({ label, icon: Icon, className }) => (
        <li key={label} className={clsx("flex items-center gap-1 rounded px-1.5 py-0.5", className)}>
          <Icon className="size-3.5" />
          {label}
        </li>
      ))}
    </ul>
  );
}
