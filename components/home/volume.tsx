"use client";

import Link from "next/link";
import { useRouter } from "next/navigation";
import { OutcomeHistogram } from "@/components/inbox/outcome-histogram";
import { Amount } from "@/components/ui/amount";
import { Section } from "@/components/ui/page";
import { Table, type Column } from "@/components/ui/table";
import type { Overview } from "./overview";

const column = (header: string, figure: "received" | "refunded" | "disputed"): Column<Overview["volume"][number]> => ({
  header,
  align: "right",
  cell: (row) => <Amount value={row[figure]} currency={row.currency} />,
});

export function Volume({ volume }: Overview) {
  const router = useRouter();
  return (
    <>
      <Section title="Notifications in the last 24 hours">
        <OutcomeHistogram
          filter={{}}
          onRange={({ from, to }) => router.push(`/inbox?from=${from.toISOString()}&to=${to.toISOString()}`)}
        />
      </Section>
      <Section
        title="Live money in the last 7 days"
        actions={
          <Link href="/payments" className="link">
            All payments
          </Link>
        }
      >
        <Table
          label="Live money in the last 7 days"
          rows={volume}
          empty="None."
          columns={[
            { header: "Currency", hideBelow: "sm", cell: (row) => row.currency },
            column("Received", "received"),
            column("Refunded", "refunded"),
            column("Disputed", "disputed"),
          ]}
        />
      </Section>
    </>
  );
}
