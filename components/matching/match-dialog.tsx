"use client";

import { Link2 } from "lucide-react";
import { client } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { Button } from "@/components/ui/button";
import { PartField } from "./part-field";
import { InvoicePicker, PaymentPicker } from "./record-picker";

/** Asks for whichever of the payment and the invoice is not given. */
export function MatchDialog({
  invoiceId,
  paymentId,
  exceptionId,
}: {
  invoiceId?: string;
  paymentId?: string;
  exceptionId?: string;
}) {
  return (
    <ProposalDialog
      title="Match a payment to an invoice"
      description="The money counts towards that invoice, and leaves the invoice or wallet that had it."
      trigger={
        <Button icon={Link2} shortcut="m">
          {paymentId ? "Match to an invoice" : "Match a payment"}
        </Button>
      }
      submitLabel="Match"
      needsEvidence={exceptionId !== undefined}
      propose={(form, grounds) => {
        const pair = { id: invoiceId ?? form.text("invoiceId"), paymentId: paymentId ?? form.text("paymentId") };
        if (!pair.id || !pair.paymentId) throw new Error(`Choose ${pair.id ? "a payment" : "an invoice"}.`);
        return client.invoices.match({ ...pair, amount: form.optional("amount"), exceptionId, ...grounds });
      }}
    >
      {!paymentId && <PaymentPicker />}
      {!invoiceId && <InvoicePicker />}
      <PartField />
    </ProposalDialog>
  );
}
