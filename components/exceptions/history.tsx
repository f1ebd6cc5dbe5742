"use client";

import { AlarmClock, CalendarClock, MessageSquare, RotateCcw, Scale, UserCheck, UserRound } from "lucide-react";
import { client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { FileLink, Prose, readEvidence } from "@/components/evidence/evidence";
import { TextArea } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import { Form } from "@/components/ui/form/form";
import { humanize } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { useTimeFormat } from "@/components/ui/time";
import { Timeline, type TimelineEntry } from "@/components/ui/timeline";

type Event = Outputs["exceptions"]["get"]["history"][number];

function headingOf(event: Event, until: string | null): Pick<TimelineEntry, "title" | "tone" | "icon" | "foldKey"> {
  const { by, owner, severity, resolution } = event;
  switch (event.type) {
    case "raised":
      return { title: `Raised, and given to ${owner?.name}`, tone: "warning" };
    case "recurred":
      return { title: `Raised again, for ${owner?.name}`, tone: "warning", foldKey: `${owner?.id} ${event.note}` };
    case "reopened":
      return {
        title: by ? `${by.name} reopened it` : "Reopened, because it came back",
        tone: "warning",
        icon: RotateCcw,
      };
    case "assigned":
      return { title: by ? `${by.name} gave it to ${owner?.name}` : `Given to ${owner?.name}`, icon: UserRound };
    case "rescheduled":
      return {
        title: `${by?.name} made it ${[severity, until && `due ${until}`].filter(Boolean).join(" and ")}`,
        icon: CalendarClock,
      };
    case "snoozed":
      return {
        title: until ? `${by?.name} snoozed it until ${until}` : `${by?.name} ended the snooze`,
        icon: AlarmClock,
      };
    case "commented":
      return { title: `${by?.name} commented`, icon: MessageSquare };
    case "proposed":
      return { title: `${by?.name} made a proposal`, tone: "info", icon: UserCheck };
    case "applied":
      return { title: `${by?.name} applied the official record`, icon: UserCheck };
    case "adjusted":
      return {
        title: by ? `${by.name} changed what explains it` : "Its adjustment followed the evidence",
        icon: Scale,
      };
    case "closed":
      return {
        title: by ? `${by.name} closed it as ${humanize(resolution ?? "").toLowerCase()}` : "Closed itself",
        tone: "success",
      };
  }
}

function Detail({ note, evidence, file }: Event) {
  return (
    <div className="flex flex-col gap-0.5">
      {note && <Prose text={note} />}
      {evidence && (
        <p>
          Evidence: <Prose text={evidence} />
        </p>
      )}
      {file && <FileLink file={file} />}
    </div>
  );
}

export function History({ id, history }: { id: string; history: Event[] }) {
  const { can } = useMe();
  const formatTime = useTimeFormat();
  const entries = history.map((event) => ({
    at: event.at,
    detail: <Detail {...event} />,
    ...headingOf(event, event.until && formatTime(event.until, "minute")),
  }));
  return (
    <Section title="History" card>
      <Timeline label="History" entries={entries} />
      {can("triage") && (
        <Form
          className="mt-2 border-t pt-4"
          submitLabel="Add the comment"
          reset
          onSubmit={async (form) =>
            client.exceptions.comment({ id, text: form.text("text"), fileId: (await readEvidence(form)).fileId })
          }
        >
          <TextArea name="text" label="Comment" rows={2} required />
          <FileDrop name="file" label="File" hint="Optional. Up to 25 MiB." />
        </Form>
      )}
    </Section>
  );
}
