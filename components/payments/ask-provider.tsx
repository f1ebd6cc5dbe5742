"use client";

import { RefreshCw } from "lucide-react";
import { client, type Outputs } from "@/components/api/client";
import { useAction } from "@/components/api/use-action";
import { useSourceOptions } from "@/components/lookups/source-filter";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { SelectField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";

type Lookup = Outputs["payments"]["ask"];

const OUTCOMES: Record<Lookup["outcome"], string> = {
  fetched: "The provider answered. Anything new in its record is being booked.",
  unchanged: "The provider says the same as when it was last asked.",
  unknown: "The provider has no payment with this id.",
};

export function AskButton({ payment: { source, externalId } }: { payment: { source: string; externalId: string } }) {
  const ask = useAction(() => client.payments.ask({ source, externalId }), {
    success: ({ outcome }) => OUTCOMES[outcome],
  });
  return (
    <Button icon={RefreshCw} pending={ask.isPending} onClick={() => ask.mutate()}>
      Ask the provider
    </Button>
  );
}

function Answer({ outcome, notificationId }: Lookup) {
  const link = notificationId && <ButtonLink href={`/inbox/${notificationId}`}>Open the record</ButtonLink>;
  return (
    <Banner role="status" tone={outcome === "unknown" ? "neutral" : "success"} action={link}>
      {OUTCOMES[outcome]}
    </Banner>
  );
}

/** For a payment that is not known here. */
export function AskDialog({ externalId }: { externalId?: string }) {
  const sources = useSourceOptions();
  return (
    <FormDialog<Lookup>
      title="Ask the provider"
      description="Fetches one payment now, and books it if it is new. The source needs an API key."
      trigger={<Button icon={RefreshCw}>Ask the provider</Button>}
      submitLabel="Ask"
      onSubmit={(form) => client.payments.ask({ source: form.text("source"), externalId: form.text("externalId") })}
      result={(lookup) => <Answer {...lookup} />}
    >
      <SelectField name="source" label="Source" options={sources} required />
      <TextField
        name="externalId"
        label="The provider's id for the payment"
        hint="It is on the provider's receipt, and in its dashboard."
        defaultValue={externalId}
        mono
        required
      />
    </FormDialog>
  );
}
