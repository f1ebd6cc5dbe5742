"use client";

import { client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ModeBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { FieldRow, TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

type Limits = Outputs["alerts"]["limits"];
type Source = Limits["sources"][number];

export function WorkerLimits({ workerMinutes, backlogMinutes }: Limits) {
  if (!useMe().can("admin"))
    return <Facts facts={{ "Worker stopped": `${workerMinutes} min`, "Backlog growing": `${backlogMinutes} min` }} />;
  return (
    <Form
      submitLabel="Save"
      success="Saved"
      onSubmit={(form) =>
        client.alerts.setLimits({
          workerMinutes: form.number("workerMinutes") ?? workerMinutes,
          backlogMinutes: form.number("backlogMinutes") ?? backlogMinutes,
        })
      }
    >
      <FieldRow>
        <TextField
          name="workerMinutes"
          type="number"
          min={1}
          label="Minutes with no worker"
          hint="If a scheduler calls /api/process, allow more than its interval."
          defaultValue={workerMinutes}
          required
        />
        <TextField
          name="backlogMinutes"
          type="number"
          min={1}
          label="Minutes that a notification may wait"
          hint="Bulk replays and imports do not count."
          defaultValue={backlogMinutes}
          required
        />
      </FieldRow>
    </Form>
  );
}

function describeLimit({ limitHours, quietHours, mode }: Source) {
  if (limitHours !== null) return quietHours === null ? `${limitHours} h, by its history` : `${limitHours} h`;
  return quietHours === null && mode === "live" ? "Too little history yet" : "Never";
}

function QuietLimitDialog({ source }: { source: Source }) {
  return (
    <FormDialog
      title={`How long ${source.name} may be quiet`}
      trigger={
        <Button size="sm" aria-label={`Change the limit of ${source.name}`}>
          Change
        </Button>
      }
      submitLabel="Save"
      onSubmit={(form) =>
        client.alerts.setQuietLimit({ slug: source.slug, quietHours: form.number("quietHours") ?? null })
      }
    >
      <TextField
        name="quietHours"
        type="number"
        min={0}
        label="Hours"
        hint="Leave it empty to go by a live source's own history. 0 turns this alert off."
        defaultValue={source.quietHours ?? ""}
      />
    </FormDialog>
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
