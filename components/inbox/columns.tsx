import type { Outputs } from "@/components/api/client";
import { SOURCE_COLUMN } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { Badge, StatusBadge } from "@/components/ui/badge";
import { PhoneLine } from "@/components/ui/list/phone-line";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

export type NotificationRow = Outputs["notifications"]["list"]["data"][number];

export const notificationHref = ({ id }: { id: string }) => `/inbox/${id}`;

const nameOf = ({ payment }: NotificationRow) => payment?.reference ?? payment?.externalId;

export const NOTIFICATION_COLUMNS = {
  type: {
    header: "Notification",
    cell: (row) => (
      <>
        <span title={row.said ? `${row.said} (${row.type})` : row.type}>
          {row.said ?? row.type} {row.receipts > 1 && <Badge>{row.receipts} receipts</Badge>}{" "}
          {row.said && <span className="text-xs text-muted">{row.type}</span>}
        </span>
        <PhoneLine about={nameOf(row)} at={row.receivedAt} />
      </>
    ),
  },
  state: { header: "State", width: 120, cell: (row) => <StatusBadge status={row.state} /> },
  payment: {
    header: "Payment",
    width: 148,
    hideBelow: "md",
    cell: (row) => <span className="font-mono text-xs text-muted">{nameOf(row) ?? "—"}</span>,
  },
  amount: {
    header: "Payment amount",
    width: 128,
    align: "right",
    hideBelow: "md",
    cell: ({ payment }) => <Amount value={payment?.amount} currency={payment?.currency} />,
  },
  source: SOURCE_COLUMN,
  received: {
    header: "Received",
    width: 104,
    align: "right",
    hideBelow: "sm",
    cell: (row) => <Time value={row.receivedAt} />,
  },
} satisfies Record<string, Column<NotificationRow>>;
