"use client";

import { client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ModeBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { EditForm } from "@/components/ui/form/edit-form";
import { EditDialog } from "@/components/ui/form/edit-form";
import { FieldRow, TextField } from "@/components/ui/form/fields";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

type Limits = Outputs["alerts"]["limits"];
type Source = Limits["sources"][number];

export function WorkerLimits({ workerMinutes, backlogMinutes }: Limits) {
  if (!useMe().can("admin"))
    return <Facts facts={{ "Worker stopped": `${workerMinutes} min`, "Backlog growing": `${backlogMinutes} min` }} />;
  return (
    <EditForm
      saved={{ workerMinutes, backlogMinutes }}
      read={(form) => ({ workerMinutes: form.number("workerMinutes"), backlogMinutes: form.number("backlogMinutes") })}
      save={(changes) => client.alerts.setLimits(changes)}
    >
      {(opened) => (
        <FieldRow>
          <TextField
            name="workerMinutes"
            type="number"
            min={1}
            label="Minutes with no worker"
            hint="If a scheduler calls /api/process, allow more than its interval."
            defaultValue={opened.workerMinutes}
            required
          />
          <TextField
            name="backlogMinutes"
            type="number"
            min={1}
            label="Minutes that a notification may wait"
            hint="Bulk replays and imports do not count."
            defaultValue={opened.backlogMinutes}
            required
          />
        </FieldRow>
      )}
    </EditForm>
  );
}

function describeLimit({ limitHours, quietHours, mode }: Source) {
  if (limitHours !== null) return quietHours === null ? `${limitHours} h, by its history` : `${limitHours} h`;
  return quietHours === null && mode === "live" ? "Too little history yet" : "Never";
}

function QuietLimitDialog({ source }: { source: Source }) {
  return (
    <EditDialog
      title={`How long ${source.name} may be quiet`}
      trigger={
        <Button size="sm" aria-label={`Change the limit of ${source.name}`}>
          Change
        </Button>
      }

      saved={{ quietHours: source.quietHours }}
      read={(form) => ({ quietHours: form.number("quietHours") ?? null })}
      save={(_, whole) => client.alerts.setQuietLimit({ slug: source.slug, ...whole })}
    >
      {({ quietHours }) => (
        <TextField
          name="quietHours"
          type="number"
          min={0}
          label="Hours"
          hint="Leave it empty to use a live source's own history. 0 turns this alert off."
          defaultValue={quietHours ?? ""}
        />
      )}
    </EditDialog>
  );
}

const COLUMNS: Column<Source>[] = [
  {
    header: "Source",
    cell: ({ name, mode }) => (
      <span className="wrap-anywhere">
        {name} <ModeBadge mode={mode} />
      </span>
    ),
  },
  { header: "Last heard", hideBelow: "sm", cell: ({ heardAt }) => <Time value={heardAt} /> },
  { header: "Quiet after", cell: describeLimit },
];

const CHANGE: Column<Source> = { header: "", align: "right", cell: (source) => <QuietLimitDialog source={source} /> };

export function SourceLimits({ sources }: Limits) {
  const columns = useMe().can("admin") ? [...COLUMNS, CHANGE] : COLUMNS;
  return <Table label="Quiet sources" rows={sources} columns={columns} empty="No sources yet." />;
}
