"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import type { ReportProps } from "./month";

/** Warns of accounts that have no code, since closing a month fixes the codes along with the figures. */
export function MissingCodes({ month: { month, status }, mode }: ReportProps) {
  const lines = useQuery(api.months.dailyJournal.queryOptions({ input: { month, mode } })).data?.data ?? [];
  const accounts = [...new Set(lines.filter(({ code }) => !code).map(({ account }) => ledgerLabel(account)))];
  if (accounts.length === 0 || status === "closed") return null;
  return (
    <Banner title="Some accounts have no code" action={<ButtonLink href="/ledger/accounts">Set codes</ButtonLink>}>
      {accounts.join(", ")}. A closed month keeps the codes that it had at its close.
    </Banner>
  );
}
