"use client";

import { FieldRow, SelectField, TextField, type Option } from "@/components/ui/form/fields";
import { timeZones } from "@/components/ui/locale";
import { ENCODINGS, type Encoding } from "@/db/formats/encodings";
import { ROW_TYPES, STATUS_MEANINGS } from "@/db/formats/words";
import type { FilePreview, Mapping } from "./types";

export type Columns = Partial<NonNullable<Mapping["columns"]>>;
/** A mapping in the making, whose required columns may not all be chosen yet. */
export type Draft = Omit<Mapping, "columns"> & { columns?: Columns };

interface FieldsProps {
  draft: Draft;
  preview: FilePreview;
  onChange: (change: Draft) => void;
}

type ColumnChoice = [field: keyof Columns, label: string, ifNone?: string];

const REQUIRED = "Choose a column";

const MAIN_COLUMNS: ColumnChoice[] = [
  ["id", "Id", REQUIRED],
  ["date", "Date", REQUIRED],
  ["amount", "Amount", "Credit and debit apart"],
  ["credit", "Credit", REQUIRED],
  ["debit", "Debit", REQUIRED],
  ["currency", "Currency"],
];

const FURTHER_COLUMNS: ColumnChoice[] = [
  ["status", "Status", "None: all are paid"],
  ["type", "Type of row", "None: all are payments"],
  ["parentId", "Payment of a refund"],
  ["refunded", "Refunded amount"],
  ["fee", "Fee"],
  ["feeCurrency", "Fee currency"],
  ["reference", "Your reference"],
  ["email", "Customer's email"],
  ["customerName", "Customer's name"],
  ["time", "Time of day"],
  ["zone", "Each row's time zone"],
];

const ENCODING_LABELS: Partial<Record<Encoding, string>> = {
  "windows-1250": "Central European (Windows-1250)",
  "windows-1251": "Cyrillic (Windows-1251)",
  "windows-1252": "Western (Windows-1252)",
};

export const verbatim = (values: readonly string[]) =>
  [...new Set(values)].filter(Boolean).map((value) => ({ value, label: value }));

export function ColumnFields({ draft, preview, onChange }: FieldsProps) {
  const columns = draft.columns ?? {};
  const isOffered = ([field]: ColumnChoice) => !columns.amount || (field !== "credit" && field !== "debit");
  function choose(field: keyof Columns, header: string | undefined) {
    const replaced = field === "amount" && { credit: undefined, debit: undefined };
    onChange({ columns: { ...columns, ...replaced, [field]: header } });
  }
  const select = ([field, label, ifNone = "None"]: ColumnChoice) => (
    <SelectField
      key={field}
      label={label}
      required={ifNone === REQUIRED}
      placeholder={ifNone}
      options={verbatim(preview.headers)}
      value={columns[field] ?? ""}
      onChange={({ target }) => choose(field, target.value || undefined)}
    />
  );
  return (
    <>
      <FieldRow>
        {MAIN_COLUMNS.filter(isOffered).map(select)}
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
      <FieldRow>{FURTHER_COLUMNS.map(select)}</FieldRow>
    </>
  );
}

interface MeaningProps<Meaning extends string> {
  words: string[];
  options: readonly Meaning[];
  meanings: Record<string, Meaning>;
  onChange: (meanings: Record<string, Meaning>) => void;
}

function MeaningFields<Meaning extends string>({ words, options, meanings, onChange }: MeaningProps<Meaning>) {
  if (words.length === 0) return null;
  return (
    <div className="grid grid-cols-[repeat(auto-fill,minmax(14rem,1fr))] items-end gap-4">
      {words.map((word) => {
        const meaning = Object.hasOwn(meanings, word) ? meanings[word] : undefined;
        return (
          <SelectField
            key={word}
            label={`"${word}" means`}
            placeholder={meaning ? undefined : "Choose"}
            options={options}
            value={meaning ?? ""}
            onChange={({ target }) => onChange({ ...meanings, [word]: target.value as Meaning })}
          />
        );
      })}
    </div>
  );
}

export function WordFields({ draft, preview, onChange }: FieldsProps) {
  return (
    <>
      <MeaningFields
        words={preview.typeWords}
        options={ROW_TYPES}
        meanings={{ ...preview.mapping.types, ...draft.types }}
        onChange={(types) => onChange({ types })}
      />
      <MeaningFields
        words={preview.statusWords}
        options={STATUS_MEANINGS}
        meanings={{ ...preview.mapping.statuses, ...draft.statuses }}
        onChange={(statuses) => onChange({ statuses })}
      />
    </>
  );
}

export function EncodingField({ value, onChange }: { value?: Encoding; onChange: (encoding?: Encoding) => void }) {
  return (
    <SelectField
      label="Encoding"
      hint="Choose the one in which the letters below look right."
      className="max-w-80"
      placeholder="As the file shows"
      options={ENCODINGS.map((encoding) => ({ value: encoding, label: ENCODING_LABELS[encoding] ?? encoding }))}
      value={value ?? ""}
      onChange={({ target }) => onChange(ENCODINGS.find((encoding) => encoding === target.value))}
    />
  );
}

export function FormatFields({ draft, preview, onChange }: FieldsProps) {
  const choice = (
    field: Exclude<keyof Draft, "columns" | "statuses" | "types" | "signed" | "negativeFees">,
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
        verbatim(["UTC", ...timeZones()]),
        preview.question === "timeZone" ? "Choose" : "The company's",
      )}
      {draft.columns &&
        choice("unit", "Amounts are in", [{ value: "minor", label: "Cents: 1250" }], "Whole units: 12.50")}
      {preview.sheets.length > 1 && choice("sheet", "Sheet", verbatim(preview.sheets))}
    </FieldRow>
  );
}
