"use client";

import Link from "next/link";
import { api, type Outputs } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { Amount } from "@/components/ui/amount";
import { NothingYet } from "@/components/ui/empty";
import { formatAmount, formatCount, humanize, isZero } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { Section } from "@/components/ui/page";
import { Table, type Column } from "@/components/ui/table";
import { toDecimal, toMicros } from "@/db/micros";

type Payout = Outputs["payouts"]["get"];
type Item = Outputs["payouts"]["items"]["data"][number];

const KINDS: Record<Item["kind"], string> = {
  payment: "Payments",
  refund: "Refunds",
  dispute: "Disputes",
  fee: "Account fees",
  other: "Other",
};

const ITEM_COLUMNS: Column<Item>[] = [
  {
    header: "Item",
    cell: ({ payment, paymentId, id }) =>
      paymentId ? (
        <Link className="link font-mono text-xs" href={`/payments/${paymentId}`}>
          {payment}
        </Link>
      ) : (
        <span className="font-mono text-xs">{payment ?? id}</span>
      ),
  },
  { header: "Kind", width: 96, hideBelow: "sm", cell: (row) => humanize(row.kind) },
  {
    header: "Amount",
    width: 132,
    align: "right",
    cell: (row) => <Amount value={row.amount} currency={row.currency} />,
  },
  {
    header: "Fee",
    width: 112,
    align: "right",
    hideBelow: "sm",
    cell: (row) => <Amount value={row.fees} currency={row.currency} />,
  },
];

function Items({ id }: { id: string }) {
  const list = useList(api.payouts.items, { id });
  return <DataList label="Items" list={list} columns={ITEM_COLUMNS} empty={<NothingYet title="No items" />} />;
}

export function PayoutContents({ payout: { id, contents, currency } }: { payout: Payout }) {
  if (!contents)
    return (
      <Section title="What it carried">
        <p className="card px-4 py-3 text-muted">
          The provider has not told. A pull or a settlement report that names this payout fills it in.
        </p>
      </Section>
    );
  const money = (value: string) => <Amount value={value} currency={currency} />;
  const columns: Column<(typeof contents.kinds)[number]>[] = [
    { header: "Kind", cell: (row) => KINDS[row.kind] },
    { header: "Count", align: "right", cell: (row) => formatCount(row.count) },
    { header: "Amount", align: "right", hideBelow: "sm", cell: (row) => money(row.amount) },
    { header: "Fees", align: "right", hideBelow: "sm", cell: (row) => money(row.fee) },
    { header: "Net", align: "right", cell: (row) => money(toDecimal(toMicros(row.amount) - toMicros(row.fee))) },
  ];
  const description = isZero(contents.difference)
    ? "These add up to the payout."
    : `These differ from the payout by ${formatAmount(contents.difference, currency)}. The rest may be in a report that has not been read.`;
  return (
    <Section title="What it carried" description={description}>
      <Table
        label="Sums"
        rows={contents.kinds}
        columns={columns}
        footer={["In all", "", "", "", money(contents.net)]}
      />
      <Items id={id} />
    </Section>
  );
}
