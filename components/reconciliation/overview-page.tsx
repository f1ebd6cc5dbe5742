"use client";

import { Plus } from "lucide-react";
import { useMe } from "@/components/api/me";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { SourceFilter, useProviderSourceOptions } from "@/components/lookups/source-filter";
import { ButtonLink } from "@/components/ui/button";
import { filter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import { Tabs, useTab } from "@/components/ui/tabs";
import { Calendar } from "./calendar";
import { OutageList, RecentOutages } from "./outages";
import { RunList } from "./run-list";

/** The calendar has rows for this many sources. The source filter reaches the rest. */
const CALENDARS_SHOWN = 10;

export function OverviewPage() {
  const { can } = useMe();
  const filters = useFilters({ source: filter.text });
  const { source } = filters.values;
  const sources = useProviderSourceOptions(source).filter(({ value }) => !source || value === source);
  const calendar = useCompanyCalendar();
  const tab = useTab(["runs", "outages"]);
  const query = source ? `?source=${source}` : "";
  const more = sources.length > CALENDARS_SHOWN ? " Choose a source to see its calendar." : "";
  return (
    <>
      <PageHeader
        title="Reconciliations"
        description="The books against the provider's own records."
        actions={
          <>
            <SourceFilter {...filters.bind("source")} />
            <ButtonLink href="/reconciliations/shadow">Shadow comparisons</ButtonLink>
            <ButtonLink href={`/gaps${query}`}>Open gaps</ButtonLink>
            {can("triage") && (
              <ButtonLink variant="primary" icon={Plus} href={`/reconciliations/new${query}`}>
                Reconcile
              </ButtonLink>
            )}
          </>
        }
      />
      <RecentOutages source={source} />
      {calendar && sources.length > 0 && (
        <Calendar
          sources={sources.slice(0, CALENDARS_SHOWN)}
          today={calendar.today}
          description={`In ${calendar.timeZone}.${more}`}
        />
      )}
      <Tabs {...tab} label="History">
        {tab.value === "runs" ? <RunList source={source} /> : <OutageList source={source} />}
      </Tabs>
    </>
  );
}
