// What the lists of refunds and of disputes share.
import type { Outputs } from "@/components/api/client";
import { MODES } from "@/components/lookups/modes";
import { Amount } from "@/components/ui/amount";
import { humanize } from "@/components/ui/format";
import { filter } from "@/components/ui/list/filters";
import { PhoneLine } from "@/components/ui/list/phone-line";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

export type Refund = Outputs["refunds"]["list"]["data"][number];
export type Dispute = Outputs["disputes"]["list"]["data"][number];
type Part = Refund | Dispute;

export const PART_FILTERS = {
  q: filter.text,
  source: filter.text,
  mode: filter.oneOf(MODES),
  from: filter.instant,
  to: filter.instant,
};

export const NOTHING = <span className="text-muted">—</span>;

export const PAYMENT_COLUMN: Column<Part> = {
  header: "Payment",
  cell: ({ reference, paymentExternalId, externalId, createdAt }) => (
    <>
      <span className={reference ? undefined : "font-mono text-xs"} title={externalId || undefined}>
        {reference ?? paymentExternalId}
      </span>
      <PhoneLine at={createdAt} />
    </>
  ),
};

export const AMOUNT_COLUMN: Column<Part> = {
  header: "Amount",
  width: 128,
  align: "right",
  cell: ({ amount, currency }) => <Amount value={amount} currency={currency} className="font-medium" />,
};

export const reasonColumn = (header: string): Column<Part> => ({
  header,
  width: 200,
  hideBelow: "md",
  cell: ({ reason }) =>
    reason ? <span title={reason}>{/^[a-z_]+$/.test(reason) ? humanize(reason) : reason}</span> : NOTHING,
});

export const CREATED_COLUMN: Column<Part> = {
  header: "Created",
  width: 116,
  align: "right",
  hideBelow: "sm",
  cell: ({ createdAt }) => <Time value={createdAt} />,
};
