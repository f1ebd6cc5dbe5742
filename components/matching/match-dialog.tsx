"use client";

import { useQuery } from "@tanstack/react-query";
import { Link2 } from "lucide-react";
import { api, client } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { Button } from "@/components/ui/button";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { PartField } from "./part-field";
import { InvoicePicker, PaymentPicker } from "./record-picker";

function PaymentsFor({ invoiceId }: { invoiceId: string }) {
  const query = useQuery(api.invoices.get.queryOptions({ input: { id: invoiceId } }));
  return <QueryBoundary query={query}>{(invoice) => <PaymentPicker fits={invoice} />}</QueryBoundary>;
}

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
      {!paymentId && (invoiceId ? <PaymentsFor invoiceId={invoiceId} /> : <PaymentPicker />)}
      {!invoiceId && <InvoicePicker />}
      <PartField />
    </ProposalDialog>
  );
}
