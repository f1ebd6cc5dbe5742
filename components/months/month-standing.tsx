"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api } from "@/components/api/client";
import { Badge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { formatMonth, type Month } from "./month";

/** A balance without the provider's figure blocks nothing, but nor has it been shown to be right. */
function NothingBlocks({ month }: { month: string }) {
  const balances = useQuery(api.months.providerBalances.queryOptions({ input: { month, mode: "live" } })).data?.data;
  if (!balances) return <Banner>Nothing blocks the close.</Banner>;
  const unchecked = balances.filter(({ difference }) => difference === null);
  if (unchecked.length === 0) return <Banner tone="success">Nothing blocks the close.</Banner>;
  return (
    <Banner title="Nothing blocks the close">
      Not compared with the provider&apos;s own figure yet:{" "}
      {unchecked.map(({ name, currency }) => `${name} in ${currency}`).join(", ")}.
    </Banner>
  );
}

/** The sign-off, or what stands in its way. */
export function MonthStanding({ month: { month, status, signOff, closedAt, closeFirst, blockers } }: { month: Month }) {
  if (signOff)
    return (
      <Banner tone="success" title={`Signed off by ${signOff.signedAs}`}>
        <p>
          As {signOff.by.email}, on <Time value={closedAt} format="exact" />. Its figures can no longer change.
        </p>
        {signOff.note && <p className="mt-1">{signOff.note}</p>}
        {signOff.waived.map(({ text }, index) => (
          <p key={index}>Waived: {text}</p>
        ))}
      </Banner>
    );
  if (status === "running") return <Banner>This month has not ended, so its figures still move.</Banner>;
  if (status === "locked")
    return <Banner tone="neutral">The first close locked this month too. It has no sign-off of its own.</Banner>;
  if (closeFirst)
    return (
      <Banner action={<ButtonLink href={`/month-end/${closeFirst}`}>Go to {formatMonth(closeFirst)}</ButtonLink>}>
        Months close in order, and {formatMonth(closeFirst)} is still open.
      </Banner>
    );
  if (blockers.length === 0) return <NothingBlocks month={month} />;
  return (
    <Section title="What blocks the close" description="Only live money counts.">
      <ul className="card divide-y">
        {blockers.map(({ text, link, waivable }, index) => (
          <li key={index} className="flex items-center justify-between gap-4 px-3 py-2">
            <Link className="link min-w-0 wrap-anywhere" href={link}>
              {text}
            </Link>
            <Badge tone={waivable ? "warning" : "danger"}>{waivable ? "Can be waived" : "Must be closed"}</Badge>
          </li>
        ))}
      </ul>
    </Section>
  );
}
