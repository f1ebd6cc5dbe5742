"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api } from "@/components/api/client";
import { SourceLink } from "@/components/lookups/source-name";
import { ProviderLink } from "@/components/payments/provider-link";
import { Amounts } from "@/components/ui/amount";
import { ModeBadge } from "@/components/ui/badge";
import { Id } from "@/components/ui/copy";
import { isZero } from "@/components/ui/format";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import { Table, type Column } from "@/components/ui/table";
import { DISPUTES, INVOICES, PAYMENTS, REFUNDS, WALLETS, type Customer } from "./columns";

export function CustomerPage({ paymentId }: { paymentId: string }) {
  const query = useQuery(api.payments.customer.queryOptions({ input: { id: paymentId } }));
  const { name, email, mode } = query.data ?? {};
  return (
    <>
      <PageHeader
        title={name ?? email ?? "Customer"}
        back={{ href: "/payments", label: "Payments" }}
        description={name && email}
        badges={mode && <ModeBadge mode={mode} />}
      />
      <QueryBoundary query={query}>{(customer) => <CustomerBody customer={customer} />}</QueryBoundary>
    </>
  );
}

function Records<Row>({ title, rows, columns }: { title: string; rows: Row[]; columns: Column<Row>[] }) {
  if (rows.length === 0) return null;
  return (
    <Section title={title}>
      <Table label={title} rows={rows} columns={columns} />
    </Section>
  );
}

function CustomerBody({ customer }: { customer: Customer }) {
  const { payments, totals, providerIds, more, email } = customer;
  const total = (figure: "received" | "refunded" | "disputed") => (
    <Amounts
      amounts={totals.flatMap((row) => (isZero(row[figure]) ? [] : { currency: row.currency, amount: row[figure] }))}
    />
  );
  return (
    <>
      <Stats>
        <Stat label="Payments" value={more ? `Over ${payments.length}` : payments.length} />
        <Stat label="Received" value={total("received")} />
        <Stat label="Refunds booked" value={total("refunded")} />
        <Stat label="Disputed" value={total("disputed")} />
      </Stats>
      <Records title="Refunds" rows={customer.refunds} columns={REFUNDS} />
      <Records title="Disputes" rows={customer.disputes} columns={DISPUTES} />
      <Records title="Wallets" rows={customer.wallets} columns={WALLETS} />
      <Records title="Payments" rows={payments} columns={PAYMENTS} />
      {more && (
        <p className="text-muted">
          This page counts their latest {payments.length} payments.{" "}
          <Link className="link" href={`/payments?q=${encodeURIComponent(email ?? providerIds[0]?.externalId ?? "")}`}>
            List them all
          </Link>
        </p>
      )}
      <Records title="Invoices" rows={customer.invoices} columns={INVOICES} />
      {providerIds.length > 0 && (
        <Section title="At the providers" card>
          {providerIds.map(({ source, externalId, providerUrl }) => (
            <div key={`${source} ${externalId}`} className="flex flex-wrap items-center gap-x-4">
              <SourceLink slug={source} />
              <Id value={externalId} />
              {providerUrl && <ProviderLink href={providerUrl} />}
            </div>
          ))}
        </Section>
      )}
    </>
  );
}
