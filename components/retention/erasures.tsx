"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client, restUrl, type Outputs } from "@/components/api/client";
import { StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { TextArea, TextField } from "@/components/ui/form/fields";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatCount, plural } from "@/components/ui/format";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

const RECENT_ERASURES = 10;

export function EraseDialog() {
  return (
    <ActionDialog
      title="Erase a customer"
      trigger={<Button size="sm">Erase a customer</Button>}
      submitLabel="Erase permanently"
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
        Removes their raw bodies and their address from every source. Amounts, the ledger and uploaded files stay; the
        files that name them are listed afterwards. The reason is kept, so name the request in it and not the customer.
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

function FilesLeft({ erasure: { filesLeft, filesUnsearched } }: { erasure: Outputs["erasures"]["get"] }) {
  return (
    <ul className="whitespace-normal">
      {filesLeft.map(({ id, name }) => (
        <li key={id}>
          <a href={restUrl(`/files/${id}`)} download className="link wrap-anywhere">
            {name}
          </a>
        </li>
      ))}
      {filesUnsearched > 0 && <li className="text-muted">{plural(filesUnsearched, "file")} not searchable</li>}
    </ul>
  );
}

export function RecentErasures() {
  const { data } = useQuery({
    ...api.erasures.list.queryOptions({ input: { limit: RECENT_ERASURES } }),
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
        { header: "Left", cell: (row) => <FilesLeft erasure={row} /> },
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
