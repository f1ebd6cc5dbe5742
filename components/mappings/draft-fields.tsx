"use client";

import { createContext, use } from "react";
import { Checkbox, SelectField, TextField, type Option } from "@/components/ui/form/fields";
import { splitWords, type Values } from "./draft";

/** The id of the list of the sample's paths, which every path field offers. */
export const SAMPLE_PATHS = "sample-paths";

export const FaultsContext = createContext<Record<string, string>>({});

export interface FieldSpec {
  name: string;
  label: string;
  hint?: string;
  placeholder?: string;
  /** `paths` and `words` are lists with commas between. `text` is kept as typed, spaces and all, and an empty `name` is absent. */
  as: "path" | "paths" | "words" | "name" | "text" | "number" | "flag" | readonly Option[];
}

interface DraftFieldsProps {
  specs: FieldSpec[];
  /** The dotted path of `values` in the mapping. */
  at: string;
  values: Values;
  onChange: (values: Values) => void;
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  return typeof value === "string" || typeof value === "number" ? String(value).replaceAll("\n", "\\n") : "";
}

function typed(text: string, as: FieldSpec["as"]): unknown {
  if (as === "paths" || as === "words") return splitWords(text);
  if (as === "text") return text.replaceAll("\\n", "\n");
  if (text.trim() === "") return undefined;
  return as === "number" ? Number(text) : text;
}

/** Text fields keep what was typed, so give this a new `key` when the values are replaced from outside. */
export function DraftFields({ specs, at, values, onChange }: DraftFieldsProps) {
  const faults = Object.entries(use(FaultsContext));
  return (
    <div className="grid grid-cols-[repeat(auto-fill,minmax(12rem,1fr))] gap-x-4 gap-y-3">
      {specs.map(({ name, label, hint, placeholder, as }) => {
        const set = (value: unknown) => onChange({ ...values, [name]: value });
        const fault = faults.find(([path]) => `${path}.`.startsWith(`${at}.${name}.`))?.[1];
        const note = fault ? <span className="text-danger">{`${label} ${fault}.`}</span> : hint;
        const common = { label, hint: note, ...(fault && { "aria-invalid": true }) };
        if (as === "flag")
          return (
            <Checkbox
              key={name}
              {...common}
              checked={values[name] === true}
              onChange={(event) => set(event.target.checked)}
            />
          );
        if (typeof as !== "string")
          return (
            <SelectField
              key={name}
              {...common}
              options={as}
              placeholder={placeholder}
              value={shown(values[name])}
              onChange={(event) => set(event.target.value || undefined)}
            />
          );
        return (
          <TextField
            key={name}
            {...common}
            mono={as !== "number"}
            type={as === "number" ? "number" : "text"}
            spellCheck={false}
            placeholder={placeholder}
            list={as === "path" || as === "paths" ? SAMPLE_PATHS : undefined}
            defaultValue={shown(values[name])}
            onChange={(event) => set(typed(event.target.value, as))}
          />
        );
      })}
    </div>
  );
}

interface ConditionFieldsProps extends Pick<DraftFieldsProps, "at" | "specs"> {
  condition: unknown;
  onChange: (condition: Values | undefined) => void;
}

/** An optional condition, which is absent while both its fields are empty. */
export function ConditionFields({ condition, onChange, ...given }: ConditionFieldsProps) {
  const isEmpty = ({ path, is }: Values) => path === undefined && !(Array.isArray(is) && is.length > 0);
  return (
    <DraftFields
      {...given}
      values={(condition ?? {}) as Values}
      onChange={(changed) => onChange(isEmpty(changed) ? undefined : changed)}
    />
  );
}
