"use client";

import { Plus } from "lucide-react";
import { useMe } from "@/components/api/me";
import { ButtonLink } from "@/components/ui/button";
import { filter, useFilters } from "@/components/ui/list/filters";
import { PageHeader, Section } from "@/components/ui/page";
import { SourceFilter, useSourceOptions } from "@/components/ui/source-filter";
import { Calendar, CalendarLegend } from "./calendar";
import { useCompanyCalendar } from "./days";
import { RecentOutages } from "./outages";
import { RunList } from "./run-list";

/** The others are a choice of the source filter away. */
const CALENDARS_SHOWN = 6;

export function OverviewPage() {
  const { can } = useMe();
  const filters = useFilters({ source: filter.text });
  const { source } = filters.values;
  const sources = useSourceOptions().filter(({ value }) => !source || value === source);
  const calendar = useCompanyCalendar();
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
        <Section title="Days" description={`In ${calendar.timeZone}.${more}`} actions={<CalendarLegend />}>
          <div className="grid grid-cols-[repeat(auto-fill,minmax(min(20rem,100%),1fr))] gap-3">
            {sources.slice(0, CALENDARS_SHOWN).map(({ value, label }) => (
              <Calendar key={value} source={value} title={label} today={calendar.today} />
            ))}
          </div>
        </Section>
      )}
      <Section title="Runs">
        <RunList source={source} />
      </Section>
    </>
  );
}
