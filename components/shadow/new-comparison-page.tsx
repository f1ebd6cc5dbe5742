"use client";

import { useRouter } from "next/navigation";
import { useState } from "react";
import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { useSourceOptions, useSources } from "@/components/lookups/source-filter";
import { UserPicker } from "@/components/lookups/user-picker";
import { Banner } from "@/components/ui/banner";
import { DayRangeFields, rangeIn } from "@/components/ui/form/day-range-fields";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import { Form } from "@/components/ui/form/form";
import type { FormValues } from "@/components/ui/form/values";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { Mode } from "@/db/columns";
import { ENCODINGS } from "@/db/formats/encodings";
import { addDays } from "@/lib/kernel/calendar/days";
import { SHADOW_PATH } from "./comparison";

const MODES = ["live", "test"] as const satisfies Mode[];

const MARKS = [
  { value: ".", label: "Point, as in 12.50" },
  { value: ",", label: "Comma, as in 12,50" },
] as const;

/** No slug has a colon. */
const everySource = (mode: string) => `every:${mode}`;

function compare(form: FormValues) {
  const mode = MODES.find((each) => everySource(each) === form.text("source"));
  return client.shadowComparisons.create({
    mode,
    source: mode ? undefined : form.text("source"),
    ...rangeIn(form),
    ownerId: form.text("ownerId"),
    file: form.file("file"),
    referenceColumn: form.optional("referenceColumn"),
    amountColumn: form.optional("amountColumn"),
    currency: form.optional("currency"),
    decimalMark: MARKS.find(({ value }) => value === form.text("decimalMark"))?.value,
    encoding: ENCODINGS.find((encoding) => encoding === form.text("encoding")),
  });
}

function ComparisonForm({ today, timeZone, modes }: { today: string; timeZone: string; modes: string[] }) {
  const router = useRouter();
  const [days, setDays] = useState({ first: addDays(today, -7), last: today });
  const every = modes.map((mode) => ({ value: everySource(mode), label: `Every ${mode} source` }));
  return (
    <Form
      className="card max-w-xl p-4"
      submitLabel="Upload and compare"
      onSubmit={compare}
      onSuccess={({ id }) => router.push(`${SHADOW_PATH}/${id}`)}
    >
      <FieldRow>
        <SelectField name="source" label="Payments of" options={[...every, ...useSourceOptions()]} />
        <UserPicker label="Owner of the gaps" />
      </FieldRow>
      <DayRangeFields today={today} timeZone={timeZone} days={days} onChange={setDays} />
      <FileDrop
        name="file"
        label="Fulfilled orders"
        required
        hint="CSV or xlsx with every order fulfilled on those days, in the columns reference, amount and currency. The file is not kept."
      />
      <fieldset className="flex min-w-0 flex-col gap-4">
        <legend className="mb-3 text-muted">Only if the file needs them</legend>
        <FieldRow>
          <TextField name="referenceColumn" label="Reference column" placeholder="Its header" />
          <TextField name="amountColumn" label="Amount column" placeholder="Its header" />
          <TextField name="currency" label="Currency" placeholder="Of every row" maxLength={3} />
        </FieldRow>
        <FieldRow>
          <SelectField name="decimalMark" label="Decimal mark" options={MARKS} placeholder="As the file shows" />
          <SelectField name="encoding" label="Encoding" options={ENCODINGS} placeholder="As the file shows" />
        </FieldRow>
      </fieldset>
    </Form>
  );
}

export function NewComparisonPage() {
  const sources = useSources();
  const calendar = useCompanyCalendar();
  const mayCompare = useMe().can("app_write");
  return (
    <>
      <PageHeader title="Compare orders" back={{ href: SHADOW_PATH, label: "Shadow comparisons" }} />
      <QueryBoundary query={sources}>
        {({ data }) => {
          const modes = MODES.filter((mode) => data.some((source) => source.mode === mode));
          if (!mayCompare) return <Banner>Only finance or an admin can upload a list of orders.</Banner>;
          if (modes.length === 0) return <Banner>Add a source first: there are no payments to compare with.</Banner>;
          return calendar && <ComparisonForm today={calendar.today} timeZone={calendar.timeZone} modes={modes} />;
        }}
      </QueryBoundary>
    </>
  );
}
