"use client";

import type { ReactNode } from "react";
import { Amount } from "./amount";
import { humanize } from "./format";
import { Table, type Column } from "./table";
import { Time, type Instant } from "./time";

/** A transfer, booked or only previewed. `debit` and `credit` name its accounts. */
export interface LedgerLine {
  kind: string;
  reversal?: boolean;
  debit: string;
  credit: string;
  amount: string;
  currency: string;
  effectiveAt?: Instant | null;
}

const COLUMNS: Column<LedgerLine>[] = [
  {
    header: "Movement",
    cell: (line) => (
      <span className="font-medium">
        {humanize(line.kind)}
        {line.reversal && ", reversed"}
      </span>
    ),
  },
  { header: "Debit", cell: (line) => humanize(line.debit) },
  { header: "Credit", cell: (line) => humanize(line.credit) },
  { header: "Amount", align: "right", cell: (line) => <Amount value={line.amount} currency={line.currency} /> },
];

const EFFECTIVE: Column<LedgerLine> = {
  header: "Took effect",
  align: "right",
  hideBelow: "sm",
  cell: (line) => <Time value={line.effectiveAt} format="minute" />,
};

export function LedgerEffect({
  transfers,
  empty = "No money moves.",
}: {
  transfers: readonly LedgerLine[];
  empty?: ReactNode;
}) {
  const columns = transfers.some((line) => line.effectiveAt) ? [...COLUMNS, EFFECTIVE] : COLUMNS;
  return <Table label="Transfers" rows={transfers} columns={columns} empty={empty} />;
}
