"use client";

import { Link2 } from "lucide-react";
import { client } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { Button } from "@/components/ui/button";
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
      description="All of the payment counts towards that invoice, and leaves the one that it had."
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
        return client.invoices.match({ ...pair, exceptionId, ...grounds });
      }}
    >
      {!paymentId && <PaymentPicker />}
      {!invoiceId && <InvoicePicker />}
    </ProposalDialog>
  );
}
