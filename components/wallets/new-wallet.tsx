"use client";

import { FlaskConical, Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { v4 } from "uuid";
import { client } from "@/components/api/client";
import { useAction } from "@/components/api/use-action";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { readSettings, SettingsFields } from "./settings-fields";
import type { Wallet } from "./status";

export const MODES = ["test", "live"] as const;

/** The debit that a test wallet offers takes this below the usual floor. */
const TEST_BALANCE = "60";

function NewWalletFields() {
  const [mode, setMode] = useState<Wallet["mode"]>("test");
  return (
    <>
      <TextField
        name="reference"
        label="Reference"
        hint="Your id for the customer. A payment that names it credits the wallet."
        required
      />
      <FieldRow>
        <TextField name="currency" label="Currency" defaultValue="USD" maxLength={3} required />
        <SelectField
          name="mode"
          label="Mode"
          options={MODES}
          value={mode}
          onChange={({ target }) => setMode(target.value === "live" ? "live" : "test")}
        />
      </FieldRow>
      {mode === "test" && (
        <AmountField name="testBalance" label="Starts with" hint="Test money." defaultValue={TEST_BALANCE} />
      )}
      <SettingsFields mode={mode} />
    </>
  );
}

export function NewWalletDialog() {
  const router = useRouter();
  return (
    <FormDialog
      title="New wallet"
      placement="wide"
      trigger={
        <Button variant="primary" icon={Plus}>
          New wallet
        </Button>
      }
      submitLabel="Create wallet"
      onSubmit={(form) =>
        client.wallets.create({
          reference: form.text("reference"),
          currency: form.text("currency"),
          mode: form.choice("mode", MODES),
          testBalance: form.optional("testBalance"),
          ...readSettings(form),
        })
      }
      onSuccess={({ id }) => router.push(`/wallets/${id}`)}
    >
      <NewWalletFields />
    </FormDialog>
  );
}

export function TryWalletButton() {
  const router = useRouter();
  const [reference] = useState(() => `sample-${v4().slice(0, 6)}`);
  const create = useAction(
    () =>
      client.wallets.create({
        reference,
        currency: "USD",
        mode: "test",
        testBalance: TEST_BALANCE,
        topUp: { target: "100" },
      }),
    { onSuccess: ({ id }) => router.push(`/wallets/${id}`) },
  );
  return (
    <Button icon={FlaskConical} pending={create.isPending || create.isSuccess} onClick={() => create.mutate()}>
      Try a test wallet
    </Button>
  );
}
