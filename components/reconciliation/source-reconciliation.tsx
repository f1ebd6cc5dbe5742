"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { Button, ButtonLink } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { EditDialog } from "@/components/ui/form/edit-form";
import { FieldRow, Switch, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatDay, formatDecimal } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { addDays } from "@/lib/kernel/calendar/days";
import { readReportFields, ReportFields } from "./report-fields";

type Settings = Outputs["reconciliations"]["settings"] & { slug: string };

const BOOKS_START_HINT =
  "What lies before this day is history: it raises no gap, credits no wallet and is not sent to your app.";

function SettingsDialog({ slug, ...settings }: Settings) {
  const isAdmin = useMe().can("admin");
  return (
    <EditDialog
      title="Reconciliation settings"
      trigger={<Button size="sm">Change</Button>}

      success="Settings saved"
      saved={settings}
      read={(form) => ({
        daily: form.checked("daily"),
        ...readReportFields(form),
        booksStartOn: isAdmin ? (form.optional("booksStartOn") ?? null) : undefined,
      })}
      save={(changes) => client.reconciliations.configure({ slug, ...changes })}
    >
      {({ daily, readers, urgentAbove, booksStartOn, canPull }) => (
        <>
          <Switch
            name="daily"
            label="Pull every day"
            defaultChecked={daily}
            hint={canPull ? "An hour after the provider has listed the whole day." : "Once the source has an API key."}
          />
          <ReportFields readers={readers} urgentAbove={urgentAbove} />
          {isAdmin && (
            <TextField
              name="booksStartOn"
              type="date"
              label="Books start on"
              hint={BOOKS_START_HINT}
              defaultValue={booksStartOn ?? ""}
            />
          )}
        </>
      )}
    </EditDialog>
  );
}

/** Keeps the value that its dialog was opened with. */
function FirstValue({ name, value }: { name: string; value: string }) {
  const [first] = useState(value);
  return <input type="hidden" name={name} value={first} />;
}

function ImportDialog({ slug, booksStartOn, today }: Settings & { today: string }) {
  const router = useRouter();
  return (
    <FormDialog
      title="Import history"
      description="Pulls the provider's records up to today. Those before the books start are booked as they stand. Any later one that is missing here becomes a gap, for you to apply."
      trigger={<Button size="sm">Import history</Button>}
      submitLabel="Import"
      onSubmit={async (form) => {
        const [start, shown] = [form.optional("booksStartOn") ?? null, form.optional("shown") ?? null];
        if (start !== shown)
          await client.reconciliations.configure({ slug, booksStartOn: start, was: { booksStartOn: shown } });
        return client.reconciliations.create({ source: slug, from: form.text("from"), to: addDays(today, 1) });
      }}
      onSuccess={({ id }) => router.push(`/reconciliations/${id}`)}
    >
      <FirstValue name="shown" value={booksStartOn ?? ""} />
      <FieldRow>
        <TextField name="from" type="date" label="From" required max={today} defaultValue={addDays(today, -30)} />
        <TextField name="booksStartOn" type="date" label="Books start on" defaultValue={booksStartOn ?? today} />
      </FieldRow>
      <p className="text-muted">{BOOKS_START_HINT}</p>
    </FormDialog>
  );
}

export function SourceReconciliation({ slug }: { slug: string }) {
  const { can } = useMe();
  const today = useCompanyCalendar()?.today;
  const query = useQuery(api.reconciliations.settings.queryOptions({ input: { slug } }));
  const forget = useAction(() => client.reconciliations.forgetMappings({ slug }), {
    success: "The next file will ask again",
  });
  const settings = query.data && { ...query.data, slug };
  return (
    <Section
      title="Reconciliation"
      card
      actions={
        <>
          <ButtonLink size="sm" href={`/reconciliations?source=${slug}`}>
            Calendar and runs
          </ButtonLink>
          {settings?.canPull && today && can("admin") && <ImportDialog {...settings} today={today} />}
          {settings && can("finance") && <SettingsDialog {...settings} />}
        </>
      }
    >
      <QueryBoundary query={query}>
        {({ canPull, daily, readers, urgentAbove, booksStartOn, mappings }) => (
          <Facts
            facts={{
              Schedule: !canPull
                ? "By uploaded file: there is no API key"
                : daily
                  ? "Pulled every day"
                  : "Only on demand",
              "Report goes to": readers.join(", ") || "Nobody",
              "Urgent above": urgentAbove ? formatDecimal(urgentAbove) : "Not set",
              "Books start": booksStartOn ? formatDay(booksStartOn) : "Not set",
              "File layouts": mappings > 0 && (
                <span className="flex items-center gap-3">
                  {mappings} remembered
                  {can("finance") && (
                    <Button size="sm" pending={forget.isPending} onClick={() => forget.mutate()}>
                      Forget
                    </Button>
                  )}
                </span>
              ),
            }}
          />
        )}
      </QueryBoundary>
    </Section>
  );
}
