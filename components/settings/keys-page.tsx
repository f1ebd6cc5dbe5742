"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ExportLink } from "@/components/exports/export-link";
import { Badge } from "@/components/ui/badge";
import { humanize } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { NewKeyDialog, RevokeKeyDialog } from "./key-dialogs";

export function KeysPage() {
  const me = useMe();
  const isAdmin = me.can("admin");
  const keys = useQuery(api.keys.list.queryOptions({ input: {} }));
  return (
    <div className="max-w-4xl">
      <Section
        title="API keys"
        description={
          isAdmin
            ? "Everyone's keys. Give your own app one with the role App."
            : me.can("read_admin")
              ? "Everyone's keys."
              : "Your own keys."
        }
        actions={
          <>
            <ExportLink of={api.keys.list} />
            <NewKeyDialog />
          </>
        }
      >
        <QueryBoundary query={keys}>
          {({ data }) => (
            <Table
              label="API keys"
              rows={data}
              empty="No keys yet."
              columns={[
                {
                  header: "Name",
                  cell: ({ name, ending }) => (
                    <div className="wrap-anywhere">
                      <div className="font-medium">{name}</div>
                      <div className="text-xs text-muted">
                        {ending ? <code>qk_…{ending}</code> : "From the server's settings"}
                      </div>
                    </div>
                  ),
                },
                { header: "Role", cell: ({ role }) => humanize(role) },
                { header: "Owner", hideBelow: "sm", cell: ({ owner }) => owner.name },
                { header: "Made", hideBelow: "md", cell: ({ createdAt }) => <Time value={createdAt} format="day" /> },
                {
                  header: "Expires",
                  hideBelow: "sm",
                  cell: ({ expiresAt }) =>
                    !expiresAt ? (
                      "Never"
                    ) : expiresAt.getTime() <= keys.dataUpdatedAt ? (
                      <Badge>Expired</Badge>
                    ) : (
                      <Time value={expiresAt} format="minute" />
                    ),
                },
                {
                  header: "Last used",
                  hideBelow: "sm",
                  cell: ({ lastUsedAt }) => (lastUsedAt ? <Time value={lastUsedAt} /> : "Never"),
                },
                {
                  header: "",
                  align: "right",
                  cell: (key) => (isAdmin || key.owner.id === me.id) && <RevokeKeyDialog key={key.id} apiKey={key} />,
                },
              ]}
            />
          )}
        </QueryBoundary>
      </Section>
    </div>
  );
}
