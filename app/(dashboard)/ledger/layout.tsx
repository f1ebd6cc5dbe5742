import type { ReactNode } from "react";
import { LedgerLayout } from "@/components/ledger/ledger-layout";

export default function Layout({ children }: { children: ReactNode }) {
  return <LedgerLayout>{children}</LedgerLayout>;
}
