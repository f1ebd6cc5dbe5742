"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { api, type Outputs } from "@/components/api/client";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { useSourceOptions } from "@/components/lookups/source-filter";
import { Amount } from "@/components/ui/amount";
import { Histogram } from "@/components/ui/charts/histogram";
import { Select } from "@/components/ui/form/fields";
import { filter, useFilters } from "@/components/ui/list/filters";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { addDays } from "@/lib/kernel/calendar/days";
import { PANELS, type Panel } from "./trend-panels";

type Data = Outputs["home"]["trends"];

const RANGES = [7, 30, 90, 365].map((days) => ({ value: String(days), label: `The last ${days} days` }));
const USUAL_RANGE = "30";

const money = (header: string, figure: "received" | "refunded" | "disputed"): Column<Data["money"][number]> => ({
  header,
  align: "right",
  cell: (row) => <Amount value={row[figure]} currency={row.currency} />,
});

const MONEY_COLUMNS: Column<Data["money"][number]>[] = [
  { header: "Currency", hideBelow: "sm", cell: (row) => row.currency },
  money("Received", "received"),
  money("Refunded", "refunded"),
  money("Disputed", "disputed"),
];

export function Trends() {
  const { values, set } = useFilters({ source: filter.text, firstDay: filter.text, lastDay: filter.text });
  const { source, firstDay, lastDay } = values;
  const trends = useQuery(api.home.trends.queryOptions({ input: values }));
  const today = useCompanyCalendar()?.today;
  const firstOf = (days: string) => today && addDays(today, 1 - Number(days));
  const range = lastDay ? "" : firstDay ? RANGES.find(({ value }) => firstOf(value) === firstDay)?.value : USUAL_RANGE;
  const dayPicker = (label: string, name: "firstDay" | "lastDay", shown: string | undefined) => (
    <input
      type="date"
      aria-label={label}
      className="control w-auto"
      max={today}
      value={shown ?? ""}
      onChange={(event) => set({ [name]: event.target.value })}
    />
  );
  return (
    <Section
      title="Trends"
      actions={
        <>
          <Select
            aria-label="Source"
            placeholder="All live sources"
            options={useSourceOptions()}
            value={source ?? ""}
            onChange={(event) => set({ source: event.target.value })}
            className="max-w-52"
          />
          <Select
            aria-label="Range"
            placeholder={range ? undefined : "These days"}
            options={RANGES}
            value={range ?? ""}
            onChange={(event) => set({ firstDay: firstOf(event.target.value), lastDay: undefined })}
          />
          {dayPicker("First day", "firstDay", firstDay ?? trends.data?.days[0]?.day)}
          {dayPicker("Last day", "lastDay", lastDay ?? today)}
        </>
      }
    >
      <QueryBoundary query={trends}>
        {(data) => (
          <>
            <div className="grid grid-cols-1 gap-3 md:grid-cols-2 xl:grid-cols-3">
              {PANELS.map((panel) => (
                <Trend key={panel.title} panel={panel} data={data} source={source} />
              ))}
            </div>
            <Table label="Money in these days" rows={data.money} empty="No money moved." columns={MONEY_COLUMNS} />
          </>
        )}
      </QueryBoundary>
    </Section>
  );
}

function Trend({ panel, data, source }: { panel: Panel; data: Data; source: string | undefined }) {
  const router = useRouter();
  const { value, hint } = panel.figure(data.total);
  function listOf({ from, to }: { from: Date; to: Date }) {
    const whose: Record<string, string> = source ? { source } : { mode: "live" };
    const filters = { ...panel.list.filters, ...whose, from: from.toISOString(), to: to.toISOString() };
    return `${panel.list.path}?${new URLSearchParams(filters).toString()}`;
  }
  return (
    <Histogram
      label={panel.title}
      series={panel.series}
      buckets={data.days.map((day) => ({ ...day, counts: panel.counts(day) }))}
      onRange={(range) => router.push(listOf(range))}
    >
      <Link href={listOf(data.total)} prefetch={false} className="group flex-1">
        <span className="block text-xs font-medium text-muted">{panel.title}</span>
        <span className="block text-xl font-semibold tracking-tight tabular-nums group-hover:underline">{value}</span>
        <span className="block text-xs text-muted">{hint}</span>
      </Link>
    </Histogram>
  );
}
