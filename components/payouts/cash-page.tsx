"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { ExportLink } from "@/components/exports/export-link";
import { DayFilter, ModeSelect, useBooksMode } from "@/components/ledger/filters";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { filter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { CashTables } from "./cash-tables";

export function CashPage() {
  const mode = useBooksMode();
  const calendar = useCompanyCalendar();
  const asOf = useFilters({ asOf: filter.text }).bind("asOf");
  const day = asOf.value ?? calendar?.today;
  const input = { mode: mode.value, asOf: day };
  const cash = useQuery(api.cash.list.queryOptions({ input, enabled: day !== undefined }));
  return (
    <>
      <PageHeader
        title="Cash"
        description="What is at each provider, on its way to the bank, and in each bank account."
      />
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <ModeSelect {...mode} />
        <DayFilter label="At the end of" value={day} onChange={asOf.onChange} />
        <span className="flex-1 text-muted">{calendar && `in ${calendar.timeZone}`}</span>
        <ExportLink of={api.cash.list} input={input} />
      </div>
      <QueryBoundary query={cash}>
        {({ data }) =>
          data.length > 0 && day ? (
            <CashTables rows={data} day={day} />
          ) : (
            <NothingYet
              title={`No ${mode.value} money by the end of this day`}
              action={<ButtonLink href="/bank/statements">Go to Statements</ButtonLink>}
            >
              A provider appears with its first payment, and a bank account with its first statement.
            </NothingYet>
          )
        }
      </QueryBoundary>
    </>
  );
}
