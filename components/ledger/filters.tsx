"use client";

import { parseAsStringLiteral, useQueryState } from "nuqs";
import { useState } from "react";
import { useSources } from "@/components/lookups/source-filter";
import { Select } from "@/components/ui/form/fields";
import type { Bound } from "@/components/ui/list/filters";
import type { Mode } from "@/db/columns";

const MODES = ["live", "test"] as const satisfies Mode[];

/** Whether the live or the test books are shown, held in the URL. The default is live, unless no source is live. */
export function useBooksMode() {
  const [chosen, choose] = useQueryState("mode", parseAsStringLiteral(MODES));
  const sources = useSources().data?.data ?? [];
  const onlyTest = sources.length > 0 && sources.every(({ mode }) => mode === "test");
  const value: Mode = chosen ?? (onlyTest ? "test" : "live");
  return { value, onChange: (mode: Mode) => void choose(mode) };
}

export function ModeSelect({ value, onChange }: ReturnType<typeof useBooksMode>) {
  return (
    <Select
      aria-label="Mode"
      options={[
        { value: "live", label: "Live money" },
        { value: "test", label: "Test money" },
      ]}
      value={value}
      onChange={(event) => onChange(event.target.value === "test" ? "test" : "live")}
    />
  );
}

export function DayFilter({ label, value, onChange }: Bound<string> & { label: string }) {
  // While a year is being typed the field holds years such as 0002, which must not reach the URL.
  const [unfinished, setUnfinished] = useState<string>();
  return (
    <label className="flex items-center gap-2 whitespace-nowrap text-muted">
      {label}
      <input
        type="date"
        min="1970-01-01"
        max="9997-12-31"
        className="control w-36 text-ink"
        value={unfinished ?? value ?? ""}
        onBlur={() => setUnfinished(undefined)}
        onChange={({ target }) => {
          setUnfinished(target.validity.valid ? undefined : target.value);
          if (target.validity.valid) onChange(target.value || undefined);
        }}
      />
    </label>
  );
}
