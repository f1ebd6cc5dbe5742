"use client";

import { useState } from "react";
import type { Outputs } from "@/components/api/client";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { formatCount, formatDay } from "@/components/ui/format";
import { Table, type Column } from "@/components/ui/table";

type Read = Outputs["wallets"]["importFile"];
type Wallet = Read["wallets"][number];
type Charge = NonNullable<Wallet["recurringCharges"]>[number] & { wallet: Wallet };

const FIRST_ROWS = 5;
const MORE_ROWS = 200;

const WALLET_COLUMNS: Column<Wallet>[] = [
  { header: "Wallet", cell: ({ reference }) => <span className="wrap-anywhere">{reference}</span> },
  {
    header: "Top-ups",
    hideBelow: "sm",
    cell: ({ topUp, currency }) =>
      topUp && (
        <span className="wrap-anywhere">
          To <Amount value={topUp.target} currency={currency} /> from {topUp.paymentMethod} of {topUp.customer}
        </span>
      ),
  },
  { header: "Floor", align: "right", cell: (row) => <Amount value={row.floor} currency={row.currency} /> },
  { header: "Balance", align: "right", cell: (row) => <Amount value={row.openingBalance} currency={row.currency} /> },
];

const CHARGE_COLUMNS: Column<Charge>[] = [
  { header: "Wallet", cell: ({ wallet }) => <span className="wrap-anywhere">{wallet.reference}</span> },
  { header: "For", cell: ({ reference }) => <span className="wrap-anywhere">{reference}</span> },
  { header: "Next due", cell: ({ nextDueOn }) => formatDay(nextDueOn, { dateStyle: "medium" }) },
  { header: "Amount", align: "right", cell: (row) => <Amount value={row.amount} currency={row.wallet.currency} /> },
];

const LINE_COLUMNS: Column<Read["passedOver"][number]>[] = [
  { header: "Line", width: 64, cell: ({ line }) => line },
  { header: "Taken for", width: 96, cell: (row) => `A ${row.as}` },
  { header: "Text", cell: ({ text }) => <span className="wrap-anywhere">{text}</span> },
];

function Listed<Row>({ label, rows, columns }: { label: string; rows: Row[]; columns: Column<Row>[] }) {
  const [shown, setShown] = useState(FIRST_ROWS);
  if (rows.length === 0) return null;
  return (
    <section className="flex flex-col gap-1.5">
      <h3 className="text-xs font-medium text-muted">
        {label} ({formatCount(rows.length)})
      </h3>
      <Table label={label} rows={rows.slice(0, shown)} columns={columns} />
      {rows.length > shown && (
        <Button size="sm" className="self-start" onClick={() => setShown(shown + MORE_ROWS)}>
          Show {Math.min(MORE_ROWS, rows.length - shown)} more
        </Button>
      )}
    </section>
  );
}

export function ImportPreview({ wallets, passedOver, notRead }: Read) {
  const charges = wallets.flatMap((wallet) => (wallet.recurringCharges ?? []).map((charge) => ({ ...charge, wallet })));
  return (
    <>
      {notRead.length > 0 && <Banner tone="warning">Not read: {notRead.join(", ")}.</Banner>}
      <Listed label="Wallets" rows={wallets} columns={WALLET_COLUMNS} />
      <Listed label="Monthly charges" rows={charges} columns={CHARGE_COLUMNS} />
      <Listed label="Lines passed over" rows={passedOver} columns={LINE_COLUMNS} />
    </>
  );
}
