"use client";

import { Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { client } from "@/components/api/client";
import { MODES } from "@/components/lookups/modes";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { EditDialog } from "@/components/ui/form/edit-form";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { ActionDialog, FormDialog } from "@/components/ui/form/form-dialog";
import type { FormValues } from "@/components/ui/form/values";
import { localClock } from "@/components/ui/time";
import { isSame } from "@/lib/kernel/api/edits";

const dayOf = (time?: Date | null) => (time ? localClock(time).slice(0, 10) : "");

function DueDateField({ hint, dueAt }: { hint: string; dueAt?: Date | null }) {
  return <TextField type="date" name="dueAt" label="Due date" hint={hint} defaultValue={dayOf(dueAt)} />;
}

/** An invoice falls due at the end of the chosen day, in the browser's time zone. */
function readDueDate(form: FormValues) {
  const day = form.optional("dueAt");
  return day ? new Date(`${day}T23:59:59.999`) : undefined;
}

type Particulars = Record<"customer" | "issuedOn", string | null>;

function CustomerFields({ customer, issuedOn }: Partial<Particulars>) {
  return (
    <FieldRow>
      <TextField
        name="customer"
        label="Customer"
        hint="Optional. As their bank names them."
        defaultValue={customer ?? ""}
      />
      <TextField type="date" name="issuedOn" label="Issue date" hint="Optional." defaultValue={issuedOn ?? ""} />
    </FieldRow>
  );
}

async function register(form: FormValues) {
  const terms = {
    reference: form.text("reference"),
    amount: form.text("amount"),
    currency: form.text("currency"),
    mode: form.choice("mode", MODES),
    dueAt: readDueDate(form),
    description: form.optional("description"),
    customer: form.optional("customer"),
    issuedOn: form.optional("issuedOn"),
  };
  const invoice = await client.invoices.create(terms);
  // The API answers a repeat with the first invoice, which may lack what was typed now.
  const isKept = (field: "description" | "dueAt" | "customer" | "issuedOn") =>
    terms[field] === undefined || isSame(terms[field], invoice[field]);
  if (!(["description", "dueAt", "customer", "issuedOn"] as const).every(isKept))
    throw new Error(
      "reference: belongs to an invoice with another description, customer or date, which was not changed",
    );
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
      <CustomerFields />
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

export function CustomerDialog({ id, customer, issuedOn }: Particulars & { id: string }) {
  return (
    <EditDialog
      title="Customer and issue date"
      trigger={<Button size="sm">Change</Button>}
      saved={{ customer, issuedOn }}
      read={(form) => ({ customer: form.optional("customer") ?? null, issuedOn: form.optional("issuedOn") ?? null })}
      save={(changes) => client.invoices.update({ id, ...changes })}
    >
      {(opened) => <CustomerFields {...opened} />}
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
