"use client";

import { Settings } from "lucide-react";
import { useState } from "react";
import { v4 } from "uuid";
import { client } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { CreditDialog } from "@/components/matching/credit-dialog";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { EditDialog } from "@/components/ui/form/edit-form";
import { Checkbox } from "@/components/ui/form/fields";
import { editableSettings } from "@/lib/books/wallets/editable";
import { readSettings, SettingsFields } from "./settings-fields";
import type { Wallet } from "./status";

/** One idempotency key for each opening of the dialog, so that submitting it again cannot credit twice. */
function KeyField() {
  const [key] = useState(() => v4());
  return <input type="hidden" name="key" value={key} />;
}

export function WalletActions({ wallet }: { wallet: Wallet }) {
  const { id, currency, mode } = wallet;
  const openKey = wallet.topUp?.openKey;
  return (
    <>
      <ProposalDialog
        title="Grant a credit"
        description="For money that no payment brought, such as goodwill. If the customer paid, credit that payment instead."
        trigger={<Button>Grant a credit</Button>}
        unlessWaiting={{ link: `/wallets/${id}`, kinds: ["wallet_credit"] }}
        submitLabel="Grant"
        propose={async (form, grounds) => {
          const { body } = await client.wallets.credit({
            ...grounds,
            id,
            amount: form.text("amount"),
            despiteTopUp: form.optional("despiteTopUp"),
            idempotencyKey: form.text("key"),
          });
          if (!body.proposal) throw new Error("This credit has been made already.");
          return body.proposal;
        }}
      >
        <KeyField />
        <AmountField name="amount" label={`Amount in ${currency}`} currency={currency} required />
        {openKey && (
          <Checkbox
            key={openKey}
            name="despiteTopUp"
            value={openKey}
            required
            label="Credit it on top of the open top-up"
            hint="A top-up is open, and its money may still come. The wallet would then get both."
          />
        )}
      </ProposalDialog>
      <CreditDialog walletId={id} />
      <EditDialog
        title="Wallet settings"
        placement="wide"
        trigger={<Button icon={Settings}>Settings</Button>}

        saved={wallet}
        fieldsOf={editableSettings}
        read={readSettings}
        save={({ topUp, ...changes }, whole) => {
          // A customer and a payment method belong to one source, so a new source needs both.
          const method = topUp?.source && {
            customer: whole.topUp?.customer,
            paymentMethod: whole.topUp?.paymentMethod,
          };
          return client.wallets.update({ id, ...changes, topUp: topUp && { ...topUp, ...method } });
        }}
      >
        {(opened) => <SettingsFields mode={mode} wallet={opened} />}
      </EditDialog>
    </>
  );
}
