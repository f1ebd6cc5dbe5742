"use client";

import type { ReactNode } from "react";
import type { Outputs } from "@/components/api/client";
import { noteOf } from "@/components/inbox/outcome";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Facts } from "@/components/ui/facts";
import { humanize } from "@/components/ui/format";
import { LedgerEffect } from "@/components/ui/ledger-effect";
import { Time } from "@/components/ui/time";
import type { Tone } from "@/components/ui/tone";

type Preview = Outputs["mappings"]["preview"];
type Fact = NonNullable<Preview["payment"]>["facts"][number];

const OUTCOMES: Partial<Record<Preview["outcome"], { tone: Tone; title: string }>> = {
  applied: { tone: "success", title: "It would be applied" },
  unchanged: { tone: "neutral", title: "It is already known, so nothing would move" },
  waiting: { tone: "info", title: "It would wait for its payment" },
  ignored: { tone: "neutral", title: "It would be ignored" },
  invalid: { tone: "warning", title: "It would become an exception" },
};

function Signature({ signature }: Pick<Preview, "signature">) {
  if (!signature) return <Banner tone="neutral">Its credential was verified on arrival, and is not kept.</Banner>;
  if (!signature.cause) return <Banner tone="success" title="The sender is verified" />;
  return (
    <Banner tone="danger" title="It would be rejected">
      <p>{signature.hint ?? signature.cause}</p>
      {signature.signedText && !signature.hint && (
        <p className="mt-1 text-xs">
          Taken to be signed: <code>{signature.signedText}</code>
        </p>
      )}
    </Banner>
  );
}

function detailRows({ reference, wallet, email, customerName, customerId, metadata, method, failure }: Fact) {
  const joined = (...words: (string | undefined)[]) => words.filter(Boolean).join(", ") || undefined;
  return Object.entries({
    Reference: reference,
    Wallet: wallet,
    Email: email,
    Customer: joined(customerName, customerId),
    Metadata: joined(...Object.entries(metadata ?? {}).map(([key, value]) => `${key}: ${value}`)),
    Method: joined(method?.type, method?.brand, method?.last4),
    Failure: joined(failure?.code, failure?.message),
  });
}

function rowsOf(fact: Fact): [string, ReactNode][] {
  const { kind, id, status, amount, received, currency, moved } = fact;
  if (kind === "detail") return detailRows(fact);
  const value = received ?? amount ?? "0";
  const money = currency ? <Amount value={value} currency={currency} /> : value;
  const label = kind === "status" ? "Payment" : `${humanize(kind)} ${id}`;
  const state = kind === "status" ? status : moved ? "moved" : "not moved";
  return [
    [
      label,
      <span key={label}>
        {money}, {state}
      </span>,
    ],
  ];
}

export function SampleResult({ preview }: { preview: Preview }) {
  const { signature, externalId, events, type, sentAt, outcome, payment, transfers } = preview;
  return (
    <>
      <Signature signature={signature} />
      <Banner {...OUTCOMES[outcome]}>{noteOf(preview)}</Banner>
      <Facts
        facts={{
          Events: events > 1 ? `${events} in this request, of which this is one` : undefined,
          Notification: <code className="text-xs">{externalId}</code>,
          Type: type,
          Time: sentAt && <Time value={sentAt} format="exact" />,
          "Its payment": payment ? <code className="text-xs">{payment.id}</code> : undefined,
          ...Object.fromEntries(payment?.facts.flatMap(rowsOf) ?? []),
        }}
      />
      {payment && <LedgerEffect transfers={transfers} />}
    </>
  );
}
