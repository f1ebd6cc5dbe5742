"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { AdjustDialog, DifferenceField } from "@/components/decisions/adjust-dialog";
import { RecordDecisions } from "@/components/decisions/record-decisions";
import { RecordExceptions } from "@/components/exceptions/record-exceptions";
import { MatchDialog } from "@/components/matching/match-dialog";
import { Amount } from "@/components/ui/amount";
import { ModeBadge, StatusBadge } from "@/components/ui/badge";
import { Id } from "@/components/ui/copy";
import { Facts } from "@/components/ui/facts";
import { formatDay, isZero } from "@/components/ui/format";
import { LedgerEffect } from "@/components/ui/ledger-effect";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { CancelInvoiceDialog, CustomerDialog, DueDateDialog } from "./invoice-dialogs";

type Invoice = Outputs["invoices"]["get"];

const WRITE_OFF_PROPOSALS = ["invoice_write_off", "exception_adjustment", "group_adjustment"];

export function InvoicePage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.invoices.get.queryOptions({ input: { id } }));
  return <QueryBoundary query={query}>{(invoice) => <InvoiceDetail invoice={invoice} />}</QueryBoundary>;
}

const paymentColumns = (currency: string): Column<Invoice["payments"][number]>[] => [
  { header: "Payment", cell: (row) => <Id value={row.externalId} href={`/payments/${row.id}`} /> },
  { header: "Paid", hideBelow: "sm", cell: (row) => <Time value={row.paidAt} /> },
  {
    header: "Received",
    align: "right",
    hideBelow: "sm",
    cell: (row) => <Amount value={row.received} currency={row.currency} />,
  },
  { header: "Counts as", align: "right", cell: (row) => <Amount value={row.allocated} currency={currency} /> },
];

function InvoiceDetail({ invoice }: { invoice: Invoice }) {
  const { id, status, currency } = invoice;
  const { can } = useMe();
  const money = (value: string) => <Amount value={value} currency={currency} />;
  return (
    <>
      <PageHeader
        title={invoice.reference}
        description={invoice.description}
        back={{ href: "/invoices", label: "Invoices" }}
        badges={
          <>
            <StatusBadge status={status} />
            <ModeBadge mode={invoice.mode} />
          </>
        }
        actions={
          can("finance") &&
          !isZero(invoice.outstanding) && (
            <>
              <MatchDialog invoiceId={id} />
              <AdjustDialog
                kind="write_off"
                unlessWaiting={{ link: `/invoices/${id}`, kinds: WRITE_OFF_PROPOSALS }}
                propose={(form, grounds) => client.invoices.writeOff({ id, amount: form.text("amount"), ...grounds })}
              >
                <DifferenceField amount={invoice.outstanding} currency={currency} />
              </AdjustDialog>
              <DueDateDialog id={id} dueAt={invoice.dueAt} />
              {status === "open" && isZero(invoice.writtenOff) && <CancelInvoiceDialog id={id} />}
            </>
          )
        }
      />
      <WaitingProposals link={`/invoices/${id}`} />
      <Stats>
        <Stat label="Amount" value={money(invoice.amount)} />
        <Stat label="Paid" value={money(invoice.paid)} hint="Less refunds and disputes" />
        {!isZero(invoice.writtenOff) && <Stat label="Written off" value={money(invoice.writtenOff)} />}
        {!isZero(invoice.kept) && <Stat label="Kept" value={money(invoice.kept)} hint="Of what was overpaid" />}
        <Stat label="Still owed" value={money(invoice.outstanding)} />
      </Stats>
      <DetailLayout
        aside={
          <Section
            title="Facts"
            actions={can("finance") && status !== "canceled" && <CustomerDialog {...invoice} />}
            card
          >
            <Facts
              facts={{
                Id: <Id value={id} />,
                Customer: can("read_customers") && invoice.customer,
                Issued: invoice.issuedOn && formatDay(invoice.issuedOn),
                Registered: <Time value={invoice.createdAt} format="minute" />,
                Due: <Time value={invoice.dueAt} format="minute" />,
                "Paid in full": <Time value={invoice.paidAt} format="minute" />,
              }}
            />
          </Section>
        }
      >
        <RecordExceptions invoice={id} />
        <RecordDecisions invoice={id} />
        <Section title="Payments">
          <Table
            label="Payments"
            rows={invoice.payments}
            columns={paymentColumns(currency)}
            empty="No payment has come under this reference."
          />
        </Section>
        <Section title="Ledger">
          <LedgerEffect transfers={invoice.transfers} empty="Nothing is booked against it." />
        </Section>
      </DetailLayout>
    </>
  );
}
