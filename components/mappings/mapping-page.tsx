"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { Badge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { JsonViewer } from "@/components/ui/json-viewer";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { exportMapping } from "./draft";
import { MappingEditor } from "./mapping-editor";
import { VersionList, type Version } from "./version-list";

export function MappingPage({ slug }: { slug: string }) {
  const source = useQuery(api.sources.get.queryOptions({ input: { slug } }));
  const query = useQuery(api.mappings.get.queryOptions({ input: { slug } }));
  const isAdmin = useMe().can("admin");
  return (
    <>
      <PageHeader
        title="Mapping"
        back={{ href: `/sources/${slug}`, label: source.data?.name ?? "Source" }}
        badges={query.data && <Badge>Version {query.data.version}</Badge>}
        description="How this source's notifications are verified, and what they mean for the books."
      />
      <WaitingProposals link={`/sources/${slug}/mapping`} />
      <QueryBoundary query={query}>
        {(current) =>
          isAdmin ? <MappingEditor slug={slug} current={current} /> : <MappingReader slug={slug} current={current} />
        }
      </QueryBoundary>
    </>
  );
}

function MappingReader({ slug, current }: { slug: string; current: Version }) {
  const [opened, setOpened] = useState<Version>();
  const { version, mapping } = opened ?? current;
  return (
    <>
      <Banner>This is version {version}. Only an admin can change the mapping.</Banner>
      <JsonViewer label={`Version ${version}`} text={exportMapping(mapping)} />
      <VersionList slug={slug} onOpen={setOpened} />
    </>
  );
}
