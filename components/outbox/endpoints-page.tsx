"use client";

import { Webhook } from "lucide-react";
import Link from "next/link";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ExportLink } from "@/components/exports/export-link";
import { Badge, ModeBadge } from "@/components/ui/badge";
import { NothingYet } from "@/components/ui/empty";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { AddEndpoint } from "./add-endpoint";
import { EndpointStatus, formatCapped, formatLatency, formatRate } from "./health";
import { OutboxPaused } from "./outbox-paused";
import type { Endpoint } from "./types";
import { useEndpoints } from "./use-endpoints";

const COLUMNS: Column<Endpoint>[] = [
  {
    header: "Endpoint",
    cell: ({ id, name, mode, url, format }) => (
      <div className="wrap-anywhere">
        <Link className="font-medium hover:underline" href={`/endpoints/${id}`}>
          {name}
        </Link>{" "}
        <ModeBadge mode={mode} /> {format === "provider" && <Badge>Pass-through</Badge>}
        <div className="line-clamp-1 font-mono text-xs text-muted">{url}</div>
      </div>
    ),
  },
  { header: "Status", width: 125, cell: (endpoint) => <EndpointStatus endpoint={endpoint} /> },
  { header: "Success, 24 h", width: 110, align: "right", hideBelow: "sm", cell: ({ health }) => formatRate(health) },
  { header: "Latency", width: 90, align: "right", hideBelow: "md", cell: ({ health }) => formatLatency(health) },
  {
    header: "Backlog",
    width: 90,
    align: "right",
    hideBelow: "sm",
    cell: ({ health }) => formatCapped(health.queued + health.retrying),
  },
  {
    header: "Retrying",
    width: 90,
    align: "right",
    hideBelow: "md",
    cell: ({ health }) => formatCapped(health.retrying),
  },
  {
    header: "Undelivered",
    width: 100,
    align: "right",
    hideBelow: "sm",
    cell: ({ health: { undelivered } }) => (
      <span className={undelivered > 0 ? "font-medium text-danger" : undefined}>{formatCapped(undelivered)}</span>
    ),
  },
];

export function EndpointsPage() {
  const isAdmin = useMe().can("admin");
  const query = useEndpoints();
  return (
    <>
      <PageHeader
        title="Endpoints"
        description="Where your own app is told of each change: once, signed and in order, in Quittance’s format or the provider’s own."
        actions={
          <>
            {Boolean(query.data?.data.length) && <ExportLink of={api.endpoints.list} />}
            {isAdmin && <AddEndpoint />}
          </>
        }
      />
      <OutboxPaused />
      <QueryBoundary query={query}>
        {({ data }) =>
          data.length > 0 ? (
            <Table label="Endpoints" rows={data} columns={COLUMNS} />
          ) : (
            <NothingYet title="No endpoints yet" icon={Webhook}>
              {isAdmin ? "Add" : "An admin can add"} the URL at which your app listens. It is then sent payment.paid and
              its like, whichever provider took the money. A handler that was written for a provider can get that
              provider’s own notifications instead.
            </NothingYet>
          )
        }
      </QueryBoundary>
    </>
  );
}
