"use client";

import type { ComponentProps } from "react";
import { api, type Inputs, type Outputs } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { SOURCE_COLUMN } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { Badge } from "@/components/ui/badge";
import { formatDay } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import type { Column } from "@/components/ui/table";
import { usePanel } from "@/components/ui/use-panel";
import { ledgerLabel, movementLabel } from "@/lib/registers/ledger/labels";
import { TransferPanel } from "./transfer-panel";

type Row = Outputs["ledger"]["journal"]["data"][number];

const shortDay = (day: string) => formatDay(day, { dateStyle: "medium" });

const COLUMNS: Column<Row>[] = [
  {
    header: "Movement",
    cell: (row) => (
      <>
        {movementLabel(row)} {row.belongsAt && <Badge tone="warning">Belongs earlier</Badge>}
      </>
    ),
  },
  { header: "For", hideBelow: "md", cell: (row) => row.reference ?? row.externalId ?? row.memo },
  { ...SOURCE_COLUMN, cell: ({ source, mode }) => source && SOURCE_COLUMN.cell({ source, mode }) },
  { header: "Debit", width: 165, hideBelow: "md", cell: (row) => ledgerLabel(row.debit) },
  { header: "Credit", width: 165, hideBelow: "md", cell: (row) => ledgerLabel(row.credit) },
  {
    header: "Amount",
    width: 130,
    align: "right",
    cell: (row) => <Amount value={row.amount} currency={row.currency} />,
  },
  { header: "Day", width: 110, align: "right", cell: (row) => shortDay(row.day) },
];

type JournalProps = Pick<
  ComponentProps<typeof DataList>,
  "label" | "empty" | "filters" | "toolbar" | "chart" | "embedded"
> & {
  input: Inputs["ledger"]["journal"];
  /** The URL parameter that names the open transfer. Two journals on one page need different ones. */
  urlKey?: string;
};

/** Transfers, each of which opens beside the list. */
export function Journal({ input, urlKey = "transfer", ...look }: JournalProps) {
  const list = useList(api.ledger.journal, input);
  const [opened, open] = usePanel(urlKey);
  return (
    <>
      <DataList
        {...look}
        list={list}
        columns={COLUMNS}
        href={(row) => `/ledger/journal?mode=${row.mode}&transfer=${row.id}`}
        onOpen={(row) => void open(row.id)}
      />
      {opened && <TransferPanel id={opened} onClose={() => void open(null)} />}
    </>
  );
}
