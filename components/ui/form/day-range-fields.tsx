import { addDays } from "@/lib/kernel/calendar/days";
import { FieldRow, TextField } from "./fields";
import type { FormValues } from "./values";

interface Days {
  first: string;
  last: string;
}

/** The days of `DayRangeFields` as the API takes them, with the end excluded. */
export function rangeIn(form: FormValues): { from: string; to: string } {
  if (form.text("last") < form.text("first")) throw new Error("last: must not be before the first day");
  return { from: form.text("first"), to: addDays(form.text("last"), 1) };
}

export function DayRangeFields({
  today,
  timeZone,
  days,
  onChange,
}: {
  today: string;
  timeZone: string;
  days: Days;
  onChange: (days: Days) => void;
}) {
  return (
    <FieldRow>
      <TextField
        name="first"
        type="date"
        label="First day"
        hint={`In ${timeZone}.`}
        required
        max={today}
        value={days.first}
        onChange={({ target }) => onChange({ ...days, first: target.value })}
      />
      <TextField
        name="last"
        type="date"
        label="Last day"
        hint="Included."
        required
        value={days.last}
        onChange={({ target }) => onChange({ ...days, last: target.value })}
      />
    </FieldRow>
  );
}
