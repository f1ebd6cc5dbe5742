"use client";

import { FieldRow, SelectField, TextField, type Option } from "@/components/ui/form/fields";
import { ENCODINGS } from "@/db/formats/encodings";
import { STATUS_MEANINGS, type StatusMeaning } from "@/db/formats/words";
import type { FilePreview, Mapping } from "./types";

export type Columns = Partial<NonNullable<Mapping["columns"]>>;
/** A mapping in the making, whose required columns may not all be chosen yet. */
export type Draft = Omit<Mapping, "columns"> & { columns?: Columns };

interface FieldsProps {
  draft: Draft;
  preview: FilePreview;
  onChange: (change: Draft) => void;
}

const COLUMN_LABELS: [keyof Columns, string, required?: true][] = [
  ["id", "Payment id", true],
  ["amount", "Amount", true],
  ["date", "Date", true],
  ["currency", "Currency"],
  ["status", "Status"],
  ["refunded", "Refunded amount"],
  ["fee", "Fee"],
  ["feeCurrency", "Fee currency"],
  ["reference", "Your reference"],
];

const verbatim = (values: readonly string[]) =>
  [...new Set(values)].filter(Boolean).map((value) => ({ value, label: value }));

export function ColumnFields({ draft, preview, onChange }: FieldsProps) {
  const columns = draft.columns ?? {};
  return (
    <FieldRow>
      {COLUMN_LABELS.map(([field, label, required]) => (
        <SelectField
          key={field}
          label={label}
          required={required}
          placeholder={required ? "Choose a column" : field === "status" ? "None: all are paid" : "None"}
          options={verbatim(preview.headers)}
          value={columns[field] ?? ""}
          onChange={({ target }) => onChange({ columns: { ...columns, [field]: target.value || undefined } })}
        />
      ))}
      {!columns.currency && (
        <TextField
          label="Currency of all rows"
          placeholder="EUR"
          required
          maxLength={3}
          defaultValue={draft.currency}
          onChange={({ target }) => onChange({ currency: target.value.length === 3 ? target.value : undefined })}
        />
      )}
    </FieldRow>
  );
}

export function StatusFields({ draft, preview, onChange }: FieldsProps) {
  const meanings = { ...preview.mapping.statuses, ...draft.statuses };
  return (
    <FieldRow>
      {preview.statusWords.map((word) => (
        <SelectField
          key={word}
          label={`"${word}" means`}
          placeholder={meanings[word] ? undefined : "Choose"}
          options={STATUS_MEANINGS}
          value={meanings[word] ?? ""}
          onChange={({ target }) => onChange({ statuses: { ...meanings, [word]: target.value as StatusMeaning } })}
        />
      ))}
    </FieldRow>
  );
}

export function FormatFields({ draft, preview, onChange }: FieldsProps) {
  const choice = (
    field: Exclude<keyof Draft, "columns" | "statuses">,
    label: string,
    options: Option[],
    otherwise = "As the file shows",
  ) => (
    <SelectField
      label={label}
      placeholder={otherwise}
      options={options}
      value={draft[field] ?? ""}
      onChange={({ target }) => onChange({ [field]: target.value || undefined })}
    />
  );
  return (
    <FieldRow>
      {choice("decimalMark", "Decimal mark", [
        { value: ".", label: "Point: 1,234.56" },
        { value: ",", label: "Comma: 1.234,56" },
      ])}
      {choice("dateOrder", "Date order", [
        { value: "day_first", label: "Day first: 31/12" },
        { value: "month_first", label: "Month first: 12/31" },
      ])}
      {choice(
        "timeZone",
        "Time zone of the file",
        verbatim(["UTC", ...Intl.supportedValuesOf("timeZone")]),
        "The company's",
      )}
      {draft.columns &&
        choice("unit", "Amounts are in", [{ value: "minor", label: "Cents: 1250" }], "Whole units: 12.50")}
      {preview.sheets.length === 0 && choice("encoding", "Encoding", verbatim(ENCODINGS))}
      {preview.sheets.length > 1 && choice("sheet", "Sheet", verbatim(preview.sheets))}
    </FieldRow>
  );
}
