import Link from "next/link";
import type { Outputs } from "@/components/api/client";
import { StatusBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { formatCount, formatDuration } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

export type Verification = Outputs["verifications"]["get"];
type Check = Verification["checks"][number];

const TONES = { running: "info", passed: "success", failed: "danger" } as const;
export const SCOPES = { everything: "Everything", changes: "What changed" };
const HEADLINES = {
  running: "The books are being verified",
  passed: "Nothing is lost and nothing is doubled",
  failed: "The books failed verification",
};

export const Outcome = ({ status }: Pick<Check, "status">) => <StatusBadge status={status} tone={TONES[status]} />;

const CHECK_COLUMNS: Column<Check>[] = [
  { header: "Result", width: 120, cell: (check) => <Outcome status={check.status} /> },
  { header: "What must hold", cell: (check) => <span className="whitespace-normal">{check.claim}</span> },
  { header: "Covered", width: 130, hideBelow: "sm", cell: (check) => SCOPES[check.scope] },
  { header: "Checked", width: 110, align: "right", hideBelow: "sm", cell: (check) => formatCount(check.checked) },
  { header: "Wrong", width: 90, align: "right", hideBelow: "sm", cell: (check) => formatCount(check.failed) },
];

const FINDING_COLUMNS: Column<Check["findings"][number]>[] = [
  {
    header: "Record",
    cell: ({ record, link }) => (
      <Link className="link whitespace-normal wrap-anywhere" href={link}>
        {record}
      </Link>
    ),
  },
  { header: "What is wrong", cell: ({ fault }) => <span className="whitespace-normal">{fault}</span> },
];

export function VerificationReport({
  run: { status, changedSince, startedAt, finishedAt, checks },
}: {
  run: Verification;
}) {
  const headline = status === "passed" && changedSince ? "Nothing that changed is lost or doubled" : HEADLINES[status];
  const findings = checks.flatMap((check) => check.findings);
  return (
    <>
      <Banner tone={TONES[status]} title={headline} role="status">
        Started <Time value={startedAt} />
        {finishedAt ? `, and took ${formatDuration(finishedAt.getTime() - startedAt.getTime())}.` : "."}
        {changedSince ? (
          <>
            {" "}
            It covers what has changed since <Time value={changedSince} />.
          </>
        ) : (
          " It covers every record."
        )}
        {status === "failed" && " An admin has an urgent exception for each check that failed."}
      </Banner>
      {findings.length > 0 && (
        <Section title="What is wrong" description="The first hundred records of each check.">
          <Table label="Findings" rows={findings} columns={FINDING_COLUMNS} />
        </Section>
      )}
      <Section title="What was checked">
        <Table label="Checks" rows={checks} columns={CHECK_COLUMNS} />
      </Section>
    </>
  );
}
