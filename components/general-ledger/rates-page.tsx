"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatDay, humanize } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { filter, SearchFilter, SelectFilter, useFilters } from "@/components/ui/list/filters";
import { Section } from "@/components/ui/page";
import type { Column } from "@/components/ui/table";
import { isCurrency } from "@/lib/kernel/money/currencies";
import { RateActions } from "./rate-dialogs";

type Rate = Outputs["rates"]["list"]["data"][number];

const ORIGINS = { ecb: "ECB", nbp: "NBP", own: "Your own" };
const ORIGIN_NAMES = ["ecb", "nbp", "own"] as const;

const spell = ({ base, rate, quote }: Rate) => `1 ${base} = ${rate} ${quote}`;

const COLUMNS: Column<Rate>[] = [
  { header: "Day", width: 110, cell: ({ day }) => formatDay(day, { dateStyle: "medium" }) },
  { header: "Rate", cell: (rate) => <span className="tabular-nums">{spell(rate)}</span> },
  { header: "From", hideBelow: "sm", cell: ({ origin, tableNumber }) => `${ORIGINS[origin]} ${tableNumber ?? ""}` },
  { header: "Came", hideBelow: "md", cell: ({ way }) => humanize(way) },
];

const REMOVE: Column<Rate> = {
  header: "",
  width: 104,
  align: "right",
  cell: (rate) =>
    rate.way !== "fetched" && (
      <FormDialog
        title="Remove this rate"
        description={`${spell(rate)}, on ${formatDay(rate.day)}. Journals that are fixed keep it.`}
        trigger={
          <Button size="sm" variant="ghost">
            Remove
          </Button>
        }
        submitLabel="Remove"
        success="Rate removed"
        danger
        onSubmit={() => client.rates.remove({ id: rate.id })}
      />
    ),
};

export function RatesPage() {
  const isFinance = useMe().can("finance");
  const settings = useQuery(api.journals.settings.queryOptions({ input: {} })).data;
  const filters = useFilters({ currency: filter.text, origin: filter.oneOf(ORIGIN_NAMES) });
  const typed = filters.values.currency?.trim().toUpperCase() ?? "";
  const list = useList(api.rates.list, { ...filters.values, currency: isCurrency(typed) ? typed : undefined });
  return (
    <Section
      title="Exchange rates"
      description={
        settings && (
          <>
            Journals use {ORIGINS[settings.rateSource]} rates where no provider states its own. Fetching them is{" "}
            <Link className="link" href="/ledger/set-up">
              switched {settings.fetchRates ? "on" : "off"}
            </Link>
            .
          </>
        )
      }
      actions={isFinance && <RateActions />}
    >
      {settings?.fetchError && <Banner tone="warning">{settings.fetchError}</Banner>}
      <DataList
        label="Exchange rates"
        list={list}
        columns={isFinance ? [...COLUMNS, REMOVE] : COLUMNS}
        filters={filters}
        toolbar={
          <>
            <SearchFilter {...filters.bind("currency")} placeholder="Currency, such as USD" />
            <SelectFilter
              label="Origin"
              options={ORIGIN_NAMES.map((value) => ({ value, label: ORIGINS[value] }))}
              {...filters.bind("origin")}
            />
          </>
        }
        empty={<div className="card px-4 py-3 text-muted">None yet. Money in your home currency needs none.</div>}
      />
    </Section>
  );
}
