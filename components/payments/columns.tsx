import type { Outputs } from "@/components/api/client";
import { SOURCE_COLUMN } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { isZero } from "@/components/ui/format";
import { PhoneLine } from "@/components/ui/list/phone-line";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { PaymentStatusBadge } from "./payment-status";

type PaymentRow = Outputs["payments"]["list"]["data"][number];

const NONE = <span className="text-muted">—</span>;

export const PAYMENT_COLUMNS = {
  id: {
    header: "Payment",
    cell: (row) => (
      <>
        <span className="font-mono text-xs" title={row.externalId}>
          {row.externalId}
        </span>
        <PhoneLine about={row.reference ?? undefined} at={row.createdAt} />
      </>
    ),
  },
  reference: { header: "Reference", width: 148, hideBelow: "md", cell: (row) => row.reference ?? NONE },
  customer: {
    header: "Customer",
    width: 148,
    hideBelow: "md",
    cell: ({ customer }) => customer.name ?? customer.email ?? NONE,
  },
  amount: {
    header: "Amount",
    width: 120,
    align: "right",
    cell: (row) => <Amount value={row.amount} currency={row.currency} className="font-medium" />,
  },
  status: { header: "Status", width: 140, cell: (row) => <PaymentStatusBadge status={row.standing} /> },
  refunded: {
    header: "Refunded",
    width: 116,
    align: "right",
    hideBelow: "lg",
    cell: (row) => (
      <Amount
        value={isZero(row.refunded) || row.standing === "refund_pending" ? null : row.refunded}
        currency={row.currency}
      />
    ),
  },
  source: SOURCE_COLUMN,
  created: {
    header: "Created",
    width: 104,
    align: "right",
    hideBelow: "sm",
    cell: (row) => <Time value={row.createdAt} />,
  },
} satisfies Record<string, Column<PaymentRow>>;
