"use client";

import { Lock } from "lucide-react";
import { useState } from "react";
import { client } from "@/components/api/client";
import { statusOf } from "@/components/api/errors";
import { JournalReadiness } from "@/components/general-ledger/readiness";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Checkbox, TextArea, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { FormValues } from "@/components/ui/form/values";
import { formatMonth, type Month } from "./month";

const isBarred = ({ blockers }: Month) => blockers.some(({ waivable }) => !waivable);

function ClosingBalances({ balances }: Pick<Month, "balances">) {
  if (balances.length === 0) return null;
  return (
    <section aria-label="Closing balances" className="rounded-lg bg-canvas p-3">
      <h3 className="text-xs text-muted">Closing balances</h3>
      {balances.map(({ name, closing, currency }, index) => (
        <p key={index} className="flex justify-between gap-4">
          <span className="min-w-0 wrap-anywhere">{name}</span> <Amount value={closing} currency={currency} />
        </p>
      ))}
    </section>
  );
}

export function CloseDialog({ month: latest }: { month: Month }) {
  // What the open dialog shows changes only with a refusal, and so never unnoticed.
  const [seen, setSeen] = useState(latest);
  const [added, setAdded] = useState<string[]>([]);
  const { month, blockers, digest, locksEarlierMonths } = seen;
  const name = formatMonth(month);

  async function close(form: FormValues) {
    const waive = blockers.map(({ id }) => id).filter((id) => form.checked(id));
    const signature = { signedAs: form.text("signedAs"), note: form.optional("note") };
    try {
      return await client.months.close({ month, waive, digest: digest ?? undefined, ...signature });
    } catch (error) {
      if (statusOf(error) !== 409) throw error;
      const now = await client.months.get({ month });
      setAdded(now.blockers.map(({ id }) => id).filter((id) => !waive.includes(id)));
      setSeen(now);
      throw error;
    }
  }

  return (
    <FormDialog
      title={`Close ${name}`}
      trigger={
        <Button variant="primary" icon={Lock} disabled={isBarred(latest)}>
          Close the month
        </Button>
      }
      onOpenChange={(open) => {
        if (!open) return;
        setSeen(latest);
        setAdded([]);
      }}
      submitLabel="Sign off and lock"
      success={`${name} is closed`}
      disabled={isBarred(seen)}
      onSubmit={close}
    >
      <Banner tone="warning" title="This cannot be undone">
        What arrives later for {name} is booked on the first open day.
        {locksEarlierMonths &&
          " As this is the first close, it also locks every earlier month and fixes the time zone."}
      </Banner>
      <JournalReadiness month={month} />
      <ClosingBalances balances={seen.balances} />
      {blockers.map(({ id, text, waivable }) =>
        waivable ? (
          <Checkbox
            key={id}
            name={id}
            label={`Waive: ${text}`}
            hint={added.includes(id) ? "New since you looked." : undefined}
            required
          />
        ) : (
          <Banner key={id} tone="danger" title="This must be closed first">
            {text}
          </Banner>
        ),
      )}
      <TextArea
        name="note"
        label={blockers.length > 0 ? "Why" : "Note"}
        hint="Kept with the sign-off."
        rows={2}
        required={blockers.length > 0}
      />
      <TextField name="signedAs" label="Your full name" hint="It stands as your signature." required />
    </FormDialog>
  );
}
