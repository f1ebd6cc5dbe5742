"use client";

import { Upload } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { client, type Outputs } from "@/components/api/client";
import { MODES } from "@/components/lookups/modes";
import { Amount, Amounts } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import { Form } from "@/components/ui/form/form";
import type { FormValues } from "@/components/ui/form/values";
import { formatDay, plural } from "@/components/ui/format";
import { Table, type Column } from "@/components/ui/table";
import { ENCODINGS } from "@/db/formats/encodings";

type Result = Outputs["invoices"]["importFile"];

const DATE_ORDERS = ["day_first", "month_first"] as const;
const DECIMAL_MARKS = [".", ","] as const;

const dayCell = (day: string | null) => day && formatDay(day, { dateStyle: "medium" });

const COLUMNS: Column<Result["first"][number]>[] = [
  { header: "Reference", cell: (row) => row.reference },
  { header: "Customer", hideBelow: "sm", cell: (row) => row.customer },
  { header: "Issued", hideBelow: "sm", cell: (row) => dayCell(row.issuedOn) },
  { header: "Due", cell: (row) => dayCell(row.dueOn) },
  { header: "Amount", align: "right", cell: (row) => <Amount value={row.amount} currency={row.currency} /> },
];

function send(form: FormValues, preview: boolean): Promise<Result> {
  const file = form.file("file");
  if (!file) throw new Error("file: is required");
  return client.invoices.importFile({
    file,
    preview,
    mode: form.choice("mode", MODES),
    currency: form.optional("currency"),
    decimalMark: DECIMAL_MARKS.find((mark) => mark === form.text("decimalMark")),
    dateOrder: DATE_ORDERS.find((order) => order === form.text("dateOrder")),
    encoding: ENCODINGS.find((encoding) => encoding === form.text("encoding")),
  });
}

function Preview({ added, known, overdue, totals, first, passedOver, notRead }: Result) {
  return (
    <>
      <p className="font-medium">
        {plural(added, "new invoice")}
        {added > 0 && (
          <>
            , for <Amounts amounts={totals} />
          </>
        )}
        {known > 0 && `. ${plural(known, "is", "are")} here already`}.
      </p>
      <Table label="The first rows" rows={first} columns={COLUMNS} />
      {notRead.length > 0 && <p className="text-muted">Columns that are not read: {notRead.join(", ")}.</p>}
      {passedOver.length > 0 && (
        <p className="text-muted">Lines that are a total or a note: {passedOver.slice(0, 20).join(", ")}.</p>
      )}
      {overdue > 0 && (
        <Banner tone="warning">
          {plural(overdue, "is", "are")} past due. Each raises an exception until it is paid.
        </Banner>
      )}
    </>
  );
}

function ImportForm({ onClose }: { onClose: () => void }) {
  // A preview counts only for the version of the form that it was made from.
  const [version, setVersion] = useState(0);
  const [previewed, setPreviewed] = useState<{ version: number; result: Result }>();
  const preview = previewed?.version === version ? previewed.result : undefined;
  async function submit(form: FormValues) {
    const result = await send(form, !preview);
    if (!preview) return setPreviewed({ version, result });
    toast.success(`Imported ${plural(result.added, "invoice")}`);
    onClose();
  }
  return (
    <Form
      submitLabel={preview ? "Import" : "Preview"}
      onSubmit={submit}
      onChange={() => setVersion((count) => count + 1)}
      onCancel={onClose}
    >
      <FileDrop
        name="file"
        label="CSV or Excel file"
        hint="Columns: reference and amount; and if you have them, currency, customer, issue date, due date and description."
        required
      />
      <FieldRow>
        <SelectField name="mode" label="Mode" options={MODES} />
        <TextField name="currency" label="Currency, if it has no column" maxLength={3} placeholder="EUR" />
      </FieldRow>
      <FieldRow>
        <SelectField
          name="decimalMark"
          label="Amounts"
          placeholder="As the file shows"
          options={DECIMAL_MARKS.map((value) => ({ value, label: `1234${value}56` }))}
        />
        <SelectField name="dateOrder" label="Dates" placeholder="As the file shows" options={DATE_ORDERS} />
        <SelectField
          name="encoding"
          label="Encoding"
          placeholder="As the file shows"
          options={ENCODINGS.map((value) => ({ value, label: value }))}
        />
      </FieldRow>
      <div role="status" className="flex flex-col gap-3 empty:hidden">
        {preview && <Preview {...preview} />}
      </div>
    </Form>
  );
}

export function ImportInvoicesDialog() {
  const [open, setOpen] = useState(false);
  return (
    <Dialog
      title="Import invoices"
      placement="wide"
      trigger={<Button icon={Upload}>Import</Button>}
      open={open}
      onOpenChange={setOpen}
    >
      <ImportForm onClose={() => setOpen(false)} />
    </Dialog>
  );
}
