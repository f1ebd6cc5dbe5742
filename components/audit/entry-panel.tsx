import type { Outputs } from "@/components/api/client";
import { Id } from "@/components/ui/copy";
import { SidePanel } from "@/components/ui/dialog";
import { Facts } from "@/components/ui/facts";
import { JsonViewer } from "@/components/ui/json-viewer";
import { Time } from "@/components/ui/time";
import { describeAction, pageOfSubject } from "./describe";

export type AuditEntry = Outputs["audit"]["list"]["data"][number];

export function EntryPanel({ entry, onClose }: { entry: AuditEntry; onClose: () => void }) {
  return (
    <SidePanel title={describeAction(entry.action)} open onClose={onClose}>
      <Facts
        facts={{
          When: <Time value={entry.at} format="exact" />,
          Who: entry.user ? `${entry.user.name} (${entry.user.email})` : "The server's command line or settings",
          Through: entry.user !== null && (entry.key ? `The API key “${entry.key.name}”` : "The dashboard"),
          Operation: <code>{entry.action}</code>,
          Subject: <Id value={entry.subject} href={pageOfSubject(entry)} />,
          Reason: entry.reason,
        }}
      />
      {entry.details && entry.details !== "{}" && <JsonViewer label="Details" text={entry.details} />}
    </SidePanel>
  );
}
