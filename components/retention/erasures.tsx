"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { LIVE_MS } from "@/components/api/query-client";
import { StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { TextArea, TextField } from "@/components/ui/form/fields";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatCount } from "@/components/ui/format";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

const RECENT_ERASURES = 10;

export function EraseDialog() {
  return (
    <ActionDialog
      title="Erase a customer"
      trigger={<Button size="sm">Erase a customer</Button>}
      submitLabel="Erase for good"
      success="Erasure started"
      danger
      onSubmit={(form) =>
        client.erasures.create({
          email: form.optional("email"),
          references: form.optional("references")?.split(/\s*\n\s*/),
          reason: form.text("reason"),
        })
      }
    >
      <p className="text-muted">
        Removes their raw bodies and their address from every source. Amounts and the ledger stay. The reason is kept,
        so name the request in it and not the customer.
      </p>
      <TextField name="email" type="email" label="Email" hint="Every stored body is searched for it." />
      <TextArea
        name="references"
        label="Payments"
        hint="Where the provider sends no email: one reference or provider's id on each line."
      />
    </ActionDialog>
  );
}

export function RecentErasures() {
  const { data } = useQuery({
    ...api.erasures.list.queryOptions({ input: { limit: RECENT_ERASURES } }),
    refetchInterval: ({ state }) => state.data?.data.some(({ status }) => status !== "done") && LIVE_MS,
  });
  if (!data?.data.length) return null;
  return (
    <Table
      label="Recent erasures"
      rows={data.data}
      columns={[
        { header: "Erasure", cell: (row) => row.reason },
        { header: "By", hideBelow: "sm", cell: (row) => row.requestedBy.name },
        { header: "When", hideBelow: "sm", cell: (row) => <Time value={row.requestedAt} /> },
        { header: "Bodies", align: "right", cell: (row) => formatCount(row.erased) },
        {
          header: "Status",
          cell: ({ status, waiting }) => (
            <StatusBadge status={status} label={status === "waiting" ? `${waiting} still needed` : undefined} />
          ),
        },
      ]}
    />
  );
}
