"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { api, restUrl } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { MonthJournal } from "@/components/general-ledger/month-journal";
import { ModeSelect, useBooksMode } from "@/components/ledger/filters";
import { DownloadLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Tabs, useTab } from "@/components/ui/tabs";
import { BankReports } from "./bank-reports";
import { CloseDialog } from "./close-dialog";
import { DailyJournal, LateArrivals, MonthTrialBalance } from "./ledger-reports";
import { formatMonth, MonthBadge, type Month } from "./month";
import { MonthStanding } from "./month-standing";
import { ProviderBalances } from "./provider-balances";
import { WalletReports } from "./wallet-reports";

const REPORTS = {
  providers: ProviderBalances,
  bank: BankReports,
  wallets: WalletReports,
  trial_balance: MonthTrialBalance,
  daily_journal: DailyJournal,
  late_arrivals: LateArrivals,
  general_ledger: MonthJournal,
};

export function MonthPage() {
  const { month } = useParams<{ month: string }>();
  const query = useQuery(api.months.get.queryOptions({ input: { month } }));
  return <QueryBoundary query={query}>{(data) => <MonthDetail month={data} />}</QueryBoundary>;
}

function MonthDetail({ month }: { month: Month }) {
  const mode = useBooksMode();
  const tab = useTab([
    "providers",
    "bank",
    "wallets",
    "trial_balance",
    "daily_journal",
    "late_arrivals",
    "general_ledger",
  ]);
  const { can } = useMe();
  const Report = REPORTS[tab.value];
  return (
    <>
      <PageHeader
        title={formatMonth(month.month)}
        back={{ href: "/month-end", label: "Month end" }}
        badges={<MonthBadge status={month.status} />}
        description={`Days run from midnight to midnight in ${month.timeZone}.`}
        actions={
          <>
            <ModeSelect {...mode} />
            {can("finance") && month.status === "open" && !month.closeFirst && <CloseDialog month={month} />}
            {can("read_finance") && month.status === "closed" && (
              <DownloadLink variant="primary" href={restUrl(`/months/${month.month}/pack`)}>
                Download the pack
              </DownloadLink>
            )}
          </>
        }
      />
      <MonthStanding month={month} />
      <Tabs {...tab} label="Reports" labels={{ providers: "Provider balances" }}>
        <Report month={month} mode={mode.value} />
      </Tabs>
    </>
  );
}
