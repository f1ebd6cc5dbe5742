import clsx from "clsx";
import { Amount } from "@/components/ui/amount";
import { formatCount, isZero } from "@/components/ui/format";
import { Table, type Column } from "@/components/ui/table";
import { REASON_TITLES } from "@/lib/finance/reconciliation/titles";
import type { Summary } from "./types";

interface Line {
  name: string;
  count?: number;
  paid?: string;
  refunded?: string;
  disputed?: string;
  net: string;
  look?: "total" | "reason";
}

export function CurrencyTotals({ currency, official, ours, difference, explained }: Summary["totals"][number]) {
  const lines: Line[] = [
    { name: "Official records", ...official },
    { name: "Quittance", ...ours },
    { name: "Difference", net: difference, look: "total" },
    ...explained.map(({ reason, count, amount }): Line => ({
      name: REASON_TITLES[reason],
      count,
      net: amount,
      look: "reason",
    })),
  ];
  const money = (value: string | undefined, look?: Line["look"]) =>
    value && (
      <Amount
        value={value}
        currency={currency}
        signed={look !== undefined && !isZero(value)}
        className={clsx(look === "total" && "font-semibold")}
      />
    );
  const hasDisputes = [official, ours].some(({ disputed = "0" }) => !isZero(disputed));
  const disputes: Column<Line> = {
    header: "Disputed",
    width: 160,
    align: "right",
    hideBelow: "sm",
    cell: ({ disputed }) => money(disputed),
  };
  const columns: Column<Line>[] = [
    {
      header: currency,
      cell: ({ name, look }) => (
        <span className={clsx(look === "total" && "font-semibold", look === "reason" && "block pl-4 text-muted")}>
          {name}
        </span>
      ),
    },
    {
      header: "Payments",
      width: 100,
      align: "right",
      hideBelow: "sm",
      cell: ({ count }) => count !== undefined && formatCount(count),
    },
    { header: "Paid", width: 160, align: "right", hideBelow: "sm", cell: ({ paid }) => money(paid) },
    { header: "Refunded", width: 160, align: "right", hideBelow: "sm", cell: ({ refunded }) => money(refunded) },
    ...(hasDisputes ? [disputes] : []),
    { header: "Net", width: 160, align: "right", cell: ({ net, look }) => money(net, look) },
  ];
  return <Table label={`Totals in ${currency}`} rows={lines} columns={columns} />;
}
