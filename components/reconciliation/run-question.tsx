"use client";

import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatCount } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { Table, type Column } from "@/components/ui/table";
import { headlineOf } from "@/lib/finance/reconciliation/runs/disagreement-text";
import { GAP_TITLES } from "@/lib/finance/reconciliation/titles";
import type { Run } from "./types";

type Found = NonNullable<Run["disagreement"]>;

export function Question({ run, found }: { run: Run; found: Found }) {
  const mayAnswer = useMe().can("finance");
  const { gaps, digest } = found;
  // The key closes a dialog that was opened on other findings.
  const confirm = mayAnswer && (
    <ActionDialog
      key={digest}
      title={`Raise about ${formatCount(gaps)} gaps`}
      description="It compares again with the books as they are now. Each gap becomes an exception with an owner."
      trigger={<Button>Raise the gaps</Button>}
      submitLabel="Raise the gaps"
      onSubmit={(form) => client.reconciliations.confirm({ id: run.id, reason: form.text("reason"), digest })}
    />
  );
  return (
    <Banner tone="warning" role="alert" title="It disagrees almost everywhere" action={confirm}>
      {headlineOf(found)} {found.likelyCause} {!mayAnswer && "Someone in finance must confirm or discard it."}
    </Banner>
  );
}

const sideColumns = (side: "official" | "ours", name: string): Column<Found["totals"][number]>[] => [
  { header: `Payments ${name}`, align: "right", hideBelow: "sm", cell: (total) => formatCount(total[side].count) },
  {
    header: `Paid ${name}`,
    align: "right",
    cell: (total) => <Amount value={total[side].paid} currency={total.currency} />,
  },
];

const TOTAL_COLUMNS: Column<Found["totals"][number]>[] = [
  { header: "Currency", hideBelow: "sm", cell: ({ currency }) => currency },
  ...sideColumns("official", "in the records"),
  ...sideColumns("ours", "here"),
];

const KIND_COLUMNS: Column<Found["kinds"][number]>[] = [
  { header: "Gap", cell: ({ kind }) => GAP_TITLES[kind] },
  { header: "About", align: "right", cell: ({ count }) => formatCount(count) },
];

export function Findings({ found: { totals, kinds, examples } }: { found: Found }) {
  return (
    <>
      <Section title="Both sides">
        <Table label="Both sides" rows={totals} columns={TOTAL_COLUMNS} empty="Neither side has a paid payment." />
      </Section>
      <Section title="What it would raise" description="Estimated from a sample.">
        <Table label="What it would raise" rows={kinds} columns={KIND_COLUMNS} />
      </Section>
      <Section title="Examples" card>
        <ul className="flex flex-col gap-2">
          {examples.map(({ cause, lines }) => (
            <li key={cause} className="wrap-anywhere">
              {cause} {lines.length > 0 && <span className="text-muted">Line {lines.join(", ")}</span>}
            </li>
          ))}
        </ul>
      </Section>
    </>
  );
}
