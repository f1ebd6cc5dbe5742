import type { Outputs } from "@/components/api/client";
import { Amount } from "@/components/ui/amount";
import { Badge, ModeBadge, StatusBadge } from "@/components/ui/badge";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

export type NotificationRow = Outputs["notifications"]["list"]["data"][number];

export const notificationHref = ({ id }: { id: string }) => `/inbox/${id}`;

export const NOTIFICATION_COLUMNS = {
  type: {
    header: "Type",
    cell: (row) => (
      <span title={row.type}>
        {row.type} {row.receipts > 1 && <Badge>{row.receipts} receipts</Badge>}
      </span>
    ),
  },
  state: { header: "State", width: 120, cell: (row) => <StatusBadge status={row.state} /> },
  payment: {
    header: "Payment",
    width: 160,
    hideBelow: "md",
    cell: ({ payment }) => (
      <span className="font-mono text-xs text-muted">{payment?.reference ?? payment?.externalId ?? "—"}</span>
    ),
  },
  amount: {
    header: "Payment amount",
    width: 136,
    align: "right",
    hideBelow: "md",
    cell: ({ payment }) => <Amount value={payment?.amount} currency={payment?.currency} />,
  },
  source: {
    header: "Source",
    width: 160,
    hideBelow: "lg",
    cell: (row) => (
      <>
        <ModeBadge mode={row.mode} /> {row.source}
      </>
    ),
  },
  received: {
    header: "Received",
    width: 110,
    align: "right",
    hideBelow: "sm",
    cell: (row) => <Time value={row.receivedAt} />,
  },
} satisfies Record<string, Column<NotificationRow>>;
