"use client";

import { valueAt, type Conflict } from "@/lib/kernel/api/edits";
import { Banner } from "../banner";
import { Button } from "../button";
import { Table } from "../table";
import { useTimeFormat } from "../time";
import { labelOf, optionLabelOf } from "./labels";

interface ConflictsProps {
  conflicts: Conflict[];
  typed: unknown;
  form: HTMLFormElement | undefined;
  onChoose: (whose: "mine" | "theirs") => void;
}

/** Both values of each field that two people have changed, and the choice between them. */
export function Conflicts({ conflicts, typed, form, onChoose }: ConflictsProps) {
  const formatTime = useTimeFormat();
  function spell(field: string, value: unknown): string {
    if (value instanceof Date) return formatTime(value);
    if (Array.isArray(value)) return value.map((item) => spell(field, item)).join(", ") || "None chosen";
    if (typeof value === "boolean") return value ? "On" : "Off";
    if (typeof value === "number") return String(value);
    return typeof value === "string" && value ? (optionLabelOf(form, field, value) ?? value) : "Empty";
  }
  const wrapped = (field: string, value: unknown) => <span className="wrap-anywhere">{spell(field, value)}</span>;
  return (
    <div className="flex flex-col gap-3">
      <Banner tone="warning" role="alert" title="Someone else changed this while you were editing">
        Nothing of yours is saved yet. Choose which to keep. Your other changes are saved either way.
      </Banner>
      <Table
        label="Conflicting changes"
        rows={conflicts}
        columns={[
          { header: "Field", cell: ({ field }) => labelOf(form, field) },
          { header: "Theirs", cell: ({ field, now }) => wrapped(field, now) },
          { header: "Yours", cell: ({ field }) => wrapped(field, valueAt(typed, field.split("."))) },
        ]}
      />
      <div className="flex flex-wrap justify-end gap-2">
        <Button onClick={() => onChoose("theirs")}>Keep theirs</Button>
        <Button onClick={() => onChoose("mine")}>Use mine</Button>
      </div>
    </div>
  );
}
