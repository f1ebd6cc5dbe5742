"use client";

import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { AllClear } from "@/components/ui/empty";
import { plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { Table, type Column } from "@/components/ui/table";
import { Tabs, useTab } from "@/components/ui/tabs";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import { GapList } from "./gap-list";
import { RunBuckets } from "./run-buckets";
import { CurrencyTotals } from "./run-totals";
import type { Run, Summary } from "./types";

const SUM_COLUMNS: Column<Summary["booked"]["sums"][number]>[] = [
  { header: "Movement", cell: (sum) => ledgerLabel(sum.kind) },
  { header: "Amount", align: "right", cell: (sum) => <Amount value={sum.amount} currency={sum.currency} /> },
];

function BookingState({ run }: { run: Run }) {
  const mayPropose = useMe().can("finance");
  if (run.bookings === "queued") return <Banner>They are being booked.</Banner>;
  if (run.bookings === "proposed")
    return (
      <Banner tone="warning">A file is a person&apos;s word, so these wait for a second person&apos;s approval.</Banner>
    );
  if (run.bookings !== "held") return null;
  const again = (
    <ProposalDialog
      title="Book the fees and payouts"
      trigger={<Button>Propose again</Button>}
      submitLabel="Book"
      propose={(_, grounds) => client.reconciliations.book({ id: run.id, ...grounds })}
    />
  );
  return (
    <Banner tone="warning" action={mayPropose && again}>
      {run.bookingsReplacedBy ? "The rest" : "These"} were not approved, and are not booked.
    </Banner>
  );
}

function Remarks({ title, lines }: { title: string; lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <Section title={title} card>
      <ul className="flex list-disc flex-col gap-1 pl-4">
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </Section>
  );
}

function RunGaps({ run }: { run: Run }) {
  const tab = useTab(["all", "open", "closed"]);
  const within = { reconciliationId: run.id, status: tab.value === "all" ? undefined : tab.value };
  return (
    <Section title="Gaps">
      <Tabs {...tab} label="Status">
        <GapList within={within} empty={<AllClear title={`No ${tab.value === "all" ? "" : `${tab.value} `}gaps`} />} />
      </Tabs>
    </Section>
  );
}

export function RunReport({ run, summary }: { run: Run; summary: Summary }) {
  return (
    <>
      {summary.outside > summary.records / 2 && (
        <Banner
          tone="danger"
          title="Most of the file lies outside these days, and was not compared"
          action={<ButtonLink href={`/reconciliations/new?source=${run.source}`}>Choose other days</ButtonLink>}
        />
      )}
      {summary.rows && <RunBuckets id={run.id} rows={summary.rows} />}
      {summary.totals.length > 0 && (
        <Section
          title="Totals"
          description="The payments that were compared, as they stood when it ran, and what makes up the difference."
        >
          <div className="flex flex-col gap-3">
            {summary.totals.map((totals) => (
              <CurrencyTotals key={totals.currency} {...totals} />
            ))}
          </div>
        </Section>
      )}
      {summary.gaps > 0 && <RunGaps run={run} />}
      {summary.booked.count > 0 && (
        <Section
          title="Stated only by the official records"
          description={`${plural(summary.booked.count, "record")}, ${run.bookings || run.bookingsReplacedBy ? "to book" : "booked"} without being gaps.`}
        >
          <div className="flex flex-col gap-3">
            {run.bookingsReplacedBy && (
              <Banner
                action={<ButtonLink href={`/reconciliations/${run.bookingsReplacedBy}`}>Open the later one</ButtonLink>}
              >
                Those that a later reconciliation states again are not booked from here.
              </Banner>
            )}
            <BookingState run={run} />
            <Table
              label="Stated only by the official records"
              rows={summary.booked.sums}
              columns={SUM_COLUMNS}
              empty="No money moves."
            />
          </div>
        </Section>
      )}
      <div className="grid gap-6 empty:hidden lg:auto-cols-fr lg:grid-flow-col">
        <Remarks title="Not checked" lines={summary.cannotCheck} />
        <Remarks title="Notes" lines={summary.notes} />
      </div>
    </>
  );
}
