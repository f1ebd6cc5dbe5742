"use client";

import { CalendarRange, Search, X } from "lucide-react";
import {
  parseAsIsoDateTime,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
  type SingleParserBuilder,
} from "nuqs";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { isMoving } from "@/components/api/moves";
import { Button } from "../button";
import { describeOption, Select, TextField, type Option } from "../form/fields";
import { FormDialog } from "../form/form-dialog";
import { usePreferences } from "../preferences";
import { useShortcut } from "../shortcut";
import { localClock, useTimeFormat } from "../time";

const TYPING_PAUSE_MS = 250;

/** The kinds of value that a filter can hold in the URL. */
export const filter = {
  text: parseAsString,
  oneOf: parseAsStringLiteral,
  instant: parseAsIsoDateTime,
};

export interface Bound<Value> {
  value: Value | undefined;
  onChange: (value: Value | undefined) => void;
}

export interface FilterState {
  active: boolean;
  clear: () => void;
}

/** Filters held in the URL. `values` has only those that are set, ready to pass to the API. */
export function useFilters<Shape extends Record<string, string | Date>>(parsers: {
  [Name in keyof Shape]: SingleParserBuilder<Shape[Name]>;
}) {
  const [stored, store] = useQueryStates(parsers as unknown as Record<string, SingleParserBuilder<string | Date>>);
  const values = Object.fromEntries(Object.entries(stored).filter(([, value]) => value)) as Partial<Shape>;
  const set = (change: Partial<Shape>) =>
    void store(
      Object.fromEntries(
        Object.entries(change).map(([name, value]) => [name, (value as string | Date | undefined) || null]),
      ),
    );
  return {
    values,
    set,
    active: Object.keys(values).length > 0,
    clear: () => void store(null),
    bind: <Name extends keyof Shape>(name: Name): Bound<Shape[Name]> => ({
      value: values[name],
      onChange: (value) => set({ [name]: value } as Partial<Shape>),
    }),
  };
}

export function SearchFilter({ value, onChange, placeholder = "Search" }: Bound<string> & { placeholder?: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string>();
  const commit = useEffectEvent((text: string) => {
    // A change of the address would call off the move that the person has asked for since.
    if (isMoving()) return;
    onChange(text || undefined);
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => commit(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useShortcut("/", () => input.current?.select());
  return (
    <span className="relative flex w-full items-center sm:w-auto sm:max-w-64 sm:flex-1 sm:basis-44">
      <Search className="pointer-events-none absolute left-2.5 size-3.5 text-muted" />
      <input
        ref={input}
        type="search"
        aria-label={placeholder}
        placeholder={placeholder}
        className="control pl-8"
        value={typed ?? value ?? ""}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      />
    </span>
  );
}

type SelectFilterProps<Value extends string> = Bound<Value> & {
  label: string;
  options: readonly Option<NoInfer<Value>>[];
};

export function SelectFilter<Value extends string>({ label, options, value, onChange }: SelectFilterProps<Value>) {
  return (
    <Select
      aria-label={label}
      placeholder={`Any ${label.toLowerCase()}`}
      options={options}
      value={value ?? ""}
      onChange={(event) =>
        onChange(options.map(describeOption).find((option) => option.value === event.target.value)?.value)
      }
      className={value ? "max-w-52" : "max-w-36"}
    />
  );
}

export interface Range {
  from?: Date;
  to?: Date;
}

/** Two instants, typed in the zone that the person chose. */
export function RangeFilter({ value: { from, to }, onChange }: { value: Range; onChange: (range: Range) => void }) {
  const formatTime = useTimeFormat();
  const utc = usePreferences().zone === "utc";
  const toInstant = (typed?: string) => (typed ? new Date(utc ? `${typed}Z` : typed) : undefined);
  const toTyped = (date?: Date) => date && (utc ? date.toISOString().slice(0, 16) : localClock(date));
  const summary = `${from ? formatTime(from, "minute") : "Start"} – ${to ? formatTime(to, "minute") : "now"}`;
  return (
    <span className="flex items-center gap-0.5">
      <FormDialog
        title="Time range"
        description={utc ? "In UTC." : "In your local time."}
        trigger={
          <Button icon={CalendarRange} className="font-normal">
            {(from ?? to) ? summary : "Any time"}
          </Button>
        }
        submitLabel="Apply"
        disposable
        onSubmit={(form) => {
          const range = { from: toInstant(form.optional("from")), to: toInstant(form.optional("to")) };
          if (range.from && range.to && range.to < range.from) throw new Error("to: must not be before From");
          return Promise.resolve(onChange(range));
        }}
      >
        <TextField type="datetime-local" name="from" label="From" defaultValue={toTyped(from)} />
        <TextField type="datetime-local" name="to" label="Until" defaultValue={toTyped(to)} />
      </FormDialog>
      {(from ?? to) && (
        <Button
          variant="ghost"
          icon={X}
          aria-label="Clear the time range"
          onClick={() => onChange({ from: undefined, to: undefined })}
        />
      )}
    </span>
  );
}
