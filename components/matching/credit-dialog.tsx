"use client";

import { Wallet } from "lucide-react";
import { client } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { Button } from "@/components/ui/button";
import { PartField } from "./part-field";
import { PaymentPicker, WalletPicker } from "./record-picker";

/** Asks for whichever of the payment and the wallet is not given. */
export function CreditDialog({
  paymentId,
  walletId,
  exceptionId,
}: {
  paymentId?: string;
  walletId?: string;
  exceptionId?: string;
}) {
  return (
    <ProposalDialog
      title="Credit a payment to a wallet"
      description="The wallet gets the money once, whatever is replayed. A refund takes it back."
      trigger={<Button icon={Wallet}>{paymentId ? "Credit to a wallet" : "Credit a payment"}</Button>}
      submitLabel="Credit"
      needsEvidence={exceptionId !== undefined}
      propose={(form, grounds) => {
        const pair = { id: paymentId ?? form.text("paymentId"), walletId: walletId ?? form.text("walletId") };
        if (!pair.id || !pair.walletId) throw new Error(`Choose ${pair.id ? "a wallet" : "a payment"}.`);
        return client.payments.creditWallet({ ...pair, amount: form.optional("amount"), exceptionId, ...grounds });
      }}
    >
      {!paymentId && <PaymentPicker />}
      {!walletId && <WalletPicker />}
      <PartField />
    </ProposalDialog>
  );
}
