"use client";

import type { ReactNode } from "react";
import { ledgerLabel, movementLabel } from "@/lib/registers/ledger/labels";
import { Amount } from "./amount";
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
    cell: (line) => <span className="font-medium">{movementLabel(line)}</span>,
  },
  { header: "Debit", cell: (line) => ledgerLabel(line.debit) },
  { header: "Credit", cell: (line) => ledgerLabel(line.credit) },
  { header: "Amount", align: "right", cell: (line) => <Amount value={line.amount} currency={line.currency} /> },
];

const EFFECTIVE: Column<LedgerLine> = {
  header: "Booking time",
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
  return <Table label="Ledger entries" rows={transfers} columns={columns} empty={empty} />;
}
