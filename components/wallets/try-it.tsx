"use client";

import { useState } from "react";
import { v4 } from "uuid";
import { client } from "@/components/api/client";
import { useAction } from "@/components/api/use-action";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { SelectField } from "@/components/ui/form/fields";
import { readForm } from "@/components/ui/form/values";
import { formatAmount } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { SIMULATION_OPTIONS } from "./settings-fields";
import type { Wallet } from "./status";

/** Stands in for the user's app and for the processor, on a test wallet. */
export function TryIt({ wallet: { id, currency, topUp } }: { wallet: Wallet }) {
  const [key, setKey] = useState(() => v4());
  const debit = useAction(
    (amount: string) => client.wallets.debit({ id, amount, reason: "Tried by hand", idempotencyKey: key }),
    {
      success: ({ available }) => `Debited. ${formatAmount(available, currency)} is left.`,
      onSuccess: () => setKey(v4()),
    },
  );
  const simulate = useAction((paymentMethod: string) => client.wallets.update({ id, topUp: { paymentMethod } }), {
    success: "Saved",
  });
  return (
    <Section
      title="Try it"
      description="No real money moves. A debit that reaches the floor opens a top-up, and so does one that is refused for lack of money, unless it is more than the target."
      card
    >
      <form
        className="flex flex-wrap items-end gap-x-2 gap-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          debit.mutate(readForm(new FormData(event.currentTarget)).text("amount"));
        }}
      >
        <AmountField name="amount" label={`Usage in ${currency}`} defaultValue="45.00" className="w-32" required />
        <Button type="submit" pending={debit.isPending} className="mr-6">
          Debit
        </Button>
        {topUp?.simulated && (
          <SelectField
            label="The next simulated charge"
            options={SIMULATION_OPTIONS}
            value={simulate.isPending ? simulate.variables : topUp.paymentMethod}
            onChange={(event) => simulate.mutate(event.target.value)}
          />
        )}
      </form>
    </Section>
  );
}
