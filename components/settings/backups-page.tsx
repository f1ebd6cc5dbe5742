"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { useList } from "@/components/api/use-list";
import { StatusBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { Facts } from "@/components/ui/facts";
import { EditForm } from "@/components/ui/form/edit-form";
import { FieldRow, TextField } from "@/components/ui/form/fields";
import { formatBytes } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { Tone } from "@/components/ui/tone";

type Backup = Outputs["backups"]["list"]["data"][number];

const TONES: Record<Backup["status"], Tone> = {
  running: "info",
  done: "success",
  failed: "danger",
  missing: "danger",
  removed: "neutral",
};

const OCCASIONS: Record<Backup["occasion"], string> = {
  scheduled: "Schedule",
  requested: "Request",
  command: "Command",
  before_restore: "Before a restore",
};

const COLUMNS: Column<Backup>[] = [
  { header: "Taken", width: 120, cell: ({ takenAt }) => <Time value={takenAt} /> },
  { header: "Result", width: 110, cell: ({ status }) => <StatusBadge status={status} tone={TONES[status]} /> },
  {
    header: "File or cause",
    cell: ({ error, file }) => (
      <span className="whitespace-normal wrap-anywhere" title={file ?? undefined}>
        {error ?? <code className="text-xs">{file?.split("/").at(-1)}</code>}
      </span>
    ),
  },
  { header: "By", width: 130, hideBelow: "md", cell: ({ occasion }) => OCCASIONS[occasion] },
  { header: "Size", width: 90, align: "right", hideBelow: "sm", cell: ({ bytes }) => bytes && formatBytes(bytes) },
];

function Schedule({ schedule }: { schedule: Outputs["backups"]["schedule"] }) {
  const { everyHours, keep, folder, nextAt } = schedule;
  const isAdmin = useMe().can("admin");
  return (
    <div className="flex flex-col gap-4">
      <Facts
        facts={{
          Next: nextAt ? <Time value={nextAt} /> : "None. Scheduled backups are off.",
          Folder: <code className="text-xs wrap-anywhere">{folder}</code>,
          "Hours between backups": !isAdmin && everyHours,
          "Backups to keep": !isAdmin && keep,
        }}
      />
      {isAdmin && (
        <EditForm
          saved={{ everyHours, keep }}
          read={(form) => ({ everyHours: form.number("everyHours") ?? null, keep: form.number("keep") })}
          save={(changes) => client.backups.setSchedule(changes)}
        >
          {(opened) => (
            <FieldRow>
              <TextField
                name="everyHours"
                type="number"
                label="Hours between backups"
                min={1}
                max={168}
                defaultValue={opened.everyHours ?? ""}
                hint="24 is daily. Leave it empty for none."
              />
              <TextField
                name="keep"
                type="number"
                label="Backups to keep"
                min={1}
                max={1000}
                required
                defaultValue={opened.keep}
                hint="Older ones are removed after a success."
              />
            </FieldRow>
          )}
        </EditForm>
      )}
    </div>
  );
}

function Backups() {
  const schedule = useQuery(api.backups.schedule.queryOptions({ input: {} }));
  const list = useList(api.backups.list, {});
  const request = useAction(() => client.backups.request({}), { success: "A worker will back up now" });
  const isAdmin = useMe().can("admin");
  const isRequested = schedule.data?.isRequested;
  return (
    <div className="flex max-w-4xl flex-col gap-7">
      <Section
        title="Schedule"
        description="A backup cannot be restored without the secret key, which is not in it. Copy the folder to another machine, and keep the key apart."
        card
      >
        <QueryBoundary query={schedule}>{(data) => <Schedule schedule={data} />}</QueryBoundary>
      </Section>
      <Section
        title="Backups"
        description={isRequested && "One is waiting for a worker."}
        actions={
          isAdmin && (
            <Button size="sm" disabled={isRequested} onClick={() => request.mutate()}>
              Back up now
            </Button>
          )
        }
      >
        <DataList
          label="Backups"
          list={list}
          columns={COLUMNS}
          empty={<NothingYet title="No backups yet">Set a schedule above, or back up now.</NothingYet>}
        />
      </Section>
    </div>
  );
}

export function BackupsPage() {
  return useMe().can("read_admin") ? <Backups /> : <Banner>Backups are open to admins and auditors.</Banner>;
}
