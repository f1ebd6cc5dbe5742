import { Id } from "@/components/ui/copy";
import { SidePanel } from "@/components/ui/dialog";
import { Facts } from "@/components/ui/facts";
import { formatCount } from "@/components/ui/format";
import { JsonViewer } from "@/components/ui/json-viewer";
import { Time } from "@/components/ui/time";
import { describeAction } from "./describe";
import { EntryAmounts, RecordLink, type AuditEntry } from "./entry-records";

export function EntryPanel({ entry, onClose }: { entry: AuditEntry; onClose: () => void }) {
  return (
    <SidePanel title={describeAction(entry.action)} open onClose={onClose}>
      <Facts
        facts={{
          When: <Time value={entry.at} format="exact" />,
          Who: entry.user ? `${entry.user.name} (${entry.user.email})` : "The server's command line or settings",
          Through: entry.user !== null && (entry.key ? `The API key “${entry.key.name}”` : "The dashboard"),
          Operation: <code>{entry.action}</code>,
          Records: entry.records.length > 0 && (
            <ul className="flex flex-col gap-1">
              {entry.records.map((record) => (
                <li key={record.id}>
                  <RecordLink record={record} />
                </li>
              ))}
              {entry.moreRecords > 0 && <li className="text-muted">and {formatCount(entry.moreRecords)} more</li>}
            </ul>
          ),
          Amount: entry.amounts.length > 0 && <EntryAmounts entry={entry} />,
          Id: entry.subject !== null && <Id value={entry.subject} />,
          Reason: entry.reason,
        }}
      />
      {entry.details && entry.details !== "{}" && <JsonViewer label="Details" text={entry.details} />}
    </SidePanel>
  );
}
