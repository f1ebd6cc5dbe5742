"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useParams } from "next/navigation";
import { api, type Outputs } from "@/components/api/client";
import { RecordExceptions } from "@/components/exceptions/record-exceptions";
import { SourceLink } from "@/components/lookups/source-name";
import { ProviderLink } from "@/components/payments/provider-link";
import { Amount } from "@/components/ui/amount";
import { ModeBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Id } from "@/components/ui/copy";
import { Facts } from "@/components/ui/facts";
import { formatAmount, formatDay, humanize } from "@/components/ui/format";
import { DetailLayout, PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { PayoutContents } from "./payout-contents";
import { PAYOUT_TONES, PayoutBadge } from "./payout-status";

type Payout = Outputs["payouts"]["get"];

function standingOf({ status, expectedOn, arrivedOn, received, currency, failureReason }: Payout): string {
  const [expected, shown] = [formatDay(expectedOn), formatAmount(received ?? "0", currency)];
  return {
    in_transit: `It is expected at the bank on ${expected}, and no statement shows it yet.`,
    arrived: `It reached the bank on ${formatDay(arrivedOn ?? expectedOn)}.`,
    sent: `It should have reached the bank on ${expected}. No bank statement here confirms that.`,
    late: `It was expected on ${expected}, and the statements since then do not show it.`,
    short: `The bank shows only ${shown} of it.`,
    over: `The bank shows ${shown} for it, which is more.`,
    failed: `It failed, and the money is back at the provider.${failureReason ? ` The reason: ${failureReason}` : ""}`,
    canceled: "It was canceled, and the money is back at the provider.",
    withdrawn: "Later records say that it never happened, and it was taken out of the books.",
  }[status];
}

function Lines({ payout: { lines, currency } }: { payout: Payout }) {
  const columns: Column<Payout["lines"][number]>[] = [
    {
      header: "Day",
      cell: ({ id, bookedOn }) => (
        <Link className="link whitespace-nowrap" href={`/bank/lines/${id}`}>
          {formatDay(bookedOn)}
        </Link>
      ),
    },
    { header: "Account", hideBelow: "sm", cell: (row) => <span className="wrap-anywhere">{row.account}</span> },
    { header: "Text", hideBelow: "sm", cell: (row) => <span className="wrap-anywhere">{row.text}</span> },
    { header: "Amount", align: "right", cell: (row) => <Amount value={row.amount} currency={currency} /> },
  ];
  const empty = (
    <>
      No line is matched to it.{" "}
      <Link className="link" href="/bank/lines?state=unmatched">
        See the unmatched lines
      </Link>
    </>
  );
  return (
    <Section title="At the bank">
      <Table label="Bank lines" rows={lines} columns={columns} empty={empty} />
    </Section>
  );
}

function Entries({ payout: { entries, currency } }: { payout: Payout }) {
  const columns: Column<Payout["entries"][number]>[] = [
    { header: "Effective", cell: (row) => <Time value={row.effectiveAt} format="exact" /> },
    {
      header: "Rests on",
      cell: ({ id, notificationId }) => (
        <Link className="link" href={notificationId ? `/inbox/${notificationId}` : `/approvals/${id}`}>
          {notificationId ? "A record in the inbox" : "A person's word"}
        </Link>
      ),
    },
    { header: "Amount", align: "right", cell: (row) => <Amount value={row.amount} currency={currency} /> },
  ];
  return (
    <Section title="In the ledger">
      <Table label="Ledger entries" rows={entries} columns={columns} empty="It moved no money." />
    </Section>
  );
}

function Detail({ payout }: { payout: Payout }) {
  const { id, status, amount, currency, providerStatus, bankReference } = payout;
  const facts = {
    Id: <Id value={payout.externalId} />,
    Source: <SourceLink slug={payout.source} />,
    Sent: <Time value={payout.sentAt} format="exact" />,
    Expected: formatDay(payout.expectedOn),
    "Reported as": providerStatus ? humanize(providerStatus) : undefined,
    "Bank reference": bankReference ? <Id value={bankReference} /> : undefined,
  };
  return (
    <>
      <PageHeader
        title={`Payout of ${formatAmount(amount, currency)}`}
        back={{ href: "/bank/payouts", label: "Payouts" }}
        actions={payout.providerUrl && <ProviderLink href={payout.providerUrl} />}
        badges={
          <>
            <PayoutBadge status={status} />
            <ModeBadge mode={payout.mode} />
          </>
        }
      />
      <Banner tone={PAYOUT_TONES[status]} role="status">
        {standingOf(payout)}
      </Banner>
      <DetailLayout
        aside={
          <Section title="Details" card>
            <Facts facts={facts} />
          </Section>
        }
      >
        <RecordExceptions link={`/bank/payouts/${id}`} />
        {payout.mode === "live" && <Lines payout={payout} />}
        <Entries payout={payout} />
        <PayoutContents payout={payout} />
      </DetailLayout>
    </>
  );
}

export function PayoutPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(api.payouts.get.queryOptions({ input: { id } }));
  return <QueryBoundary query={query}>{(payout) => <Detail payout={payout} />}</QueryBoundary>;
}
