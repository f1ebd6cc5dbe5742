"use client";

import { useQuery } from "@tanstack/react-query";
import { api, type Inputs, type Outputs } from "@/components/api/client";
import { Amount } from "@/components/ui/amount";
import { plural } from "@/components/ui/format";
import { Table, type Column } from "@/components/ui/table";
import { ledgerLabel } from "@/lib/registers/ledger/labels";

type Total = Outputs["ledger"]["accountTotals"]["totals"][number];

const side = (header: string, name: "debit" | "credit"): Column<Total> => ({
  header,
  align: "right",
  width: 170,
  hideBelow: "sm",
  cell: (total) => <Amount value={total[name]} currency={total.currency} />,
});

const NET: Column<Total> = {
  header: "Net",
  align: "right",
  cell: ({ net, currency }) => (
    <span className="font-semibold whitespace-nowrap">
      <Amount value={net.replace("-", "")} currency={currency} /> {net.startsWith("-") ? "credit" : "debit"}
    </span>
  ),
  width: 210,
};

/** Shows that the transfers behind a report's figure add up to it. */
export function AccountTotals({ input }: { input: Inputs["ledger"]["accountTotals"] }) {
  const totals = useQuery(api.ledger.accountTotals.queryOptions({ input })).data?.totals ?? [];
  if (totals.length === 0) return null;
  const count: Column<Total> = {
    header: ledgerLabel(input.account),
    cell: (total) => plural(total.transfers, "entry", "entries"),
  };
  return (
    <Table label="Totals" rows={totals} columns={[count, side("Debits", "debit"), side("Credits", "credit"), NET]} />
  );
}
