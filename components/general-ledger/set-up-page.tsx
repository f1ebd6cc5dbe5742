"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Facts } from "@/components/ui/facts";
import { EditForm } from "@/components/ui/form/edit-form";
import { Checkbox, FieldRow, SelectField, Switch, TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";
import { formatDay } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { JournalSettings } from "@/db/formats/general-ledger";
import { PUBLISHERS, REVALUABLE } from "@/db/formats/journal-words";
import { ledgerLabel } from "@/lib/registers/ledger/labels";

type Settings = Omit<JournalSettings, "ratesUrl">;

const SOURCES = { ecb: "European Central Bank", nbp: "National Bank of Poland" };
const DAYS = { same_day: "The same day", day_before: "The working day before" };
const DATES = { month_first: "MM/DD/YYYY", day_first: "DD/MM/YYYY" };
const monthName = (number: number) => formatDay(`2000-${String(number).padStart(2, "0")}-01`, { month: "long" });
const optionsOf = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

const read = (form: FormValues): Settings => ({
  rateSource: form.choice("rateSource", PUBLISHERS),
  rateDay: form.choice("rateDay", ["same_day", "day_before"]),
  fetchRates: form.checked("fetchRates"),
  revalued: REVALUABLE.filter((account) => form.all("revalued").includes(account)),
  firstMonth: form.optional("firstMonth") ?? null,
  xeroTaxRate: form.text("xeroTaxRate"),
  quickbooksDates: form.choice("quickbooksDates", ["month_first", "day_first"]),
  datevAdviser: form.number("datevAdviser") ?? null,
  datevClient: form.number("datevClient") ?? null,
  datevAccountLength: Number(form.text("datevAccountLength")),
  datevYearStart: Number(form.text("datevYearStart")),
});

function Group({ legend, children }: { legend: string; children: ReactNode }) {
  return (
    <fieldset className="flex min-w-0 flex-col gap-3">
      <legend className="mb-2 font-semibold">{legend}</legend>
      {children}
    </fieldset>
  );
}

function Fields({ saved }: { saved: Settings }) {
  const bound = (name: Exclude<keyof Settings, "fetchRates" | "revalued">) => ({
    name,
    defaultValue: saved[name] ?? "",
  });
  const months = Array.from({ length: 12 }, (_, index) => ({ value: `${index + 1}`, label: monthName(index + 1) }));
  return (
    <>
      <Group legend="Rates">
        <FieldRow>
          <SelectField {...bound("rateSource")} label="Published by" options={optionsOf(SOURCES)} />
          <SelectField {...bound("rateDay")} label="Take the rate of" options={optionsOf(DAYS)} />
        </FieldRow>
        <Switch
          name="fetchRates"
          label="Fetch rates"
          hint="Quittance then calls the publisher for the days that it lacks."
          defaultChecked={saved.fetchRates}
        />
        <TextField
          {...bound("firstMonth")}
          label="First month"
          type="month"
          hint="Optional. Earlier months get no journal, and need no rates. It cannot change once a journal is fixed."
        />
      </Group>
      <Group legend="Revalue at the month's end">
        <FieldRow>
          {REVALUABLE.map((account) => (
            <Checkbox
              key={account}
              name="revalued"
              value={account}
              label={ledgerLabel(account)}
              defaultChecked={saved.revalued.includes(account)}
            />
          ))}
        </FieldRow>
      </Group>
      <Group legend="Xero and QuickBooks">
        <FieldRow>
          <TextField {...bound("xeroTaxRate")} label="Xero's tax rate" hint="For accounts with no tax code." required />
          <SelectField {...bound("quickbooksDates")} label="Dates in QuickBooks" options={optionsOf(DATES)} />
        </FieldRow>
      </Group>
      <Group legend="DATEV">
        <FieldRow>
          <TextField {...bound("datevAdviser")} label="Adviser number" type="number" min={1001} max={9_999_999} />
          <TextField {...bound("datevClient")} label="Client number" type="number" min={1} max={99_999} />
        </FieldRow>
        <FieldRow>
          <SelectField
            {...bound("datevAccountLength")}
            label="Digits in an account"
            options={["4", "5", "6", "7", "8"]}
          />
          <SelectField {...bound("datevYearStart")} label="Fiscal year begins in" options={months} />
        </FieldRow>
      </Group>
    </>
  );
}

const factsOf = (settings: Settings) => ({
  "Rates published by": SOURCES[settings.rateSource],
  "Take the rate of": DAYS[settings.rateDay],
  "Fetch rates": settings.fetchRates ? "On" : "Off",
  "First month": settings.firstMonth,
  Revalued: settings.revalued.map(ledgerLabel).join(", ") || null,
  "Xero's tax rate": settings.xeroTaxRate,
  "Dates in QuickBooks": DATES[settings.quickbooksDates],
  "DATEV adviser number": settings.datevAdviser,
  "DATEV client number": settings.datevClient,
  "Digits in a DATEV account": settings.datevAccountLength,
  "Fiscal year begins in": monthName(settings.datevYearStart),
});

export function SetUpPage() {
  const isFinance = useMe().can("finance");
  const home = useQuery(api.company.get.queryOptions({ input: {} })).data?.homeCurrency;
  const settings = useQuery(api.journals.settings.queryOptions({ input: {} }));
  return (
    <div className="max-w-2xl">
      <Section
        title="Journal set-up"
        description={
          <>
            How each month is valued and written for your general ledger, in your{" "}
            <Link className="link" href="/settings">
              home currency
            </Link>
            {home ? `, ${home}` : ", which an admin has yet to choose"}. Journals that are fixed keep what they had.
          </>
        }
        card
      >
        <QueryBoundary query={settings}>
          {({ ratesUrl, fetchedAt, fetchError, ...saved }) =>
            isFinance ? (
              <EditForm saved={saved} read={read} save={(changes) => client.journals.configure(changes)}>
                {(opened) => <Fields saved={opened} />}
              </EditForm>
            ) : (
              <Facts facts={factsOf(saved)} />
            )
          }
        </QueryBoundary>
      </Section>
    </div>
  );
}
