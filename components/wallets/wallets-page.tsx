"use client";

import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { Amount } from "@/components/ui/amount";
import { ModeBadge } from "@/components/ui/badge";
import { NothingYet } from "@/components/ui/empty";
import { isZero } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import type { Column } from "@/components/ui/table";
import { ImportDialog } from "./import-dialog";
import { MODES, NewWalletDialog, TryWalletButton } from "./new-wallet";
import { WALLET_STATES, WalletBadge, type Wallet } from "./status";
import { StopBanner, StopDialog } from "./stop";
import { SwitchOnDialog } from "./switch-on-dialog";

const STATES = Object.keys(WALLET_STATES) as Wallet["state"][];
const PAUSES = { declined: "Declined", disputed: "Disputed", capped: "Cap reached", stopped: "Stopped" };

function TopUpSummary({ topUp, currency }: Wallet) {
  if (!topUp?.enabled) return <span className="text-muted">Off</span>;
  if (topUp.pausedBecause) return PAUSES[topUp.pausedBecause];
  return (
    <>
      To <Amount value={topUp.target} currency={currency} />
    </>
  );
}

const amountColumn = (header: string, value: (wallet: Wallet) => string | null): Column<Wallet> => ({
  header,
  width: 124,
  align: "right",
  cell: (wallet) => <Amount value={value(wallet)} currency={wallet.currency} />,
});

const COLUMNS: Column<Wallet>[] = [
  {
    header: "Wallet",
    cell: ({ reference, mode }) => (
      <>
        {reference} <ModeBadge mode={mode} />
      </>
    ),
  },
  { header: "State", width: 120, cell: ({ state }) => <WalletBadge state={state} /> },
  amountColumn("Available", ({ available }) => available),
  { ...amountColumn("Held", ({ held }) => (isZero(held) ? null : held)), hideBelow: "lg" },
  { ...amountColumn("Arrears", ({ arrears }) => (isZero(arrears) ? null : arrears)), hideBelow: "lg" },
  { ...amountColumn("Floor", ({ floor }) => floor), hideBelow: "md" },
  { header: "Top-ups", width: 160, hideBelow: "md", cell: (wallet) => <TopUpSummary {...wallet} /> },
];

export function WalletsPage() {
  const canWrite = useMe().can("finance");
  const filters = useFilters({ q: filter.text, state: filter.oneOf(STATES), mode: filter.oneOf(MODES) });
  const list = useList(api.wallets.list, filters.values);
  const stateOptions = STATES.map((value) => ({ value, label: WALLET_STATES[value].label }));
  return (
    <>
      <PageHeader
        title="Wallets"
        description="Prepaid balances. Those that need attention come first."
        actions={
          canWrite && (
            <>
              <StopDialog />
              <ImportDialog />
              <NewWalletDialog />
            </>
          )
        }
      />
      <StopBanner />
      <DataList
        label="Wallets"
        list={list}
        filters={filters}
        columns={COLUMNS}
        href={({ id }) => `/wallets/${id}`}
        bulkActions={canWrite ? (selection) => <SwitchOnDialog selection={selection} /> : undefined}
        toolbar={
          <>
            <SearchFilter {...filters.bind("q")} placeholder="Reference or id" />
            <SelectFilter label="State" options={stateOptions} {...filters.bind("state")} />
            <SelectFilter label="Mode" options={MODES} {...filters.bind("mode")} />
          </>
        }
        empty={
          <NothingYet title="No wallets yet" action={canWrite && <TryWalletButton />}>
            A customer prepays, your app debits usage, and the wallet refills when it reaches its floor. A test wallet
            shows all of that with a simulated processor.
          </NothingYet>
        }
      />
    </>
  );
}
