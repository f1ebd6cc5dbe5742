import Link from "next/link";
import type { Outputs } from "@/components/api/client";
import { PAYMENT_COLUMNS } from "@/components/payments/columns";
import { Amount } from "@/components/ui/amount";
import { StatusBadge } from "@/components/ui/badge";
import { humanize } from "@/components/ui/format";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { spellFailure, spellMethod } from "@/lib/books/payments/wording";

export type Customer = Outputs["payments"]["customer"];
type Columns<Kind extends "payments" | "refunds" | "disputes" | "invoices" | "wallets"> = Column<
  Customer[Kind][number]
>[];

const linkTo = (href: string, text: string, note?: string | null) => (
  <>
    <Link href={href} prefetch={false} className="link wrap-anywhere">
      {text}
    </Link>
    {note && <div className="text-xs text-muted wrap-anywhere">{note}</div>}
  </>
);

const amount: Column<{ amount: string; currency: string }> = {
  header: "Amount",
  width: 120,
  align: "right",
  cell: (row) => <Amount value={row.amount} currency={row.currency} />,
};
const status: Column<{ status: string }> = {
  header: "Status",
  width: 140,
  cell: (row) => <StatusBadge status={row.status} />,
};
const created: Column<{ createdAt: Date }> = {
  header: "Created",
  width: 160,
  align: "right",
  hideBelow: "sm",
  cell: (row) => <Time value={row.createdAt} format="minute" />,
};

export const PAYMENTS: Columns<"payments"> = [
  {
    header: "Payment",
    cell: ({ id, reference, externalId, method, failure }) =>
      linkTo(
        `/payments/${id}`,
        reference ?? externalId,
        [method && spellMethod(method), failure && spellFailure(failure)].filter(Boolean).join(": "),
      ),
  },
  { ...PAYMENT_COLUMNS.source, hideBelow: "md" },
  amount,
  PAYMENT_COLUMNS.status,
  created,
];

const ofPayment = (row: Customer["refunds" | "disputes"][number], note: string | null) =>
  linkTo(
    `/payments/${row.paymentId}`,
    row.reference ?? row.paymentExternalId,
    note ?? (row.reason && humanize(row.reason)),
  );

export const REFUNDS: Columns<"refunds"> = [
  { header: "Of payment", cell: (row) => ofPayment(row, row.bankReference && `Bank reference ${row.bankReference}`) },
  amount,
  status,
  created,
];

export const DISPUTES: Columns<"disputes"> = [
  { header: "Of payment", cell: (row) => ofPayment(row, null) },
  amount,
  status,
  created,
];

export const INVOICES: Columns<"invoices"> = [
  { header: "Invoice", cell: (row) => linkTo(`/invoices/${row.id}`, row.reference) },
  amount,
  status,
  created,
];

export const WALLETS: Columns<"wallets"> = [
  { header: "Wallet", cell: (row) => linkTo(`/wallets/${row.id}`, row.reference) },
  {
    header: "Available",
    width: 120,
    align: "right",
    cell: (row) => <Amount value={row.available} currency={row.currency} />,
  },
  { header: "State", width: 140, cell: (row) => <StatusBadge status={row.state} /> },
];
