"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ProposalCard } from "@/components/approvals/proposal-card";
import { FileLink } from "@/components/evidence/evidence";
import { NotificationContent } from "@/components/inbox/notification-content";
import { useNotification } from "@/components/inbox/use-notification";
import { SourceLink } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Id } from "@/components/ui/copy";
import { SidePanel } from "@/components/ui/dialog";
import { Facts } from "@/components/ui/facts";
import { formatDay } from "@/components/ui/format";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";
import { ledgerLabel, movementLabel } from "@/lib/registers/ledger/labels";

type Transfer = Outputs["ledger"]["transfer"];

const linkTo = (page: string, id: string | null, text: string) =>
  id && (
    <Link className="link" href={`${page}/${id}`}>
      {text}
    </Link>
  );

export function TransferPanel({ id, onClose }: { id: string; onClose: () => void }) {
  const transfer = useQuery(api.ledger.transfer.queryOptions({ input: { id } }));
  return (
    <SidePanel title="Ledger entry" open onClose={onClose}>
      <QueryBoundary query={transfer}>{(data) => <TransferDetail transfer={data} />}</QueryBoundary>
    </SidePanel>
  );
}

function TransferDetail({ transfer }: { transfer: Transfer }) {
  const { belongsAt, notificationId, proposalId, statement } = transfer;
  const { can } = useMe();
  const facts = {
    Movement: movementLabel(transfer),
    Amount: <Amount value={transfer.amount} currency={transfer.currency} />,
    Debit: ledgerLabel(transfer.debit),
    Credit: ledgerLabel(transfer.credit),
    "In the books on": formatDay(transfer.day),
    "Booking time": <Time value={transfer.effectiveAt} format="exact" />,
    Recorded: <Time value={transfer.recordedAt} format="exact" />,
    Memo: transfer.memo,
    Source: transfer.source && <SourceLink slug={transfer.source} />,
    Payment: linkTo("/payments", transfer.paymentId, transfer.externalId ?? "Open the payment"),
    Invoice: linkTo("/invoices", transfer.invoiceId, "Open the invoice"),
    Wallet: linkTo("/wallets", transfer.walletId, "Open the wallet"),
    Notification: linkTo("/inbox", notificationId, "Open the notification"),
    File: statement && <FileLink file={statement.file} />,
    Reconciliation: statement && linkTo("/reconciliations", statement.reconciliationId, "Open the reconciliation"),
    Key: <Id value={transfer.key} />,
  };
  return (
    <>
      {belongsAt && (
        <Banner tone="warning" title="It belongs to a closed month">
          It happened on <Time value={belongsAt} format="exact" />, and is booked on the first open day.
        </Banner>
      )}
      <Facts facts={Object.fromEntries(Object.entries(facts).filter(([, value]) => value))} />
      {proposalId && <Proposal id={proposalId} />}
      {notificationId && can("read_bodies") && <RawBytes id={notificationId} />}
    </>
  );
}

function Proposal({ id }: { id: string }) {
  const proposal = useQuery(api.approvals.get.queryOptions({ input: { id } }));
  return <QueryBoundary query={proposal}>{(data) => <ProposalCard proposal={data} />}</QueryBoundary>;
}

function RawBytes({ id }: { id: string }) {
  return (
    <QueryBoundary query={useNotification(id)}>{(data) => <NotificationContent notification={data} />}</QueryBoundary>
  );
}
