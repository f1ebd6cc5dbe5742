"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, type Outputs } from "@/components/api/client";
import { useAccounts } from "@/components/bank-lines/line";
import { EncodingField, verbatim } from "@/components/reconciliation/mapping-fields";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { FieldRow, SelectField, TextField, type Option } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { formatDay } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import type { BankColumns, BankMapping } from "@/db/formats/bank";
import { isCurrency } from "@/lib/kernel/money/currencies";

type Preview = Outputs["bankStatements"]["preview"];
/** A mapping in the making. Its columns are held by position, since a header changes with the encoding. */
type Draft = Omit<BankMapping, "columns"> & { places: Partial<Record<keyof BankColumns, number>> };

const REQUIRED = "Choose a column";
const COLUMNS: [field: keyof BankColumns, label: string, ifNone?: string][] = [
  ["date", "Day of booking", REQUIRED],
  ["amount", "Amount", "Credit and debit apart"],
  ["credit", "Credit", REQUIRED],
  ["debit", "Debit", REQUIRED],
  ["direction", "Credit or debit", "By the sign"],
  ["text", "Text", REQUIRED],
  ["moreText", "More text"],
  ["name", "Other party"],
  ["counterAccount", "Their account"],
  ["reference", "Bank's reference"],
  ["balance", "Balance after it"],
  ["currency", "Currency"],
  ["account", "Your account"],
];

const LINE_COLUMNS: Column<Preview["lines"][number]>[] = [
  {
    header: "Day",
    cell: (row) => <span className="whitespace-nowrap">{formatDay(row.bookedOn, { dateStyle: "medium" })}</span>,
  },
  { header: "Other party", hideBelow: "sm", cell: (row) => row.name },
  { header: "Text", cell: (row) => row.text },
  { header: "Amount", align: "right", cell: (row) => <Amount value={row.amount} currency={null} signed /> },
];

function toMapping({ places, ...rest }: Draft, headers: string[]): BankMapping {
  const named = Object.entries(places).flatMap(([field, place]) =>
    headers[place] ? [[field, headers[place]] as const] : [],
  );
  const columns: Partial<BankColumns> = Object.fromEntries(named);
  const { date, text, amount, credit, debit } = columns;
  const isWhole = date && text && (amount ?? (credit && debit));
  return { ...rest, ...(isWhole && { columns: { ...columns, date, text } }) };
}

function toDraft({ mapping: { columns, ...rest }, suggested, headers }: Preview): Draft {
  const places = Object.entries(columns ?? suggested).map(
    ([field, header]) => [field, headers.indexOf(header)] as const,
  );
  return { ...rest, places: Object.fromEntries(places.filter(([, place]) => place >= 0)) };
}

const usePreview = (id: string, mapping?: BankMapping) =>
  useQuery(
    api.bankStatements.preview.queryOptions({
      input: { id, mapping },
      placeholderData: keepPreviousData,
      staleTime: "static",
      gcTime: 0,
    }),
  );

interface FieldsProps {
  draft: Draft;
  top: Preview;
  change: (change: Partial<Draft>) => void;
}

function ColumnFields({ draft: { places }, top, change }: FieldsProps) {
  const hasAmount = places.amount !== undefined;
  const offered = COLUMNS.filter(([field]) =>
    hasAmount ? field !== "credit" && field !== "debit" : field !== "direction",
  );
  const options = top.headers.flatMap((label, place) => (label ? { value: String(place), label } : []));
  function choose(field: keyof BankColumns, value: string) {
    const replaced = field === "amount" && { credit: undefined, debit: undefined, direction: undefined };
    change({ places: { ...places, ...replaced, [field]: value ? Number(value) : undefined } });
  }
  return (
    <div className="grid grid-cols-[repeat(auto-fill,minmax(11rem,1fr))] gap-4">
      {offered.map(([field, label, ifNone = "None"]) => (
        <SelectField
          key={field}
          label={label}
          required={ifNone === REQUIRED}
          placeholder={ifNone}
          options={options}
          value={places[field] ?? ""}
          onChange={({ target }) => choose(field, target.value)}
        />
      ))}
    </div>
  );
}

function FileFields({ draft, top, change }: FieldsProps) {
  const numbers = new Set(useAccounts().data?.data.map(({ number }) => number));
  const isTable = top.headers.length > 0;
  const choice = (field: "decimalMark" | "dateOrder" | "sheet", label: string, options: Option[]) => (
    <SelectField
      label={label}
      placeholder="As the file shows"
      options={options}
      value={draft[field] ?? ""}
      onChange={({ target }) => change({ [field]: target.value || undefined })}
    />
  );
  return (
    <FieldRow>
      {draft.places.account === undefined && (
        <TextField
          label="Your account's number"
          list="bank-account-numbers"
          required={isTable}
          maxLength={64}
          defaultValue={draft.account}
          onChange={({ target }) => change({ account: target.value.trim() || undefined })}
        />
      )}
      <datalist id="bank-account-numbers">
        {[...numbers].map((number) => (
          <option key={number} value={number} />
        ))}
      </datalist>
      {draft.places.currency === undefined && (
        <TextField
          label="Currency of all lines"
          placeholder="EUR"
          maxLength={3}
          defaultValue={draft.currency}
          onChange={({ target }) =>
            change({ currency: isCurrency(target.value.toUpperCase()) ? target.value : undefined })
          }
        />
      )}
      {isTable &&
        choice("decimalMark", "Decimal mark", [
          { value: ".", label: "Point: 1,234.56" },
          { value: ",", label: "Comma: 1.234,56" },
        ])}
      {isTable &&
        choice("dateOrder", "Date order", [
          { value: "day_first", label: "Day first: 31/12" },
          { value: "month_first", label: "Month first: 12/31" },
        ])}
      {top.sheets.length > 1 && choice("sheet", "Sheet", verbatim(top.sheets))}
    </FieldRow>
  );
}

function MappingForm({ id, first }: { id: string; first: Preview }) {
  const [draft, setDraft] = useState(() => toDraft(first));
  const top = usePreview(id, { encoding: draft.encoding, sheet: draft.sheet }).data ?? first;
  const mapping = toMapping(draft, top.headers);
  const query = usePreview(id, mapping);
  const problem = query.error?.message ?? query.data?.error;
  const fields = { draft, top, change: (change: Partial<Draft>) => setDraft({ ...draft, ...change }) };
  const isTable = top.headers.length > 0;
  const fileColumns = top.headers.map((header, index): Column<Preview["rows"][number]> => ({
    header: header || "(no name)",
    cell: ({ cells }) => <span className="whitespace-nowrap">{cells[index]}</span>,
  }));
  return (
    <Form
      className="gap-6"
      submitLabel="Read the statement"
      onSubmit={() => client.bankStatements.retry({ id, mapping })}
    >
      {isTable && (
        <Section title="The top of the file">
          {top.sheets.length === 0 && (
            <EncodingField value={draft.encoding} onChange={(encoding) => fields.change({ encoding })} />
          )}
          <Table label="The top of the file" rows={top.rows} columns={fileColumns} empty="No rows could be shown." />
        </Section>
      )}
      <Section
        title="How to read it"
        description={isTable && "The columns and the encoding are remembered for the next file with the same headers."}
        card
      >
        {isTable && <ColumnFields {...fields} />}
        <FileFields {...fields} />
      </Section>
      <Section title="As it will be read">
        {problem && (
          <Banner tone="warning" role="status">
            {problem}
          </Banner>
        )}
        {Boolean(query.data?.lines.length) && (
          <Table label="As it will be read" rows={query.data?.lines ?? []} columns={LINE_COLUMNS} />
        )}
      </Section>
    </Form>
  );
}

export function BankMappingStep({ id }: { id: string }) {
  return <QueryBoundary query={usePreview(id)}>{(first) => <MappingForm id={id} first={first} />}</QueryBoundary>;
}
