"use client";

import { Flag } from "lucide-react";
import { client, type Outputs } from "@/components/api/client";
import { UserPicker } from "@/components/lookups/user-picker";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { FieldRow, SelectField, TextArea } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { Severity } from "@/db/schema/exceptions";

const SEVERITIES = [
  { value: "urgent", label: "Urgent: due in 4 hours" },
  { value: "normal", label: "Normal: due in 2 days" },
  { value: "low", label: "Low: due in 7 days" },
] as const satisfies { value: Severity; label: string }[];

export function RaiseDialog({ payment }: { payment: { id: string; currency: string } }) {
  return (
    <FormDialog<Outputs["exceptions"]["raise"]>
      title="Open an exception"
      description="It gets an owner and a due time, and stays open until somebody closes it."
      trigger={<Button icon={Flag}>Open an exception</Button>}
      submitLabel="Open it"
      success={({ owner }) => `It is with ${owner.name}`}
      onSubmit={(form) =>
        client.exceptions.raise({
          paymentId: payment.id,
          cause: form.text("cause"),
          ownerId: form.text("ownerId"),
          severity: form.choice(
            "severity",
            SEVERITIES.map(({ value }) => value),
          ),
          amount: form.optional("amount"),
        })
      }
    >
      <TextArea
        name="cause"
        label="What is wrong, and what should be done"
        hint="Alerts quote this, so put the customer’s details in a note."
        rows={3}
        required
        autoFocus
      />
      <UserPicker />
      <FieldRow>
        <SelectField name="severity" label="Severity" options={SEVERITIES} defaultValue="normal" />
        <AmountField name="amount" label="At risk" hint="Optional." currency={payment.currency} />
      </FieldRow>
    </FormDialog>
  );
}
