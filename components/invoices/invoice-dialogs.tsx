"use client";

import { Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { client } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { EditDialog } from "@/components/ui/form/edit-form";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { ActionDialog, FormDialog } from "@/components/ui/form/form-dialog";
import type { FormValues } from "@/components/ui/form/values";
import { localClock } from "@/components/ui/time";
import { isSame } from "@/lib/kernel/api/edits";

const MODES = ["live", "test"] as const;

const dayOf = (time?: Date | null) => (time ? localClock(time).slice(0, 10) : "");

function DueDateField({ hint, dueAt }: { hint: string; dueAt?: Date | null }) {
  return <TextField type="date" name="dueAt" label="Due date" hint={hint} defaultValue={dayOf(dueAt)} />;
}

/** An invoice falls due at the end of the chosen day, in the browser's time zone. */
function readDueDate(form: FormValues) {
  const day = form.optional("dueAt");
  return day ? new Date(`${day}T23:59:59.999`) : undefined;
}

async function register(form: FormValues) {
  const terms = {
    reference: form.text("reference"),
    amount: form.text("amount"),
    currency: form.text("currency"),
    mode: form.choice("mode", MODES),
    dueAt: readDueDate(form),
    description: form.optional("description"),
  };
  const invoice = await client.invoices.create(terms);
  // The API answers a repeat with the first invoice, which may lack what was typed now.
  const isKept = (field: "description" | "dueAt") => terms[field] === undefined || isSame(terms[field], invoice[field]);
  if (!isKept("description") || !isKept("dueAt"))
    throw new Error("reference: belongs to an invoice with another description or due date, which was not changed");
  return invoice;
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
      onSubmit={register}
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
    <EditDialog
      title="Move the due date"
      trigger={<Button>Move the due date</Button>}

      saved={{ dueAt }}
      read={(form, opened) => ({
        dueAt: form.text("dueAt") === dayOf(opened.dueAt) ? opened.dueAt : (readDueDate(form) ?? null),
      })}
      save={(_, whole) => client.invoices.update({ id, ...whole })}
    >
      {(opened) => <DueDateField hint="Leave it empty for none." dueAt={opened.dueAt} />}
    </EditDialog>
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
