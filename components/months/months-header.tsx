import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/page";
import { LinkTabs } from "@/components/ui/tabs";

const TABS = [
  { href: "/month-end", label: "Months" },
  { href: "/month-end/exceptions", label: "Exception ageing" },
];

export function MonthsHeader({ actions }: { actions?: ReactNode }) {
  return (
    <>
      <PageHeader
        title="Month end"
        description="Check each month's totals, sign it off, and give the auditor one file."
        actions={actions}
      />
      <LinkTabs label="Month end" links={TABS} />
    </>
  );
}
