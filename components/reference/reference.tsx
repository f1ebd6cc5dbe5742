"use client";

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { restUrl } from "@/components/api/client";
import { apiOrigin, send } from "@/components/api/transport";
import { DownloadLink } from "@/components/ui/button";
import { NoMatch } from "@/components/ui/empty";
import { filter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { groupOperations, writeOutSchemas, type OpenApiDocument } from "./document";
import { TextWithCode } from "./fields";
import { OperationEntry } from "./operation-entry";

const DOCUMENT_URL = restUrl("/openapi.json");

async function fetchDocument() {
  const reply = await send(new Request(apiOrigin() + DOCUMENT_URL));
  if (!reply.ok) throw new Error(`The OpenAPI document could not be read (${reply.status}).`);
  return (await reply.json()) as Parameters<typeof writeOutSchemas>[0];
}

export function Reference() {
  const query = useQuery({
    queryKey: ["openapi"],
    queryFn: fetchDocument,
    select: writeOutSchemas,
    staleTime: Infinity,
  });
  return (
    <>
      <PageHeader
        title="API reference"
        description={query.data && <TextWithCode text={query.data.info.description} />}
        actions={<DownloadLink href={DOCUMENT_URL}>OpenAPI document</DownloadLink>}
      />
      <QueryBoundary query={query}>{(openApi) => <Operations openApi={openApi} />}</QueryBoundary>
    </>
  );
}

function Operations({ openApi }: { openApi: OpenApiDocument }) {
  const filters = useFilters({ q: filter.text, group: filter.text, open: filter.text });
  const { value: open, onChange: setOpen } = filters.bind("open");
  const { q = "", group } = filters.values;
  const titles = groupOperations(openApi, "")
    .map(([title]) => title)
    .sort();
  const groups = groupOperations(openApi, q).filter(([title]) => !group || title === group);
  useEffect(() => {
    if (open) document.getElementById(open)?.scrollIntoView({ block: "nearest" });
  }, [open]);

  return (
    <>
      <div className="flex flex-wrap gap-2">
        <SearchFilter {...filters.bind("q")} placeholder="Path, word or filter" />
        <SelectFilter
          label="Group"
          options={titles.map((value) => ({ value, label: value }))}
          {...filters.bind("group")}
        />
      </div>
      {groups.length === 0 && <NoMatch onClear={filters.clear} />}
      {groups.map(([title, operations]) => (
        <Section key={title} title={title}>
          <ul className="card divide-y">
            {operations.map((operation) => (
              <OperationEntry
                key={operation.operationId}
                operation={operation}
                server={openApi.servers[0]?.url ?? ""}
                isOpen={open === operation.operationId}
                onToggle={() => setOpen(open === operation.operationId ? undefined : operation.operationId)}
              />
            ))}
          </ul>
        </Section>
      ))}
    </>
  );
}
