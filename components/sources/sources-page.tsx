"use client";

import { useQuery } from "@tanstack/react-query";
import { Plug, Plus } from "lucide-react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ExportLink } from "@/components/exports/export-link";
import { useSources } from "@/components/lookups/source-filter";
import type { Source } from "@/components/lookups/use-providers";
import { usePersonName } from "@/components/lookups/user-picker";
import { ModeBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { ListTable } from "@/components/ui/list/list-table";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";

function LastNotification({ slug }: { slug: string }) {
  const { data } = useQuery(api.notifications.list.queryOptions({ input: { source: slug, limit: 1 } }));
  if (!data) return null;
  const [last] = data.data;
  return last ? <Time value={last.receivedAt} /> : <span className="text-muted">None yet</span>;
}

function SourceTable({ label, sources }: { label: string; sources: Source[] }) {
  const nameOf = usePersonName();
  if (sources.length === 0) return <p className="text-muted">No source is in use.</p>;
  return (
    <ListTable
      label={label}
      rows={sources.map((source) => ({ ...source, id: source.slug }))}
      href={({ slug }) => `/sources/${slug}`}
      columns={[
        { header: "Name", cell: (row) => row.name },
        { header: "Mode", width: 70, cell: (row) => <ModeBadge mode={row.mode} always /> },
        { header: "Provider", width: 170, hideBelow: "sm", cell: (row) => row.providerTitle },
        { header: "Owner in support", width: 170, hideBelow: "md", cell: (row) => nameOf(row.supportOwnerId) },
        { header: "Owner in finance", width: 170, hideBelow: "lg", cell: (row) => nameOf(row.financeOwnerId) },
        {
          header: "Last notification",
          width: 124,
          align: "right",
          cell: (row) => <LastNotification slug={row.slug} />,
        },
      ]}
    />
  );
}

export function SourcesPage() {
  const sources = useSources();
  const add = useMe().can("admin") && (
    <ButtonLink href="/sources/new" variant="primary" icon={Plus}>
      Add a source
    </ButtonLink>
  );
  return (
    <>
      <PageHeader
        title="Sources"
        description="The provider accounts that send notifications here."
        actions={
          Boolean(sources.data?.data.length) && (
            <>
              <ExportLink of={api.sources.list} input={{ state: "all" }} />
              {add}
            </>
          )
        }
      />
      <QueryBoundary query={sources}>
        {({ data }) =>
          data.length === 0 ? (
            <NothingYet icon={Plug} title="No sources yet" action={add}>
              Add a test source and send it sample traffic to see Quittance work. You need no provider account for that.
            </NothingYet>
          ) : (
            <>
              <SourceTable label="Sources" sources={data.filter(({ archivedAt }) => !archivedAt)} />
              {data.some(({ archivedAt }) => archivedAt) && (
                <Section title="Archived">
                  <SourceTable label="Archived sources" sources={data.filter(({ archivedAt }) => archivedAt)} />
                </Section>
              )}
            </>
          )
        }
      </QueryBoundary>
    </>
  );
}
