"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { WaitingProposals } from "@/components/approvals/waiting-proposals";
import { RecordDecisions } from "@/components/decisions/record-decisions";
import { SourceLink } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { ModeBadge } from "@/components/ui/badge";
import { StepLine } from "@/components/ui/charts/step-line";
import { Id } from "@/components/ui/copy";
import { SidePanel } from "@/components/ui/dialog";
import { formatAmount } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import { Tabs, useTab } from "@/components/ui/tabs";
import { usePanel } from "@/components/ui/use-panel";
import { LastCrossing, Statement, useStatementFilters } from "./statement";
import { WalletBadge, type Wallet } from "./status";
import { TopUpDetail } from "./top-up-panel";
import { TryIt } from "./try-it";
import { WalletActions } from "./wallet-actions";
import { WalletBanners } from "./wallet-banners";
import { Holds, RecurringCharges, TopUps } from "./wallet-lists";

const TABS = ["statement", "top-ups", "holds", "charges", "decisions"] as const;
const TAB_LABELS = {
  statement: "Statement",
  "top-ups": "Top-ups",
  holds: "Holds",
  charges: "Recurring charges",
  decisions: "Decisions",
};

function ChargedTo({ topUp }: Wallet) {
  if (!topUp || topUp.simulated) return null;
  return (
    <div className="flex flex-wrap items-center gap-x-2 text-muted">
      <span>Payment method</span> <Id value={topUp.paymentMethod} /> <span>Customer</span> <Id value={topUp.customer} />{" "}
      <SourceLink slug={topUp.source} />
    </div>
  );
}

function Figures({ wallet }: { wallet: Wallet }) {
  const { currency, topUp, floor, spendingLimit } = wallet;
  const amount = (value: string) => <Amount value={value} currency={currency} className="max-sm:text-base" />;
  const spell = (value: string) => formatAmount(value, currency);
  return (
    <Stats>
      <Stat label="Available" value={amount(wallet.available)} hint={floor && `The floor is ${spell(floor)}`} />
      <Stat label="Balance" value={amount(wallet.balance)} hint={`${spell(wallet.held)} of it is held`} />
      <Stat
        label="Used this month"
        value={amount(wallet.spentThisMonth)}
        hint={spendingLimit ? `The limit is ${spell(spendingLimit)}` : "No limit"}
      />
      <Stat
        label="Tops up to"
        value={topUp?.enabled ? amount(topUp.target) : "Off"}
        hint={topUp?.enabled && `At most ${spell(topUp.dailyCap)} in 24 hours`}
      />
    </Stats>
  );
}

function BalanceChart({ wallet: { id, currency, floor } }: { wallet: Wallet }) {
  // The line always runs up to now, so it follows only the start of the statement's range.
  const { from } = useStatementFilters().values;
  const history = useQuery(
    api.wallets.history.queryOptions({
      input: { id, from },
      placeholderData: keepPreviousData,
    }),
  );
  return (
    <QueryBoundary query={history}>
      {({ points }) =>
        points.length > 0 && (
          <StepLine
            label="Available balance over time"
            currency={currency}
            points={points.map(({ at, available }) => ({ at, value: available }))}
            threshold={floor === null ? undefined : { label: "Floor", value: floor }}
          />
        )
      }
    </QueryBoundary>
  );
}

function WalletDetail({ wallet }: { wallet: Wallet }) {
  const canWrite = useMe().can("finance");
  const tab = useTab(TABS);
  const [topUpKey, setTopUpKey] = usePanel("topUp");
  return (
    <>
      <PageHeader
        title={wallet.reference}
        back={{ href: "/wallets", label: "Wallets" }}
        description={<Id value={wallet.id} />}
        badges={
          <>
            <WalletBadge state={wallet.state} />
            <ModeBadge mode={wallet.mode} />
          </>
        }
        actions={canWrite && <WalletActions wallet={wallet} />}
      />
      <WalletBanners wallet={wallet} />
      <WaitingProposals link={`/wallets/${wallet.id}`} />
      <div className="flex flex-col gap-3">
        <Figures wallet={wallet} />
        <ChargedTo {...wallet} />
        <BalanceChart wallet={wallet} />
        <LastCrossing wallet={wallet} />
      </div>
      {wallet.mode === "test" && canWrite && <TryIt wallet={wallet} />}
      <Tabs {...tab} label="The wallet's records" labels={TAB_LABELS}>
        {tab.value === "statement" && <Statement wallet={wallet} />}
        {tab.value === "top-ups" && <TopUps wallet={wallet} onOpen={(key) => void setTopUpKey(key)} />}
        {tab.value === "holds" && <Holds wallet={wallet} />}
        {tab.value === "charges" && <RecurringCharges wallet={wallet} />}
        {tab.value === "decisions" && (
          <RecordDecisions wallet={wallet.id} empty="Nobody has credited this wallet by hand." />
        )}
      </Tabs>
      <SidePanel title="Top-up" open={topUpKey !== null} onClose={() => void setTopUpKey(null)}>
        {topUpKey && <TopUpDetail topUpKey={topUpKey} />}
      </SidePanel>
    </>
  );
}

export function WalletPage({ id }: { id: string }) {
  const wallet = useQuery(api.wallets.get.queryOptions({ input: { id } }));
  return <QueryBoundary query={wallet}>{(data) => <WalletDetail wallet={data} />}</QueryBoundary>;
}
