"use client";

import type { ReactNode } from "react";
import { useMe } from "@/components/api/me";
import { PageHeader } from "@/components/ui/page";
import { LinkTabs } from "@/components/ui/tabs";
import { RecordDialog } from "./record-dialog";

const TABS = [
  { href: "/ledger", label: "Trial balance" },
  { href: "/ledger/journal", label: "Journal" },
  { href: "/ledger/accounts", label: "Accounts" },
  { href: "/ledger/rates", label: "Exchange rates" },
  { href: "/ledger/set-up", label: "Journal set-up" },
];

export function LedgerLayout({ children }: { children: ReactNode }) {
  const { can } = useMe();
  return (
    <>
      <PageHeader
        title="Ledger"
        description="Every movement of money, down to the notification that caused it."
        actions={can("finance") && <RecordDialog />}
      />
      <LinkTabs label="Ledger" links={TABS} />
      {children}
    </>
  );
}
