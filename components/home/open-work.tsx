import Link from "next/link";
import { useSourceName } from "@/components/lookups/source-name";
import { Amounts } from "@/components/ui/amount";
import { ModeBadge, StatusBadge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { exceptionsPage, type Overview } from "./overview";

function Count({ count, tab, owner }: { count: number; tab: string; owner: { id: string; name: string } }) {
  if (count === 0) return <span className="text-muted">0</span>;
  return (
    <Link
      href={exceptionsPage(tab, { owner: owner.id })}
      aria-label={`${formatCount(count)} ${tab} with ${owner.name}`}
      className={tab === "open" ? "link" : "font-medium text-danger underline underline-offset-2"}
    >
      {formatCount(count)}
    </Link>
  );
}

const pageOf = ({ owner, open }: Overview["exceptions"]["owners"][number]) =>
  exceptionsPage(open > 0 ? "open" : "snoozed", { owner: owner.id });

export function Owners({ owners }: Overview["exceptions"]) {
  return (
    <Section title="Whose job it is">
      <Table
        label="Open exceptions by owner"
        rows={owners}
        columns={[
          {
            header: "Owner",
            cell: (row) => (
              <Link href={pageOf(row)} className="font-medium wrap-anywhere hover:underline">
                {row.owner.name}
              </Link>
            ),
          },
          { header: "Open", align: "right", cell: (row) => <Count count={row.open} tab="open" owner={row.owner} /> },
          {
            header: "Urgent",
            align: "right",
            hideBelow: "sm",
            cell: (row) => <Count count={row.urgent} tab="urgent" owner={row.owner} />,
          },
          {
            header: "Overdue",
            align: "right",
            cell: (row) => <Count count={row.overdue} tab="overdue" owner={row.owner} />,
          },
          {
            header: "At risk",
            align: "right",
            hideBelow: "sm",
            cell: (row) =>
              row.atRisk.length === 0 ? (
                <Amounts amounts={[]} />
              ) : (
                <Link href={pageOf(row)} className="hover:underline">
                  <Amounts amounts={row.atRisk} />
                </Link>
              ),
          },
          { header: "Oldest", align: "right", hideBelow: "sm", cell: (row) => <Time value={row.oldestAt} /> },
        ]}
      />
    </Section>
  );
}

export function Causes({ causes }: Overview["exceptions"]) {
  const nameOf = useSourceName();
  return (
    <Section title="Most pressing">
      <ul className="card divide-y overflow-hidden">
        {causes.map((cause) => (
          <li key={cause.groupId}>
            <Link
              href={`/exceptions/groups/${cause.groupId}`}
              prefetch={false}
              className="flex gap-4 px-3 py-2.5 -outline-offset-2 hover:bg-canvas"
            >
              <div className="min-w-0 flex-1">
                <div className="flex flex-wrap items-center gap-x-2">
                  <span className="font-medium">{cause.title}</span>
                  <span className="text-muted">{cause.source && nameOf(cause.source)}</span>
                  {cause.test && <ModeBadge mode="test" />}
                  {cause.overdue > 0 ? (
                    <StatusBadge status="overdue" />
                  ) : (
                    cause.urgent > 0 && <StatusBadge status="urgent" />
                  )}
                </div>
                {cause.fault !== cause.title && <div className="truncate text-xs text-muted">{cause.fault}</div>}
              </div>
              <div className="max-w-[45%] text-right">
                <div className="font-medium tabular-nums">{formatCount(cause.open + cause.snoozed)}</div>
                <div className="text-xs">{cause.atRisk.length > 0 && <Amounts amounts={cause.atRisk} />}</div>
              </div>
            </Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}
