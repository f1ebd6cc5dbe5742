"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { SourceFilter } from "@/components/lookups/source-filter";
import { NothingYet } from "@/components/ui/empty";
import { filter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { ACCOUNTS, TRANSFER_KINDS } from "@/db/ledger-words";
import { GROUP_NAMES, MOVEMENT_GROUPS } from "@/lib/finance/reports/movement-groups";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import { AccountTotals } from "./account-totals";
import { DayFilter, ModeSelect, useBooksMode } from "./filters";
import { Journal } from "./journal";

const labelled = <Name extends string>(names: readonly Name[]) =>
  names.map((value) => ({ value, label: ledgerLabel(value) }));
const MOVEMENTS = [
  ...labelled(TRANSFER_KINDS),
  ...GROUP_NAMES.map((value) => ({ value, label: MOVEMENT_GROUPS[value].title })),
];

export function JournalPage() {
  const mode = useBooksMode();
  const filters = useFilters({
    source: filter.text,
    account: filter.oneOf(ACCOUNTS),
    kind: filter.oneOf([...TRANSFER_KINDS, ...GROUP_NAMES]),
    currency: filter.text,
    first: filter.text,
    last: filter.text,
  });
  const balances = useQuery(api.ledger.trialBalance.queryOptions({ input: { mode: mode.value } })).data?.data ?? [];
  const currencies = [...new Set(balances.map((row) => row.currency))];
  const input = { mode: mode.value, ...filters.values };
  return (
    <Journal
      label="Journal"
      input={input}
      chart={input.account && <AccountTotals input={{ ...input, account: input.account }} />}
      filters={filters}
      toolbar={
        <>
          <ModeSelect {...mode} />
          <SourceFilter {...filters.bind("source")} />
          <SelectFilter label="Account" options={labelled(ACCOUNTS)} {...filters.bind("account")} />
          <SelectFilter label="Movement" options={MOVEMENTS} {...filters.bind("kind")} />
          <SelectFilter label="Currency" options={currencies} {...filters.bind("currency")} />
          <span className="flex flex-wrap gap-2">
            <DayFilter label="From" {...filters.bind("first")} />
            <DayFilter label="Through" {...filters.bind("last")} />
          </span>
        </>
      }
      empty={<NothingYet title={`No ${mode.value} money has moved yet`} />}
    />
  );
}
