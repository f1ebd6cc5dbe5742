"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, restUrl, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Amount } from "@/components/ui/amount";
import { DownloadLink } from "@/components/ui/button";
import { AllClear } from "@/components/ui/empty";
import { Select } from "@/components/ui/form/fields";
import { formatCount, plural } from "@/components/ui/format";
import { filter, useFilters } from "@/components/ui/list/filters";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";

type Report = Outputs["invoices"]["ageing"];
type Figures = Report["totals"][number] & { customer?: string | null };

const MAX_SHOWN = 200;
const BUCKETS = {
  notDue: "Not due",
  upTo30: "1–30 days",
  upTo60: "31–60 days",
  upTo90: "61–90 days",
  over90: "Over 90 days",
  total: "Owed",
};
const FIELDS = Object.keys(BUCKETS) as (keyof typeof BUCKETS)[];

function CustomerCell({ customer, mode }: { customer: Figures["customer"]; mode: string }) {
  if (!customer) return <span className="text-muted">{customer === null ? "No customer" : "All customers"}</span>;
  return (
    <Link className="link" href={`/invoices?${new URLSearchParams({ customer, mode })}`}>
      {customer}
    </Link>
  );
}

function InCurrency({ total, customers, mode }: { total: Figures; customers: Figures[]; mode: string }) {
  const { currency } = total;
  const columns: Column<Figures>[] = [
    { header: "Customer", cell: ({ customer }) => <CustomerCell customer={customer} mode={mode} /> },
    { header: "Invoices", align: "right", cell: (row) => formatCount(row.invoices) },
    ...FIELDS.map((field): Column<Figures> => ({
      header: BUCKETS[field],
      align: "right",
      cell: (row) => <Amount value={row[field]} currency={currency} />,
    })),
  ];
  const footer = [
    "Total",
    formatCount(total.invoices),
    ...FIELDS.map((field) => <Amount key={field} value={total[field]} currency={currency} />),
  ];
  const cut =
    customers.length > MAX_SHOWN &&
    `The ${plural(MAX_SHOWN, "customer")} who owe most. The total and the export have the others too.`;
  return (
    <Section title={currency} description={cut}>
      <Table
        label={`Owed in ${currency}`}
        rows={customers.length > 0 ? customers.slice(0, MAX_SHOWN) : [total]}
        columns={columns}
        footer={customers.length > 0 ? footer : undefined}
      />
    </Section>
  );
}

export function InvoiceAgeingPage() {
  const filters = useFilters({ mode: filter.oneOf(["live", "test"] as const) });
  const { can } = useMe();
  const { mode = "live" } = filters.values;
  const query = useQuery(api.invoices.ageing.queryOptions({ input: { mode } }));
  return (
    <>
      <PageHeader
        title="Ageing of invoices"
        description="What is owed today, by how long it is overdue. An invoice without a due date ages from its issue date."
        back={{ href: "/invoices", label: "Invoices" }}
        actions={
          <>
            <Select
              aria-label="Mode"
              options={["live", "test"]}
              value={mode}
              onChange={({ target }) => filters.set({ mode: target.value === "test" ? "test" : undefined })}
            />
            {can("read_bodies") && (
              <DownloadLink href={restUrl(`/reports/invoice-ageing.csv?mode=${mode}`)}>Export</DownloadLink>
            )}
          </>
        }
      />
      <QueryBoundary query={query}>
        {({ totals, customers }) =>
          totals.length === 0 ? (
            <AllClear title="Nothing is owed" />
          ) : (
            totals.map((total) => (
              <InCurrency
                key={total.currency}
                total={total}
                customers={customers.filter(({ currency }) => currency === total.currency)}
                mode={mode}
              />
            ))
          )
        }
      </QueryBoundary>
    </>
  );
}
