import Link from "next/link";
import type { Outputs } from "@/components/api/client";
import { useSourceName } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { NothingYet } from "@/components/ui/empty";
import { humanize, isZero } from "@/components/ui/format";
import { Table, type Column } from "@/components/ui/table";
import { toDecimal, toMicros } from "@/db/micros";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import { journalPath } from "./links";

type Row = Outputs["ledger"]["trialBalance"]["data"][number];
type Side = "debit" | "credit";

export function AccountName({ account, source }: { account: string; source: string | null }) {
  const nameOf = useSourceName();
  return (
    <>
      {ledgerLabel(account)}
      {source && ` · ${nameOf(source)}`}
    </>
  );
}

export const CODE_COLUMN: Column<Pick<Row, "code">> = {
  header: "Code",
  width: 140,
  cell: ({ code }) =>
    code ? <span className="font-mono text-xs">{code}</span> : <span className="text-muted">—</span>,
};

export const sideColumn = (side: Side) => ({
  header: humanize(side),
  align: "right" as const,
  width: 170,
  cell(row: Pick<Row, Side | "currency">) {
    const isItsSide = !isZero(row[side]) || (side === "debit" && isZero(row.credit));
    return isItsSide && <Amount value={row[side]} currency={row.currency} />;
  },
});

/** A table for each currency, since currencies are never added together. */
export function TrialBalance({ rows, asOf }: { rows: Row[]; asOf?: string }) {
  if (rows.length === 0) return <NothingYet title="Nothing was booked by this day" />;
  return [...new Set(rows.map((row) => row.currency))].map((currency) => {
    const own = rows.filter((row) => row.currency === currency);
    const total = (side: Side) => (
      <Amount value={toDecimal(own.reduce((sum, row) => sum + toMicros(row[side]), 0n))} currency={currency} />
    );
    return (
      <Table
        key={currency}
        label={`Trial balance in ${currency}`}
        rows={own}
        columns={[
          {
            header: `Account, in ${currency}`,
            cell: ({ account, source, mode }) => (
              <Link className="link" href={journalPath({ mode, account, source, currency, last: asOf })}>
                <AccountName account={account} source={source} />
              </Link>
            ),
          },
          { ...CODE_COLUMN, hideBelow: "sm" },
          sideColumn("debit"),
          sideColumn("credit"),
        ]}
        footer={["Total", null, total("debit"), total("credit")]}
      />
    );
  });
}
