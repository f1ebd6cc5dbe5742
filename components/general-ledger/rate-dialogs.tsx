"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { useAction } from "@/components/api/use-action";
import { Button } from "@/components/ui/button";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { FormValues } from "@/components/ui/form/values";
import { plural } from "@/components/ui/format";

interface Suggested {
  currency?: string;
  day?: string;
}

function typeRate(form: FormValues) {
  return client.rates.create({
    day: form.text("day"),
    lastDay: form.optional("lastDay"),
    base: form.text("base"),
    quote: form.text("quote"),
    // Nobody groups a rate's thousands, so a comma is its decimal mark.
    rate: form.text("rate").replace(",", "."),
  });
}

function TypeDialog({ currency, day }: Suggested) {
  const home = useQuery(api.company.get.queryOptions({ input: {} })).data?.homeCurrency;
  return (
    <FormDialog
      title="Type a rate"
      description="It comes before the published rate of the same day. One of the two currencies is your home currency."
      trigger={<Button>Type a rate</Button>}
      submitLabel="Save"
      success="Rate saved"
      onSubmit={typeRate}
    >
      <FieldRow>
        <TextField name="base" label="One unit of" defaultValue={currency} maxLength={3} required />
        <TextField name="rate" label="Costs" placeholder="0.8592" required />
        <TextField name="quote" label="In" defaultValue={home ?? ""} maxLength={3} required />
      </FieldRow>
      <FieldRow>
        <TextField name="day" label="Day" type="date" defaultValue={day} required />
        <TextField name="lastDay" label="Until" type="date" hint="If it holds for several days." />
      </FieldRow>
    </FormDialog>
  );
}

const DECIMAL_MARKS = [
  { value: ".", label: "Point" },
  { value: ",", label: "Comma" },
] as const;
const DATE_ORDERS = ["day_first", "month_first"] as const;

function upload(form: FormValues) {
  const file = form.file("file");
  if (!file) throw new Error("file: choose one");
  return client.rates.upload({
    file,
    decimalMark: DECIMAL_MARKS.find(({ value }) => value === form.text("decimalMark"))?.value,
    dateOrder: DATE_ORDERS.find((order) => order === form.text("dateOrder")),
  });
}

function UploadDialog() {
  return (
    <FormDialog
      title="Upload rates"
      trigger={<Button>Upload rates</Button>}
      submitLabel="Upload"
      success={({ rates, changed, firstDay, lastDay }) =>
        `${plural(rates, "rate")} from ${firstDay} to ${lastDay}, ${changed} of them new`
      }
      onSubmit={upload}
    >
      <FileDrop
        name="file"
        label="File"
        hint="The ECB's CSV, zip or XML, or NBP's JSON. Or your own table with the columns date, currency and rate, where the rate is what one unit costs in your home currency."
        required
      />
      <FieldRow>
        <SelectField name="decimalMark" label="Decimal mark" placeholder="As the file shows" options={DECIMAL_MARKS} />
        <SelectField name="dateOrder" label="Dates" placeholder="As the file shows" options={DATE_ORDERS} />
      </FieldRow>
    </FormDialog>
  );
}

/** Every way to get rates. */
export function RateActions(suggested: Suggested) {
  const settings = useQuery(api.journals.settings.queryOptions({ input: {} })).data;
  const fetchNow = useAction(() => client.rates.fetch({}), {
    success: ({ changed }) => (changed > 0 ? `${plural(changed, "rate")} fetched` : "No new rates"),
  });
  return (
    <>
      {settings?.fetchRates && (
        <Button pending={fetchNow.isPending} onClick={() => fetchNow.mutate()}>
          Fetch now
        </Button>
      )}
      <UploadDialog />
      <TypeDialog {...suggested} />
    </>
  );
}
