import Link from "next/link";
import type { Outputs } from "@/components/api/client";
import { useSources } from "@/components/lookups/source-filter";
import { SourceLink } from "@/components/lookups/source-name";
import { Amount, Amounts } from "@/components/ui/amount";
import { Id } from "@/components/ui/copy";
import { Facts } from "@/components/ui/facts";
import { isZero } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { spellMethod } from "@/lib/books/payments/wording";
import { ProviderLink } from "./provider-link";

export type Payment = Outputs["payments"]["get"];

export function CustomerFacts({ payment: { id, customer } }: { payment: Payment }) {
  const { name, email, externalId } = customer;
  if (!(name ?? email ?? externalId)) return null;
  const link = (email ?? externalId) && (
    <Link className="link" href={`/customers/${id}`}>
      All their payments
    </Link>
  );
  return (
    <Section title="Customer" actions={link} card>
      <Facts
        facts={{
          Name: name ?? undefined,
          Email: email ?? undefined,
          "Provider's id": externalId !== null && <Id value={externalId} />,
        }}
      />
    </Section>
  );
}

export function MoneyFacts({ payment }: { payment: Payment }) {
  const { currency, allocations, invoiceId, walletId, allocatedTo, refunds } = payment;
  const unlessZero = (value: string) => !isZero(value) && <Amount value={value} currency={currency} />;
  const shares = allocations.map(({ kind, id, reference, amount }) => (
    <div key={id} className="flex flex-wrap items-center gap-x-2">
      <Amount value={amount} currency={currency} /> to {kind} <Id value={reference} href={`/${kind}s/${id}`} />
    </div>
  ));
  const meantFor = walletId ? `/wallets/${walletId}` : invoiceId && `/invoices/${invoiceId}`;
  const withStatus = (wanted: string) => {
    const own = refunds.filter(({ status }) => status === wanted);
    return (
      own.length > 0 &&
      own.map((refund, index) => (
        <div key={index}>
          <Amount value={refund.amount} currency={refund.currency} />
        </div>
      ))
    );
  };
  // A provider may take a refund from the balance while it is still pending, and then the books count it already.
  const pending = withStatus("pending");
  return (
    <Section title="Money" card>
      <Facts
        facts={{
          Received: <Amount value={payment.received} currency={currency} />,
          Refunded: pending ? withStatus("succeeded") : unlessZero(payment.refunded),
          "Refund pending": pending,
          Disputed: unlessZero(payment.disputed),
          Fees: payment.fees.length > 0 && <Amounts amounts={payment.fees} />,
          "Given to": shares.length > 0 && shares,
          "Meant for": shares.length === 0 && meantFor !== null && <Id value={allocatedTo} href={meantFor} />,
        }}
      />
    </Section>
  );
}

export function PaymentFacts({ payment }: { payment: Payment }) {
  const { method, providerUrl, metadata } = payment;
  const isTransfer = useSources().data?.data.some(
    ({ slug, provider }) => slug === payment.source && provider === "bank",
  );
  return (
    <>
      <Section title="Details" actions={providerUrl && <ProviderLink href={providerUrl} />} card>
        <Facts
          facts={{
            Source: <SourceLink slug={payment.source} />,
            Reference: <Id value={payment.reference} />,
            Method: method !== null && spellMethod(method),
            Created: <Time value={payment.createdAt} format="exact" />,
            Paid: <Time value={payment.paidAt} format="exact" />,
            "Provider's id": !isTransfer && <Id value={payment.externalId} />,
            "Bank line": isTransfer && <Id value={payment.externalId} href={`/bank/lines/${payment.externalId}`} />,
            Id: <Id value={payment.id} />,
          }}
        />
      </Section>
      {Object.keys(metadata).length > 0 && (
        <Section title="Metadata" card>
          <Facts facts={metadata} />
        </Section>
      )}
    </>
  );
}
