"use client";

import { FileText } from "lucide-react";
import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { Due } from "@/components/exceptions/columns";
import { MODES } from "@/components/lookups/modes";
import { Amount } from "@/components/ui/amount";
import { ModeBadge, StatusBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { isZero } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { ImportInvoicesDialog } from "./import-invoices-dialog";
import { NewInvoiceDialog } from "./invoice-dialogs";

const STATUSES = ["open", "partly_paid", "overdue", "paid", "overpaid", "canceled"] as const;

const COLUMNS: Column<Outputs["invoices"]["create"]>[] = [
  {
    header: "Reference",
    cell: (row) => (
      <>
        {row.reference} <ModeBadge mode={row.mode} />
      </>
    ),
  },
  { header: "Customer", hideBelow: "md", cell: (row) => row.customer },
  { header: "Status", width: 120, cell: (row) => <StatusBadge status={row.status} /> },
  {
    header: "Amount",
    width: 150,
    align: "right",
    hideBelow: "sm",
    cell: (row) => <Amount value={row.amount} currency={row.currency} />,
  },
  {
    header: "Paid",
    width: 150,
    align: "right",
    hideBelow: "md",
    cell: (row) => <Amount value={row.paid} currency={row.currency} />,
  },
  {
    header: "Due",
    width: 120,
    align: "right",
    hideBelow: "md",
    cell: (row) => (row.dueAt && !isZero(row.outstanding) ? <Due at={row.dueAt} /> : <Time value={null} />),
  },
  { header: "Registered", width: 120, align: "right", hideBelow: "lg", cell: (row) => <Time value={row.createdAt} /> },
];

export function InvoicesPage() {
  const { can } = useMe();
  const filters = useFilters({
    q: filter.text,
    customer: filter.text,
    status: filter.oneOf(STATUSES),
    mode: filter.oneOf(MODES),
  });
  const list = useList(api.invoices.list, filters.values);
  return (
    <>
      <PageHeader
        title="Invoices"
        description="What you expect to be paid. Payments are matched by reference."
        actions={
          <>
            <ButtonLink href="/invoices/ageing">Ageing</ButtonLink>
            {can("finance") && <ImportInvoicesDialog />}
            {can("app_write") && <NewInvoiceDialog />}
          </>
        }
      />
      <DataList
        label="Invoices"
        list={list}
        filters={filters}
        columns={COLUMNS}
        href={(row) => `/invoices/${row.id}`}
        toolbar={
          <>
            <SearchFilter placeholder="Search by reference or customer" {...filters.bind("q")} />
            <SelectFilter label="Status" options={STATUSES} {...filters.bind("status")} />
            <SelectFilter label="Mode" options={MODES} {...filters.bind("mode")} />
          </>
        }
        empty={
          <NothingYet icon={FileText} title="No invoices yet">
            Register one here, or from your app with <code>POST /api/v1/invoices</code>. Payments are booked with or
            without them.
          </NothingYet>
        }
      />
    </>
  );
}
