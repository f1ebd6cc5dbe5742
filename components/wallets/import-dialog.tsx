"use client";

import { Upload } from "lucide-react";
import { useState } from "react";
import { client } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { Button } from "@/components/ui/button";
import { FieldRow, SelectField } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import { MODES } from "./new-wallet";
import { useProcessorOptions } from "./settings-fields";
import type { Wallet } from "./status";

const DATE_ORDERS = ["day_first", "month_first"] as const;
const DECIMAL_MARKS = [".", ","] as const;

function ImportFields() {
  const [mode, setMode] = useState<Wallet["mode"]>("live");
  const marks = DECIMAL_MARKS.map((value) => ({ value, label: `1234${value}56` }));
  return (
    <>
      <FileDrop
        name="file"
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
      </FieldRow>
    </>
  );
}

export function ImportDialog() {
  return (
    <ProposalDialog
      title="Import wallets"
      trigger={<Button icon={Upload}>Import</Button>}
      submitLabel="Import"
      propose={(form, grounds) => {
        const file = form.file("file");
        if (!file) throw new Error("Choose a file.");
        return client.wallets.importFile({
          ...grounds,
          file,
          mode: form.choice("mode", MODES),
          source: form.optional("source"),
          decimalMark: DECIMAL_MARKS.find((mark) => mark === form.text("decimalMark")),
          dateOrder: DATE_ORDERS.find((order) => order === form.text("dateOrder")),
        });
      }}
    >
      <ImportFields />
    </ProposalDialog>
  );
}
