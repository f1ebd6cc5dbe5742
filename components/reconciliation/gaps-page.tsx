"use client";

import { AllClear, NothingYet } from "@/components/ui/empty";
import { PageHeader } from "@/components/ui/page";
import { Tabs, useTab } from "@/components/ui/tabs";
import { GapList } from "./gap-list";

export function GapsPage() {
  const tab = useTab(["open", "closed"]);
  return (
    <>
      <PageHeader
        title="Gaps"
        description="Differences between the books and the provider's records."
        back={{ href: "/reconciliations", label: "Reconciliations" }}
      />
      <Tabs {...tab} label="Status">
        <GapList
          within={{ status: tab.value }}
          empty={tab.value === "open" ? <AllClear title="No open gaps" /> : <NothingYet title="No closed gaps yet" />}
        />
      </Tabs>
    </>
  );
}
