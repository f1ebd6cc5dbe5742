import Link from "next/link";
import type { Outputs } from "@/components/api/client";
import { Amount } from "@/components/ui/amount";
import { ModeBadge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";

export type AuditEntry = Outputs["audit"]["list"]["data"][number];

export function RecordLink({ record: { name, link } }: { record: AuditEntry["records"][number] }) {
  if (!link) return name;
  return (
    <Link href={link} prefetch={false} title={name} className="link">
      {name}
    </Link>
  );
}

/** The first record, and how many more there are. */
export function FirstRecord({ entry: { records, moreRecords, subject } }: { entry: AuditEntry }) {
  const [first] = records;
  if (!first) return <span className="font-mono text-xs">{subject}</span>;
  const others = records.length - 1 + moreRecords;
  return (
    <span className="flex gap-1.5">
      <span className="truncate">
        <RecordLink record={first} />
      </span>
      {others > 0 && <span className="shrink-0 text-muted">and {formatCount(others)} more</span>}
    </span>
  );
}

export function EntryAmounts({ entry }: { entry: AuditEntry }) {
  return entry.amounts.map(({ amount, currency, mode }) => (
    <div key={`${currency} ${mode}`}>
      {mode && <ModeBadge mode={mode} />} <Amount value={amount} currency={currency} />
    </div>
  ));
}
