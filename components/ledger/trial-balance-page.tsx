"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { ExportLink } from "@/components/exports/export-link";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { filter, useFilters } from "@/components/ui/list/filters";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { DayFilter, ModeSelect, useBooksMode } from "./filters";
import { TrialBalance } from "./trial-balance";

export function TrialBalancePage() {
  const mode = useBooksMode();
  const calendar = useCompanyCalendar();
  const day = useFilters({ asOf: filter.text }).bind("asOf");
  const input = { mode: mode.value, asOf: day.value };
  const balances = useQuery(api.ledger.trialBalance.queryOptions({ input, placeholderData: keepPreviousData }));
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <ModeSelect {...mode} />
        <DayFilter label="At the end of" value={day.value ?? calendar?.today} onChange={day.onChange} />
        <span className="flex-1 text-muted">{calendar && `in ${calendar.timeZone}`}</span>
        <ExportLink of={api.ledger.trialBalance} input={input} />
      </div>
      <QueryBoundary query={balances}>{({ data }) => <TrialBalance rows={data} asOf={day.value} />}</QueryBoundary>
    </>
  );
}
