"use client";

import { Plus } from "lucide-react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useList } from "@/components/api/use-list";
import { ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { formatCount } from "@/components/ui/format";
import { DataList } from "@/components/ui/list/data-list";
import { PageHeader } from "@/components/ui/page";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { ComparisonBadge, ScopeName, SHADOW_PATH, type Comparison } from "./comparison";

const COLUMNS: Column<Comparison>[] = [
  { header: "Range", cell: (row) => row.range },
  { header: "Payments of", hideBelow: "sm", cell: (row) => <ScopeName comparison={row} /> },
  { header: "List", hideBelow: "md", cell: (row) => row.fileName ?? "Posted" },
  { header: "Orders", width: 90, align: "right", hideBelow: "md", cell: (row) => formatCount(row.orders) },
  { header: "Result", width: 150, cell: (row) => <ComparisonBadge comparison={row} /> },
  { header: "Compared", width: 130, align: "right", hideBelow: "md", cell: (row) => <Time value={row.createdAt} /> },
];

export function ComparisonsPage() {
  const list = useList(api.shadowComparisons.list, {});
  const add = useMe().can("app_write") && (
    <ButtonLink variant="primary" icon={Plus} href={`${SHADOW_PATH}/new`}>
      Compare orders
    </ButtonLink>
  );
  return (
    <>
      <PageHeader
        title="Shadow comparisons"
        description="The orders that your own app fulfilled, against the payments."
        back={{ href: "/reconciliations", label: "Reconciliations" }}
        actions={add}
      />
      <DataList
        label="Shadow comparisons"
        list={list}
        columns={COLUMNS}
        href={({ id }) => `${SHADOW_PATH}/${id}`}
        empty={
          <NothingYet title="No comparisons yet">
            Upload your app&apos;s list of fulfilled orders, and see what was paid and not fulfilled, what was fulfilled
            and not paid, and where the amounts differ.
          </NothingYet>
        }
      />
    </>
  );
}
