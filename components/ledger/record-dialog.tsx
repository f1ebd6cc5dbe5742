"use client";

import { client } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { useCompanyCalendar } from "@/components/lookups/company-calendar";
import { useProviderSourceOptions } from "@/components/lookups/source-filter";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";

const KINDS = ["payout", "fee", "opening_balance"] as const;

export function RecordDialog({ day }: { day?: string }) {
  const sources = useProviderSourceOptions();
  const today = useCompanyCalendar()?.today;
  return (
    <ProposalDialog
      title="Record a payout"
      description="Or an account fee, for a provider that reports neither; or the balance that a provider held before these books began."
      trigger={<Button>Record a payout</Button>}
      submitLabel="Record"
      propose={(form, grounds) =>
        client.ledger.record({
          ...grounds,
          source: form.text("source"),
          kind: form.choice("kind", KINDS),
          amount: form.text("amount"),
          currency: form.text("currency"),
          day: form.text("day"),
          reference: form.text("reference"),
        })
      }
    >
      <FieldRow>
        <SelectField name="source" label="Source" options={sources} placeholder="Choose" required />
        <SelectField name="kind" label="Movement" options={KINDS} />
      </FieldRow>
      <FieldRow>
        <AmountField name="amount" label="Amount" hint="Negative undoes an earlier entry." required />
        <TextField name="currency" label="Currency" placeholder="EUR" maxLength={3} required />
      </FieldRow>
      <FieldRow>
        <TextField name="day" label="Day" type="date" defaultValue={day ?? today} max={today} required />
        <TextField name="reference" label="Reference" hint="Such as the bank's. Each is taken once." required />
      </FieldRow>
    </ProposalDialog>
  );
}
