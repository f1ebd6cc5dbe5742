"use client";

import { Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { client } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { ActionDialog, FormDialog } from "@/components/ui/form/form-dialog";
import type { FormValues } from "@/components/ui/form/values";
import { localClock } from "@/components/ui/time";

const MODES = ["live", "test"] as const;

function DueDateField({ hint, dueAt }: { hint: string; dueAt?: Date | null }) {
  return (
    <TextField
      type="date"
      name="dueAt"
      label="Due date"
      hint={hint}
      defaultValue={dueAt ? localClock(dueAt).slice(0, 10) : ""}
    />
  );
}

/** An invoice falls due at the end of the chosen day, in the browser's time zone. */
function readDueDate(form: FormValues) {
  const day = form.optional("dueAt");
  return day ? new Date(`${day}T23:59:59.999`) : undefined;
}

export function NewInvoiceDialog() {
  const router = useRouter();
  return (
    <FormDialog
      title="New invoice"
      description="Payments that carry its reference count towards it, whether they come before or after."
      trigger={
        <Button variant="primary" icon={Plus} shortcut="n">
          New invoice
        </Button>
      }
      submitLabel="Register"
      onSuccess={({ id }: { id: string }) => router.push(`/invoices/${id}`)}
      onSubmit={(form) =>
        client.invoices.create({
          reference: form.text("reference"),
          amount: form.text("amount"),
          currency: form.text("currency"),
          mode: form.choice("mode", MODES),
          dueAt: readDueDate(form),
          description: form.optional("description"),
        })
      }
    >
      <TextField name="reference" label="Reference" hint="Exactly as the provider will send it." required mono />
      <FieldRow>
        <AmountField name="amount" label="Amount" required />
        <TextField name="currency" label="Currency" maxLength={3} placeholder="EUR" required />
      </FieldRow>
      <FieldRow>
        <DueDateField hint="Optional. A shortfall is raised when it ends." />
        <SelectField name="mode" label="Mode" hint="Test money never pays a live invoice." options={MODES} />
      </FieldRow>
      <TextField name="description" label="Description" hint="Optional." />
    </FormDialog>
  );
}

export function DueDateDialog({ id, dueAt }: { id: string; dueAt: Date | null }) {
  return (
    <FormDialog
      title="Move the due date"
      trigger={<Button>Move the due date</Button>}
      submitLabel="Save"
      success="Saved"
      onSubmit={(form) => client.invoices.update({ id, dueAt: readDueDate(form) ?? null })}
    >
      <DueDateField hint="Leave it empty for none." dueAt={dueAt} />
    </FormDialog>
  );
}

export function CancelInvoiceDialog({ id }: { id: string }) {
  return (
    <ActionDialog
      title="Cancel the invoice"
      description="No payment will count towards it, and its reference can be registered again."
      trigger={<Button>Cancel the invoice</Button>}
      submitLabel="Cancel the invoice"
      success="Canceled"
      danger
      onSubmit={(form) => client.invoices.cancel({ id, reason: form.text("reason") })}
    />
  );
}
