"use client";

import { Landmark, ListFilter } from "lucide-react";
import { useRouter } from "next/navigation";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { AllClear, NothingYet } from "@/components/ui/empty";
import { formatDay, plural } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { PageHeader } from "@/components/ui/page";
import type { Column } from "@/components/ui/table";
import { LINE_STATES } from "@/db/formats/words";
import { LineBadge, spellShare, STATES, useAccountOptions, useAccounts, type Line } from "./line";
import { nextUnmatched } from "./next-line";

const STATE_OPTIONS = (["unmatched", "payment", "payout", "return", "aside"] as const).map((value) => ({
  value,
  label: STATES[value].label,
}));

const COLUMNS: Column<Line>[] = [
  { header: "Line", cell: ({ name, text }) => [name, text].filter(Boolean).join(": ") || "Bank line" },
  { header: "Day", width: 120, hideBelow: "md", cell: (row) => formatDay(row.bookedOn, { dateStyle: "medium" }) },
  {
    header: "Amount",
    width: 150,
    align: "right",
    cell: (row) => <Amount value={row.amount} currency={row.currency} signed />,
  },
  { header: "State", width: 125, hideBelow: "sm", cell: (row) => <LineBadge {...row} /> },
  {
    header: "For",
    hideBelow: "lg",
    cell: ({ shares, note }) => shares.map(spellShare).join(", ") || <span className="text-muted">{note}</span>,
  },
];

export function LinesPage() {
  const { can } = useMe();
  const router = useRouter();
  const { text } = filter;
  const filters = useFilters({
    q: text,
    state: filter.oneOf(LINE_STATES),
    account: text,
    statement: text,
    from: text,
    to: text,
  });
  const list = useList(api.bankLines.list, filters.values);
  const accounts = useAccounts().data?.data ?? [];
  const unmatched = accounts.reduce((sum, account) => sum + account.unmatched, 0);
  const isQueue =
    filters.values.state === "unmatched" && Object.keys(filters.values).length === 1 && accounts.length > 0;
  return (
    <>
      <PageHeader
        title="Bank lines"
        description="Each line of your statements, and the payout, invoice or wallet that it is for."
        actions={
          <ButtonLink href="/bank/rules" icon={ListFilter}>
            Rules
          </ButtonLink>
        }
      />
      {unmatched > 0 && can("finance") && (
        <Banner
          tone="warning"
          title={`${plural(unmatched, "line is", "lines are")} unmatched`}
          action={
            <Button
              variant="primary"
              shortcut="n"
              onClick={() => void nextUnmatched().then((href) => router.push(href))}
            >
              Go through them
            </Button>
          }
        >
          A customer&apos;s money is not in the books until its line is matched.
        </Banner>
      )}
      <DataList
        label="Bank lines"
        list={list}
        filters={{ ...filters, active: filters.active && !(isQueue && list.data?.length === 0) }}
        columns={COLUMNS}
        href={(row) => `/bank/lines/${row.id}`}
        toolbar={
          <>
            <SearchFilter placeholder="Search by text, name or amount" {...filters.bind("q")} />
            <SelectFilter label="State" options={STATE_OPTIONS} {...filters.bind("state")} />
            <SelectFilter label="Account" options={useAccountOptions()} {...filters.bind("account")} />
          </>
        }
        empty={
          isQueue ? (
            <AllClear>Every line is matched or set aside.</AllClear>
          ) : (
            <NothingYet
              icon={Landmark}
              title="No bank lines yet"
              action={<ButtonLink href="/bank/statements">Go to the statements</ButtonLink>}
            >
              Upload a statement, and its lines are matched to payouts and invoices.
            </NothingYet>
          )
        }
      />
    </>
  );
}
