"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { ledgerLabel } from "@/lib/registers/ledger/labels";

/** Says what a month's journal lacks, since its close fixes the rates and accounts along with the figures. */
export function JournalReadiness({ month }: { month: string }) {
  const preview = useQuery(api.journals.get.queryOptions({ input: { month, format: "plain" } })).data;
  const accounts = [...new Set(preview?.gaps.map(({ account }) => ledgerLabel(account)))];
  if (!preview || (!preview.obstacle && accounts.length === 0)) return null;
  return (
    <Banner
      title="The journal for your general ledger is not ready"
      action={<ButtonLink href={`/month-end/${month}?tab=general_ledger`}>Preview it</ButtonLink>}
    >
      {preview.obstacle ?? `No account is set for: ${accounts.join(", ")}.`} You can still close, and put that right
      afterwards.
    </Banner>
  );
}
