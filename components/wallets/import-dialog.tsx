"use client";

import { Upload } from "lucide-react";
import { useState } from "react";
import { client } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { Button } from "@/components/ui/button";
import { FieldRow, SelectField } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import type { FormValues } from "@/components/ui/form/values";
import { ENCODINGS } from "@/db/formats/encodings";
import { ImportPreview } from "./import-preview";
import { MODES } from "./new-wallet";
import { useProcessorOptions } from "./settings-fields";
import type { Wallet } from "./status";

const DATE_ORDERS = ["day_first", "month_first"] as const;
const DECIMAL_MARKS = [".", ","] as const;

function ImportFields() {
  const [mode, setMode] = useState<Wallet["mode"]>("live");
  const marks = DECIMAL_MARKS.map((value) => ({ value, label: `1234${value}56` }));
  const encodings = ENCODINGS.map((value) => ({ value, label: value }));
  return (
    <>
      <FileDrop
        name="wallets"
        label="CSV or Excel file"
        hint="Columns: reference, currency, balance. For top-ups, which stay off until switched on: customer, payment method, floor, target. For a monthly fee: charge, charge amount, next due; repeat the reference for more."
        required
      />
      <FieldRow>
        <SelectField
          name="mode"
          label="Mode"
          options={MODES}
          value={mode}
          onChange={({ target }) => setMode(target.value === "live" ? "live" : "test")}
        />
        <SelectField name="source" label="Top-ups through" placeholder="None" options={useProcessorOptions(mode)} />
      </FieldRow>
      <FieldRow>
        <SelectField name="decimalMark" label="Amounts" placeholder="As the file shows" options={marks} />
        <SelectField name="dateOrder" label="Dates" placeholder="As the file shows" options={DATE_ORDERS} />
        <SelectField name="encoding" label="Encoding" placeholder="As the file shows" options={encodings} />
      </FieldRow>
    </>
  );
}

async function importFile(form: FormValues, grounds: { reason: string; fileId?: string; preview?: boolean }) {
  const file = form.file("wallets");
  if (!file) throw new Error("Choose a file.");
  // Whoever approves the import must be able to read it, so it is the evidence unless another file is.
  const fileId = grounds.preview ? undefined : (grounds.fileId ?? (await client.files.upload({ file })).id);
  return client.wallets
    .importFile({
      ...grounds,
      fileId,
      file,
      mode: form.choice("mode", MODES),
      source: form.optional("source"),
      decimalMark: DECIMAL_MARKS.find((mark) => mark === form.text("decimalMark")),
      dateOrder: DATE_ORDERS.find((order) => order === form.text("dateOrder")),
      encoding: ENCODINGS.find((encoding) => encoding === form.text("encoding")),
    })
    .catch((error: Error) => {
      // In this form, the field named "file" is the evidence.
      throw new Error(error.message.replace(/^file: /, ""));
    });
}

export function ImportDialog() {
  return (
    <ProposalDialog
      title="Import wallets"
      placement="wide"
      trigger={<Button icon={Upload}>Import</Button>}
      submitLabel="Import"
      propose={importFile}
      showMore={(read) => <ImportPreview {...read} />}
    >
      <ImportFields />
    </ProposalDialog>
  );
}
