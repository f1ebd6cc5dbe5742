"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter, useSearchParams } from "next/navigation";
import { useState } from "react";
import { api, client, restUrl } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { useProviderSourceOptions, useSources } from "@/components/lookups/source-filter";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { DayRangeFields, rangeIn } from "@/components/ui/form/day-range-fields";
import { SelectField } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import { Form } from "@/components/ui/form/form";
import type { FormValues } from "@/components/ui/form/values";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { addDays } from "@/lib/kernel/calendar/days";
import { monthOf } from "@/lib/kernel/calendar/months";
import { MAX_STATEMENT_BYTES, MAX_STATEMENT_MIB } from "@/lib/kernel/tables/limits";

/** Starts a reconciliation of a file. It uses the REST route because the server streams an upload there. */
async function upload(fields: Record<string, string>, file: File): Promise<{ id: string }> {
  if (file.size > MAX_STATEMENT_BYTES)
    throw new Error(`file: is larger than ${MAX_STATEMENT_MIB} MiB. Split it by date.`);
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...fields, file })) body.set(name, value);
  const reply = await fetch(restUrl("/reconciliations"), { method: "POST", body });
  const answer = (await reply.json().catch(() => ({}))) as { id?: string; message?: string };
  if (!reply.ok || !answer.id) throw new Error(answer.message ?? `The upload was refused with status ${reply.status}.`);
  return { id: answer.id };
}

function start(form: FormValues) {
  const fields = { source: form.text("source"), ...rangeIn(form) };
  const file = form.file("file");
  return file ? upload(fields, file) : client.reconciliations.create(fields);
}

function usualRanges(today: string) {
  const yesterday = addDays(today, -1);
  const thisMonth = `${monthOf(today)}-01`;
  const endOfLastMonth = addDays(thisMonth, -1);
  return {
    Yesterday: { first: yesterday, last: yesterday },
    "Last 7 days": { first: addDays(today, -7), last: yesterday },
    "This month": { first: thisMonth, last: today },
    "Last month": { first: `${monthOf(endOfLastMonth)}-01`, last: endOfLastMonth },
  };
}

function RunForm({ today, timeZone }: { today: string; timeZone: string }) {
  const router = useRouter();
  const given = useSearchParams();
  const mayUpload = useMe().can("finance");
  const options = useProviderSourceOptions(given.get("source"));
  const [slug, setSlug] = useState(given.get("source") ?? options[0]?.value ?? "");
  const [hasFile, setHasFile] = useState(false);
  const canPull = useQuery(api.reconciliations.settings.queryOptions({ input: { slug } })).data?.canPull;
  const ranges = usualRanges(today);
  const [range, setRange] = useState({
    first: given.get("first") ?? ranges.Yesterday.first,
    last: given.get("last") ?? ranges.Yesterday.last,
  });
  return (
    <Form
      className="card max-w-xl p-4"
      submitLabel={hasFile || canPull === false ? "Upload and reconcile" : "Pull and reconcile"}
      disabled={canPull === false && !mayUpload}
      onSubmit={start}
      onSuccess={({ id }) => router.push(`/reconciliations/${id}`)}
    >
      <SelectField
        name="source"
        label="Source"
        options={options}
        value={slug}
        onChange={(event) => setSlug(event.target.value)}
      />
      <DayRangeFields today={today} timeZone={timeZone} days={range} onChange={setRange} />
      <div className="flex flex-wrap gap-2">
        {Object.entries(ranges).map(([name, days]) => (
          <Button key={name} size="sm" onClick={() => setRange(days)}>
            {name}
          </Button>
        ))}
      </div>
      {mayUpload && (
        <FileDrop
          name="file"
          label="Statement"
          required={canPull === false}
          onFile={(file) => setHasFile(file !== undefined)}
          hint={`CSV or xlsx, up to ${MAX_STATEMENT_MIB} MiB, covering those days. It is kept as evidence. ${canPull ? "Without one, the records are pulled from the provider's API." : "This source has no API key, so it needs a file."}`}
        />
      )}
      {canPull === false && !mayUpload && (
        <Banner tone="warning">This source has no API key, so someone in finance must upload its statement.</Banner>
      )}
    </Form>
  );
}

export function NewRunPage() {
  const sources = useSources();
  const calendar = useCompanyCalendar();
  return (
    <>
      <PageHeader title="Reconcile" back={{ href: "/reconciliations", label: "Reconciliations" }} />
      <QueryBoundary query={sources}>
        {({ data }) =>
          data.length === 0 ? (
            <NothingYet title="No sources yet" action={<ButtonLink href="/sources">Open Sources</ButtonLink>} />
          ) : (
            calendar && <RunForm today={calendar.today} timeZone={calendar.timeZone} />
          )
        }
      </QueryBoundary>
    </>
  );
}
